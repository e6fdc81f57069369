#include "runtime/solvers/graph/branches.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/support/leaders.h"

namespace mrfc {
namespace {

class Partition {
 public:
  explicit Partition(int count) {
    resize_populated(leaders_, count);
    std::iota(leaders_.begin(), leaders_.end(), 0);
  }

  int leader_of(int variable) { return find_leader(leaders_, variable); }
  /// Returns whether they were apart.
  bool join(int a, int b) {
    const int first = leader_of(a);
    return std::exchange(leaders_[leader_of(b)], first) != first;
  }

 private:
  std::vector<int> leaders_;
};

}  // namespace

bool is_forest(const FactorGraph& graph) {
  if (!graph.is_pairwise() || std::ssize(graph.edges) > graph.variable_count()) return false;
  Partition parts(graph.variable_count());
  return std::ranges::all_of(graph.edges, [&](const Edge& edge) { return parts.join(edge.first, edge.second); });
}

int largest_component(const FactorGraph& graph) {
  Partition parts(graph.variable_count());
  for (const Edge& edge : graph.edges) parts.join(edge.first, edge.second);
  for (const Factor& factor : graph.factors) {
    const int highest = std::ranges::max(graph.variables_of(factor));
    for (const int variable : graph.variables_of(factor)) {
      if (variable != none) parts.join(variable, highest);
    }
  }
  std::vector<int> sizes(graph.variable_count());
  int largest = 0;
  for (int variable = 0; variable < graph.variable_count(); ++variable)
    largest = std::max(largest, ++sizes[parts.leader_of(variable)]);
  return largest;
}

Branches::Branches(const FactorGraph& graph, const Adjacency& adjacency)
    : graph_(&graph), eliminated_(graph.variable_count()) {
  reserve_populated(unary_, graph.unary.size());
  unary_ = graph.unary;
  std::vector<int> degrees;
  resize_populated(degrees, graph.variable_count());
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    // A member of a larger clique, or of a unique field, stays.
    const bool stays =
        !adjacency.factors[variable].empty() || graph.claim(variable, graph.label_count(variable) - 1) != none;
    degrees[variable] = static_cast<int>(adjacency.edges[variable].size()) + (stays ? 2 : 0);
  }
  if (std::ssize(graph.edges) < graph.variable_count() && graph.is_pairwise())
    reserve_populated(steps_, graph.variable_count());
  std::vector<double> message(graph.most_labels());
  // Going by the variables' numbers, and back only to those that were passed over, keeps to the order of memory.
  for (int front = 0; front < graph.variable_count(); ++front) {
    for (int variable = front; variable <= front && degrees[variable] <= 1;) {
      eliminated_[variable] = true;
      normalize(variable);
      const auto edges = adjacency.edges[variable];
      const auto stem =
          std::ranges::find_if(edges, [&](int edge) { return !eliminated_[graph.edges[edge].other(variable)]; });
      steps_.push_back({variable, stem == edges.end() ? none : *stem});
      if (stem == edges.end()) break;
      const Edge& edge = graph.edges[*stem];
      graph.pass_message(edge, variable, INFINITY, &unary_[graph.unary_start[variable]], message.data());
      variable = edge.other(variable);
      for (int label = 0; label < graph.label_count(variable); ++label)
        unary_[graph.unary_start[variable] + label] += message[label];
      --degrees[variable];
    }
  }
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (!eliminated_[variable]) normalize(variable);
  }
}

void Branches::normalize(int variable) {
  least_cost_ += take_least({&unary_[graph_->unary_start[variable]], graph_->unary_of(variable).size()});
}

void Branches::decode(std::vector<int>& labels) const {
  std::vector<double> scratch(steps_.empty() ? 0 : graph_->most_labels());
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    const int variable = step->variable;
    const std::span costs = std::span(scratch).first(graph_->label_count(variable));
    std::copy_n(&unary_[graph_->unary_start[variable]], costs.size(), costs.begin());
    if (step->edge != none) {
      const Edge& edge = graph_->edges[step->edge];
      graph_->add_costs(edge, variable, labels[edge.other(variable)], costs);
    }
    labels[variable] = static_cast<int>(std::ranges::min_element(costs) - costs.begin());
  }
}

}  // namespace mrfc
