// The linear assignment problem that `unique` poses on unary costs, by shortest augmenting paths.
#pragma once

#include <span>
#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

struct Assignment {
  std::vector<int> labels;
  /// By seat, and 0 where it is free. With them added to the costs, every variable has one of its cheapest labels.
  std::vector<double> prices;
  bool is_feasible = true;  ///< if not, no labeling of finite cost takes each seat at most once
};

/// The labeling with the least sum of `costs`, which are laid out as the unary ones, that takes no seat twice.
Assignment solve_assignment(const FactorGraph& graph, std::span<const double> costs);

/// The prices are the least that fit. This raises each by a part of its holder's lead, which fits as well, and tells
/// the other variables more of what taking that seat would cost.
void center_prices(const FactorGraph& graph, std::span<const double> costs, Assignment& assignment);

}  // namespace mrfc
