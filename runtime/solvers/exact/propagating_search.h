// Depth-first branch and bound under soft arc consistency. It branches where it has failed most (Boussemart, Hemery,
// Lecoutre and Sais, 2004), which is what finds a labeling where most entries are forbidden. It needs no small width,
// and takes seats into account.
#pragma once

#include <functional>
#include <vector>

#include "runtime/solvers/exact/propagator.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc {

class PropagatingSearch {
 public:
  /// Hears of a labeling that costs less than the cutoff, and returns the new cutoff.
  using Listener = std::function<double(const std::vector<int>&)>;

  /// No cost may be negative. `poll` may throw to end it.
  PropagatingSearch(const CostNetwork& network, double cutoff, Random& random, Listener listener,
                    std::function<void()> poll);

  /// Searches random regions for about `work` steps, with the other variables held at `labels` or at any better ones.
  void improve(std::vector<int> labels, double work);
  /// Searches everything, for about `work` steps or until the first labeling if the cutoff is infinite. Returns whether
  /// it got to the end, so that no labeling costs less than the last cutoff.
  bool exhaust(double work);

 private:
  int most_constrained();
  bool explore(double most_failures, double last_step);

  const CostNetwork* network_;
  Random* random_;
  Listener listener_;
  std::function<void()> poll_;
  Propagator state_;
  bool is_open_;  ///< some labeling may be left
  std::vector<int> best_;
  int last_failure_ = none;
};

}  // namespace mrfc
