#pragma once

#include <algorithm>
#include <cmath>

#include "runtime/solvers/pair_table.h"

namespace mrfc {

/// A finite 2 by 2 table is a Potts cost, plus a cost for the label 1 at each end, plus a constant.
struct BinarySplit {
  explicit BinarySplit(const PairTable& table, double least_unlike = -INFINITY)
      : base(table(0, 0)),
        unlike(std::max((table(0, 1) + table(1, 0) - base - table(1, 1)) / 2, least_unlike)),
        first(table(1, 0) - base - unlike),
        second(table(0, 1) - base - unlike) {}

  double base;
  double unlike;
  double first;
  double second;
};

}  // namespace mrfc
