#include "runtime/solvers/graph/factor_graph.h"

#include <algorithm>
#include <numeric>

namespace mrfc {

double FactorGraph::cost(std::span<const int> labels) const {
  long double sum = 0;
  for (int variable = 0; variable < variable_count(); ++variable) sum += unary_of(variable)[labels[variable]];
  for (const Edge& edge : edges) sum += cost(edge, edge.first, labels[edge.first], labels[edge.second]);
  return static_cast<double>(sum);
}

bool FactorGraph::has_whole_costs() const {
  const auto is_whole = [](double cost) { return cost == std::floor(cost); };
  return std::ranges::all_of(unary, is_whole) && std::ranges::all_of(edges, is_whole, &Edge::weight) &&
         std::ranges::all_of(tables,
                             [&](const PairTable& table) { return std::ranges::all_of(table.entries(), is_whole); });
}

std::int64_t FactorGraph::bytes() const {
  std::size_t total =
      std::span(unary).size_bytes() + std::span(unary_start).size_bytes() + std::span(edges).size_bytes();
  for (const PairTable& table : tables) total += table.entries().size_bytes();
  return static_cast<std::int64_t>(total);
}

Labeling FactorGraph::to_labeling(std::span<const int> labels) const {
  Labeling labeling(field_start.size() - 1);
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    std::vector<int>& indices = labeling[field].indices;
    indices.assign(labels.begin() + field_start[field], labels.begin() + field_start[field + 1]);
    if (indices.empty()) indices.push_back(0);
  }
  return labeling;
}

Adjacency::Adjacency(const FactorGraph& graph) : start_(graph.variable_count() + 1), edges_(2 * graph.edges.size()) {
  for (const Edge& edge : graph.edges) {
    ++start_[edge.first];
    ++start_[edge.second];
  }
  std::partial_sum(start_.begin(), start_.end(), start_.begin());
  for (auto index = static_cast<int>(graph.edges.size()); index-- > 0;) {
    edges_[--start_[graph.edges[index].first]] = index;
    edges_[--start_[graph.edges[index].second]] = index;
  }
}

}  // namespace mrfc
