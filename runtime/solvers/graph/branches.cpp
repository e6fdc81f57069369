#include "runtime/solvers/graph/branches.h"

#include <algorithm>

namespace mrfc {

Branches::Branches(const FactorGraph& graph, const Adjacency& adjacency)
    : graph_(&graph), unary_(graph.unary), eliminated_(graph.variable_count()) {
  std::vector<int> degrees(graph.variable_count());
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    degrees[variable] = static_cast<int>(adjacency[variable].size());
    if (degrees[variable] <= 1) steps_.push_back({variable, none});
  }
  std::vector<double> message;
  for (std::size_t next = 0; next < steps_.size(); ++next) {
    const int variable = steps_[next].variable;
    eliminated_[variable] = true;
    normalize(variable);
    const auto edges = adjacency[variable];
    const auto stem =
        std::ranges::find_if(edges, [&](int edge) { return !eliminated_[graph.edges[edge].other(variable)]; });
    if (stem == edges.end()) continue;
    steps_[next].edge = *stem;
    const Edge& edge = graph.edges[*stem];
    const int parent = edge.other(variable);
    message.resize(graph.label_count(parent));
    graph.tables[edge.table].pass_message(edge.weight, INFINITY, variable == edge.first,
                                          &unary_[graph.unary_start[variable]], message.data());
    for (std::size_t label = 0; label < message.size(); ++label)
      unary_[graph.unary_start[parent] + label] += message[label];
    if (--degrees[parent] == 1) steps_.push_back({parent, none});
  }
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (!eliminated_[variable]) normalize(variable);
  }
}

void Branches::normalize(int variable) {
  const std::span costs(&unary_[graph_->unary_start[variable]], graph_->label_count(variable));
  const double least = std::ranges::min(costs);
  least_cost_ += least;
  for (double& cost : costs) cost = least < INFINITY ? cost - least : 0;
}

void Branches::decode(std::vector<int>& labels) const {
  for (auto step = steps_.rbegin(); step != steps_.rend(); ++step) {
    const int variable = step->variable;
    double least = INFINITY;
    labels[variable] = 0;
    for (int label = 0; label < graph_->label_count(variable); ++label) {
      double cost = unary_[graph_->unary_start[variable] + label];
      if (step->edge != none) {
        const Edge& edge = graph_->edges[step->edge];
        cost += graph_->cost(edge, variable, label, labels[edge.other(variable)]);
      }
      if (cost >= least) continue;
      least = cost;
      labels[variable] = label;
    }
  }
}

}  // namespace mrfc
