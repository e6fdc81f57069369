// Randomized greedy labelings (Hutschenreiter, Haller, Feineis, Rother, Kainmüller and Savchynskyy, 2021).
#pragma once

#include <span>
#include <vector>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

/// Labels the variables one by one along a random frontier, each as is best beside those before it. `beliefs`, unless
/// it is empty, stands in for the neighbors that are still to come. No seat is taken twice, unless that cannot be
/// helped.
std::vector<int> label_greedily(Search& search, std::span<const double> beliefs);

/// Changes as few labels as it takes for no seat to be taken twice.
std::vector<int> make_distinct(const FactorGraph& graph, const std::vector<int>& labels);

}  // namespace mrfc
