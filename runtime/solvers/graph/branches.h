// Exact elimination of the trees that hang off a graph's cycles. On a forest, nothing is left.
#pragma once

#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// Whether the graph is pairwise and has no cycle.
bool is_forest(const FactorGraph& graph);

/// The most variables that edges and factors join together.
int largest_component(const FactorGraph& graph);

class Branches {
 public:
  /// Folds each branch into the unary costs of the variable that it hangs from.
  Branches(const FactorGraph& graph, const Adjacency& adjacency);

  bool contains(int variable) const { return eliminated_[variable]; }
  /// The folded unary costs, laid out as the graph's. Each variable's least is 0.
  const std::vector<double>& unary() const { return unary_; }
  /// What folding took out of the costs. On a forest it is the least energy, less the graph's constant.
  double least_cost() const { return least_cost_.value(); }

  /// Gives the branches their best labels, once the other variables have theirs.
  void decode(std::vector<int>& labels) const;

 private:
  struct Step {
    int variable;
    int edge;  ///< to the variable that it hangs from; none at a root
  };

  void normalize(int variable);

  const FactorGraph* graph_;
  std::vector<double> unary_;
  std::vector<bool> eliminated_;
  std::vector<Step> steps_;
  Constant least_cost_;
};

}  // namespace mrfc
