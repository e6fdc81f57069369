// Exact minimization by one cut, and roof duality, on a factor graph.
#pragma once

#include <optional>
#include <string>

#include "runtime/solvers/flow/fuser.h"

namespace mrfc {

/// Why the energy is not one of binary variables with small cliques, or nothing if it is.
std::optional<std::string> qpbo_obstacle(Search& search);

/// Why one cut cannot minimize the energy, or nothing if it can.
std::optional<std::string> cut_obstacle(Search& search);

/// About the number of pairs in the cut.
double cut_size(const FactorGraph& graph);

/// Makes the cut unless there is a `cut_obstacle`, and returns whether it did. That is quicker than asking first.
bool try_graph_cut(Search& search);

/// For an energy with no `cut_obstacle` or no `qpbo_obstacle`. Undecided variables keep the best labels so far.
/// Returns how many those are.
int run_graph_cut(Search& search, Fuser::Effort effort = Fuser::Effort::whole);

}  // namespace mrfc
