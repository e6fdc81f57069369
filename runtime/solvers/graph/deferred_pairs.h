// Collecting the pair cliques whose costs are left to their kernels.
#pragma once

#include <span>
#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

class DeferredPairs {
 public:
  /// `first` and `second` are the variables of the clique's two members.
  void add(int term, std::span<const int> clique, int first, int second);
  /// Throws if there are too many for `term`, whose pairs they are.
  void append(const DeferredPairs& other, const TermDescription& term);
  void clear();
  /// Makes one edge with no table of the cliques on each two variables.
  void make_edges(FactorGraph& graph) &&;

 private:
  struct Pair {
    int low;
    int high;
    int record;
  };

  std::vector<Pair> pairs_;
  std::vector<int> records_;  ///< as in the graph's `pair_cliques`, but in the order in which they came
};

}  // namespace mrfc
