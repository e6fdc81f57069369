// From a problem's kernels to a factor graph.
#pragma once

#include <functional>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// `fixed` is empty, or gives the continuous labels. Throws a located error for a fault or a NaN. `poll` may throw to
/// end it.
FactorGraph tabulate(const Problem& problem, Labeling fixed, const std::function<void()>& poll);

}  // namespace mrfc
