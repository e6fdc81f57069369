// The order in which messages and sweeps visit variables. A large graph is split into parts that share no cost, so that
// threads can take one each, and the seams between them come last. The parts do not depend on the number of threads.
#pragma once

#include <vector>

#include "runtime/solvers/graph/branches.h"

namespace mrfc {

struct VisitOrder {
  /// Of the variables that are not on branches, or of all if that is null.
  VisitOrder(const FactorGraph& graph, const Adjacency& adjacency, const Branches* branches);

  int size() const { return static_cast<int>(variables.size()); }
  std::span<const int> part(int index) const {
    return {variables.data() + part_start[index], variables.data() + part_start[index + 1]};
  }
  /// The seams count as the last.
  int part_count() const { return static_cast<int>(part_start.size()) - 1; }

  Paged<int> variables;         ///< by turn
  Paged<int> turns;             ///< by variable; none on a branch
  bool is_scattered = false;    ///< the order does not follow the variables' numbers
  std::vector<int> part_start;  ///< the first turn of each part, then the end
};

}  // namespace mrfc
