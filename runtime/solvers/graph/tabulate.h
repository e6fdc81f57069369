// From a problem's kernels to a factor graph.
#pragma once

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// For a discrete model whose cliques have at most two members. Throws a located error for a fault or a NaN.
FactorGraph tabulate(const Problem& problem);

}  // namespace mrfc
