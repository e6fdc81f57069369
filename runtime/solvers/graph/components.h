// The sets of variables that edges and factors join. They are found when first needed.
#pragma once

#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

class GraphComponents {
 public:
  explicit GraphComponents(const FactorGraph& graph) : graph_(&graph) {}

  /// Whether the graph is pairwise and has no cycle.
  bool is_forest();
  /// The most variables in one.
  int largest();

  /// The components whose lowest variables are from `begin` to `end`.
  struct Share {
    const int* leaders;
    int begin;
    int end;

    bool contains(int variable) const { return leaders[variable] >= begin && leaders[variable] < end; }
  };
  /// Up to `count`, of about equal size.
  std::vector<Share> shares(int count);

 private:
  void find();

  const FactorGraph* graph_;
  Paged<int> leaders_;  ///< by variable: the lowest in its component
  int count_ = 0;
};

}  // namespace mrfc
