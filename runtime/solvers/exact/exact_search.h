// Anytime exact search. It goes in rounds, each with more work than the last, so that no method can hold up the others:
// bounds and reductions, bucket elimination or else mini-buckets with branch and bound, exact moves, and a second
// branch and bound for what is wide or tightly constrained.
#pragma once

#include <optional>
#include <string>

#include "runtime/solvers/exact/buckets.h"
#include "runtime/solvers/exact/reduction.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc {

/// Why the graph cannot be written as tables of at most this many entries in all, or nothing if it can.
std::optional<std::string> exact_obstacle(const FactorGraph& graph, double most_entries);

class ExactSearch {
 public:
  explicit ExactSearch(Search& search);

  /// Goes on until the run is over, or a round ends with `work` steps spent in all, or four times that while rounds
  /// still find better labels. A step is about a nanosecond.
  void run(double work);
  /// Whether the best labels are known to be optimal.
  bool is_over() const { return is_over_; }

 private:
  CostNetwork& network() { return reduction_.network(); }
  void poll() const;
  double rounding(double cost) const;
  double cutoff() const;
  void raise_bound(double bound);
  void offer(const std::vector<int>& labels);
  void compact();
  void tighten();
  void choose_order();
  void eliminate();
  void descend(const Buckets<MinSum>& buckets);
  void move();
  void branch();

  Search* search_;
  Monitor* monitor_;
  Reduction reduction_;
  std::optional<EliminationOrder> order_;  ///< of the present network
  std::vector<int> labels_;                ///< good ones of the present network, or none
  double floor_;  ///< the first constant, which is negative only where kernels gave negative costs
  double bound_;
  double steps_;  ///< the most roundings that any one labeling's cost has been through
  double round_work_;
  double spent_ = 0;
  double too_wide_at_ = INFINITY;  ///< the number of variables when no order was found
  std::uint64_t seed_ = 0;
  bool is_over_ = false;
};

}  // namespace mrfc
