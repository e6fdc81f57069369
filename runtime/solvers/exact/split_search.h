// Exact search on a graph of many components. Groups of them are searched apart: threads can share the groups, and a
// gap in one does not keep labels alive in the others.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "runtime/solvers/exact/exact_search.h"

namespace mrfc {

class SplitSearch {
 public:
  explicit SplitSearch(Search& search);

  /// As ExactSearch::run, which is all it does if the graph does not split.
  void run(double work);

 private:
  struct Group {
    std::vector<int> variables;
    Search search;
    std::optional<ExactSearch> exact;
  };

  void run_round(double work);

  Search* search_;
  std::optional<ExactSearch> whole_;
  std::deque<Group> groups_;
  double allowed_ = 0;  ///< the work of each group so far
};

}  // namespace mrfc
