// Exact moves on trees: choose variables among which there is no cycle, hold the rest, and solve by dynamic
// programming.
#pragma once

#include <vector>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

struct InducedForest {
  struct Node {
    int variable;
    int stem;  ///< the edge to its parent, which comes earlier; none at a root
  };
  std::vector<Node> nodes;
  std::vector<bool> contains;
};

InducedForest grow_forest(const Search& search, Random& random);

/// Gives the forest its best labels. Only usage costs and `unique` can make the result dearer.
std::vector<int> move_on_forest(const Search& search, const InducedForest& forest, std::vector<int> labels);

}  // namespace mrfc
