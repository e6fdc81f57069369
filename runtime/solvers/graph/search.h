// What the solvers on a factor graph share: the graph, and the best labels that any of them has found.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <vector>

#include "runtime/solvers/graph/visit_order.h"
#include "runtime/solvers/monitor.h"

namespace mrfc {

/// The same numbers on every platform, which the standard distributions do not promise.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  Random split() { return Random(engine_()); }
  /// In [0, 1).
  double share() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
  int below(std::size_t count) { return static_cast<int>(share() * static_cast<double>(count)); }
  template <class T>
  void shuffle(std::vector<T>& items) {
    for (std::size_t k = 1; k < items.size(); ++k) std::swap(items[k], items[below(k + 1)]);
  }

 private:
  std::mt19937_64 engine_;
};

class Search {
 public:
  Search(const Problem& problem, Monitor& monitor);

  /// For another thread: it has the same graph and best labels, and tells the monitor nothing.
  Search branch();
  /// The same for a part of the graph, with no labels yet.
  Search branch(FactorGraph part);
  /// Goes on from another's best labels.
  void follow(const Search& other);

  const FactorGraph& graph() const { return shared_->graph; }
  const Adjacency& adjacency() const { return shared_->adjacency; }
  GraphComponents& components() { return shared_->components; }
  /// Of all the variables.
  const VisitOrder& order() const;
  Monitor& monitor() const { return *monitor_; }
  Random& random() { return random_; }

  /// The best labels so far, from whichever solver or the caller. With none, the best by unary costs alone, or NULL.
  const std::vector<int>& start();
  bool has_whole_costs() const { return shared_->has_whole_costs; }
  double best_cost() const { return best_cost_; }
  /// Keeps the labels if they are the best so far, and returns their cost.
  double submit(const std::vector<int>& labels);
  /// A bound on the cost, which leaves out the graph's constant.
  void raise_bound(Bound bound);
  /// Of a branch: the best that it was given.
  Bound bound() const { return bound_; }
  // The monitor's, unless this is a branch.
  void end_iteration() const { is_branch_ ? void() : monitor_->end_iteration(); }
  void log_memory(std::int64_t bytes) const { is_branch_ ? void() : monitor_->log_memory(bytes); }
  /// Takes over the monitor's labeling if that is better.
  void catch_up();
  /// Hands the best labels to the monitor.
  void flush();

 private:
  struct Shared {
    explicit Shared(FactorGraph tabulated) : graph(std::move(tabulated)) {}

    FactorGraph graph;
    Adjacency adjacency{graph};
    GraphComponents components{graph};
    bool has_whole_costs = graph.has_whole_costs();
    std::optional<VisitOrder> order;
    std::once_flag has_order;
  };

  Monitor* monitor_;
  std::shared_ptr<Shared> shared_;
  Random random_;
  std::vector<int> best_;
  double best_cost_ = INFINITY;
  Bound bound_{0, 0};
  bool is_flushed_ = true;
  bool is_branch_ = false;
};

/// Whether `cost` is lower by more than rounding could explain.
inline bool improves(double cost, double before) { return cost < before - 1e-12 * std::abs(cost); }

}  // namespace mrfc
