// From a problem's kernels to a factor graph.
#pragma once

#include <functional>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// For a discrete model. Throws a located error for a fault or a NaN. `poll` may throw to end it.
FactorGraph tabulate(const Problem& problem, const std::function<void()>& poll);

}  // namespace mrfc
