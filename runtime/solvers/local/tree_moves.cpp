#include "runtime/solvers/local/tree_moves.h"

#include <algorithm>

#include "runtime/solvers/local/site_moves.h"

namespace mrfc {

/// A variable joins if at most one of its neighbors has, and no other member of its larger cliques.
/// Growing depth first gives long winding branches, which on a grid are stretches of rows and columns.
InducedForest grow_forest(const Search& search, Random& random) {
  const FactorGraph& graph = search.graph();
  const Adjacency& adjacency = search.adjacency();
  const int count = graph.variable_count();
  InducedForest forest{{}, std::vector<bool>(count)};
  std::vector<bool> is_seen(count);
  std::vector<bool> has_member(graph.factors.size());
  std::vector<int> pending;
  const int first = random.below(count);
  for (int turn = 0; turn < count; ++turn) {
    for (pending = {static_cast<int>((std::int64_t{first} + turn) % count)}; !pending.empty();) {
      const int variable = pending.back();
      pending.pop_back();
      if (is_seen[variable]) continue;
      is_seen[variable] = true;
      const std::span edges = adjacency.edges[variable];
      const auto leads_inside = [&](int edge) { return forest.contains[graph.edges[edge].other(variable)]; };
      const auto stem = std::ranges::find_if(edges, leads_inside);
      const bool closes_cycle = stem != edges.end() && std::any_of(stem + 1, edges.end(), leads_inside);
      if (closes_cycle ||
          std::ranges::any_of(adjacency.factors[variable], [&](int factor) { return has_member[factor]; }))
        continue;
      forest.nodes.push_back({variable, stem == edges.end() ? none : *stem});
      forest.contains[variable] = true;
      for (const int factor : adjacency.factors[variable]) has_member[factor] = true;
      const std::size_t shift = random.below(edges.size());
      for (std::size_t k = 0; k < edges.size(); ++k)
        pending.push_back(graph.edges[edges[(k + shift) % edges.size()]].other(variable));
    }
  }
  return forest;
}

std::vector<int> move_on_forest(const Search& search, const InducedForest& forest, std::vector<int> labels) {
  const FactorGraph& graph = search.graph();
  Vector costs;
  costs.resize_for_overwrite(graph.unary.size());
  const auto costs_of = [&](int variable) {
    return std::span(&costs[graph.unary_start[variable]], graph.label_count(variable));
  };
  const Conditionals state(graph, search.adjacency(), labels);
  parallel_chunks(graph.variable_count(), light_chunk / 8, [&](int begin, int end) {
    for (int variable = begin; variable < end; ++variable) {
      if (forest.contains[variable])
        state.costs(variable, costs_of(variable), [&](int other) { return forest.contains[other]; });
    }
  });
  std::vector<double> message(graph.most_labels);
  for (auto node = forest.nodes.rbegin(); node != forest.nodes.rend(); ++node) {
    if (node->stem == none) continue;
    const Edge& edge = graph.edges[node->stem];
    graph.pass_message(edge, node->variable, graph.penalty, costs_of(node->variable).data(), message.data());
    const std::span parent = costs_of(edge.other(node->variable));
    for (std::size_t label = 0; label < parent.size(); ++label) parent[label] += message[label];
  }
  for (const auto& [variable, stem] : forest.nodes) {
    const std::span own = costs_of(variable);
    if (stem != none) graph.add_costs(graph.edges[stem], variable, labels[graph.edges[stem].other(variable)], own);
    labels[variable] = static_cast<int>(std::ranges::min_element(own) - own.begin());
  }
  return labels;
}

}  // namespace mrfc
