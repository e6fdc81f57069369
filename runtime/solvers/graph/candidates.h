// Shortening the label lists of a matching problem, before any pair cost is tabulated.
#pragma once

#include <functional>
#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// By slot: the labels of a field that its sites' own costs allow, and NULL. None is empty. `poll` may throw to end it.
std::vector<std::vector<int>> allowed_labels(const Problem& problem, int field, const std::function<void()>& poll);

/// Drops the labels that are forbidden, and those that lose to NULL whatever the neighbors take. It leaves alone the
/// variables of tables, larger cliques and usage costs. `poll` may throw to end it.
void drop_hopeless_labels(FactorGraph& graph, const std::function<void()>& poll);

}  // namespace mrfc
