#include "runtime/solvers/graph/branches.h"

#include <algorithm>

namespace mrfc {

Branches::Branches(const FactorGraph& graph, const Adjacency& adjacency, GraphComponents& components)
    : graph_(&graph), unary_(graph.unary) {
  degrees_.resize_for_overwrite(graph.variable_count());
  const int leaves = parallel_sum(graph.variable_count(), [&](int variable) {
    // A member of a larger clique, or of a unique field, stays.
    const bool stays =
        !adjacency.factors[variable].empty() || graph.claim(variable, graph.label_count(variable) - 1) != none;
    degrees_[variable] = static_cast<int>(adjacency.edges[variable].size()) + (stays ? 2 : 0);
    return degrees_[variable] <= 1 ? 1 : 0;
  });
  if (leaves == 0) return;
  Paged<double> taken;
  taken.resize_for_overwrite(graph.variable_count());
  // A kernel may throw, and the first error must not depend on the threads.
  const std::vector<GraphComponents::Share> shares = components.shares(graph.is_tabulated() ? thread_count() : 1);
  steps_ =
      map_chunks(shares.size(), 1, [&](std::size_t k, std::size_t) { return eliminate(adjacency, shares[k], taken); });
  least_cost_ = parallel_sum<Constant>(graph.variable_count(), [&](int variable) {
    return contains(variable) ? taken[variable] : take_least(unary_of(variable));
  });
}

Paged<Branches::Step> Branches::eliminate(const Adjacency& adjacency, GraphComponents::Share share,
                                          std::span<double> taken) {
  const FactorGraph& graph = *graph_;
  Paged<Step> steps;
  if (std::ssize(graph.edges) < graph.variable_count()) steps.reserve(graph.variable_count() - share.begin);
  std::vector<double> message(graph.most_labels);
  // Going by the variables' numbers, and back only to those that were passed over, keeps to the order of memory.
  for (int front = share.begin; front < graph.variable_count(); ++front) {
    if (!share.contains(front)) continue;
    for (int variable = front; variable <= front && degrees_[variable] <= 1;) {
      degrees_[variable] = none;
      taken[variable] = take_least(unary_of(variable));
      const auto edges = adjacency.edges[variable];
      const auto stem =
          std::ranges::find_if(edges, [&](int edge) { return !contains(graph.edges[edge].other(variable)); });
      steps.push_back({variable, stem == edges.end() ? none : *stem});
      if (stem == edges.end()) break;
      const Edge& edge = graph.edges[*stem];
      graph.pass_message(edge, variable, INFINITY, unary_of(variable).data(), message.data());
      variable = edge.other(variable);
      std::ranges::transform(unary_of(variable), message, unary_of(variable).begin(), std::plus());
      --degrees_[variable];
    }
  }
  return steps;
}

void Branches::decode(std::vector<int>& labels) const {
  parallel_tasks(std::ssize(steps_), [&](std::int64_t share) {
    std::vector<double> scratch(graph_->most_labels);
    for (auto step = steps_[share].rbegin(); step != steps_[share].rend(); ++step) {
      const int variable = step->variable;
      const std::span costs = std::span(scratch).first(graph_->label_count(variable));
      std::copy_n(&unary_[graph_->unary_start[variable]], costs.size(), costs.begin());
      if (step->edge != none) {
        const Edge& edge = graph_->edges[step->edge];
        graph_->add_costs(edge, variable, labels[edge.other(variable)], costs);
      }
      labels[variable] = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
    }
  });
}

}  // namespace mrfc
