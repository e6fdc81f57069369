// Local search whose move is exact: a random connected region is solved by bucket elimination, with the rest held.
#pragma once

#include <functional>
#include <vector>

#include "runtime/solvers/exact/cost_network.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc {

/// About `size` variables, ascending. Some regions are round, and others ragged, which reach further at one width.
std::vector<int> grow_region(const CostNetwork& network, const Incidence& tables_by_variable, double size,
                             Random& random);

/// Makes moves for about `work` steps, and calls `on_gain` after each one that lowers the cost. A forbidden entry
/// counts as `penalty`, so the labels need not be feasible. Seats are not taken into account.
void move_on_regions(const CostNetwork& network, std::vector<int>& labels, double penalty, double work, Random& random,
                     const std::function<void()>& on_gain, const std::function<void()>& poll);

}  // namespace mrfc
