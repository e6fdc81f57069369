// An order in which to eliminate a network's variables so that the tables on the way stay small.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "runtime/solvers/exact/cost_network.h"

namespace mrfc {

struct EliminationOrder {
  std::vector<int> variables;
  std::vector<int> turns;  ///< by variable: its place in `variables`
  /// By variable, ascending: its neighbors when its turn comes, which are the scope of the table that it leaves.
  std::vector<std::vector<int>> contexts;
  double entries = 0;  ///< of each variable with its context, summed; time and memory grow with it

  /// Of these variables, the one that goes first, or none. For a context, that is the variable's parent in the tree.
  int earliest(std::span<const int> scope) const;
};

/// Greedy minimum fill-in. Seed 0 breaks ties toward small tables; other seeds vary the order. Gives up at a context of
/// more than `most_width` variables. Seats are not taken into account. `poll` may throw to end it.
std::optional<EliminationOrder> find_elimination_order(const CostNetwork& network, int most_width,
                                                       std::uint64_t seed = 0, const std::function<void()>& poll = {});

}  // namespace mrfc
