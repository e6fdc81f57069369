// TRW-S (Kolmogorov, 2006) on any pairwise graph, in doubles.
#pragma once

#include "runtime/solvers/graph/factor_graph.h"
#include "runtime/solvers/monitor.h"

namespace mrfc {

void run_graph_trws(const FactorGraph& graph, Monitor& monitor);

}  // namespace mrfc
