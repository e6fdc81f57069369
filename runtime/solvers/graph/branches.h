// Exact elimination of the trees that hang off a graph's cycles. On a forest, nothing is left.
#pragma once

#include <vector>

#include "runtime/solvers/graph/components.h"

namespace mrfc {

class Branches {
 public:
  /// Folds each branch into the unary costs of the variable that it hangs from.
  Branches(const FactorGraph& graph, const Adjacency& adjacency, GraphComponents& components);

  bool contains(int variable) const { return degrees_[variable] == none; }
  /// The folded unary costs, laid out as the graph's. Each variable's least is 0.
  const Paged<double>& unary() const { return unary_; }
  /// What folding took out of the costs. On a forest it is the least energy, less the graph's constant.
  double least_cost() const { return least_cost_.value(); }

  /// Gives the branches their best labels, once the other variables have theirs.
  void decode(std::vector<int>& labels) const;

 private:
  struct Step {
    int variable;
    int edge;  ///< to the variable that it hangs from; none at a root
  };

  /// `taken` gets what is taken out of the costs of each variable that goes.
  Paged<Step> eliminate(const Adjacency& adjacency, GraphComponents::Share share, std::span<double> taken);
  std::span<double> unary_of(int variable) {
    return {&unary_[graph_->unary_start[variable]], graph_->unary_of(variable).size()};
  }

  const FactorGraph* graph_;
  Paged<double> unary_;
  Paged<int> degrees_;              ///< none once a variable is gone
  std::vector<Paged<Step>> steps_;  ///< by share
  Constant least_cost_;
};

}  // namespace mrfc
