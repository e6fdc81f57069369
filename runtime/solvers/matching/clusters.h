// Greedy proposals for an object among clutter. A cluster of matches grows from one random match, and everything else
// stays NULL. Only short lists of candidates are ever evaluated, and the lists shrink as the cluster grows.
#pragma once

#include <array>
#include <vector>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

class ClusterGrower {
 public:
  /// Whether every variable may be NULL.
  static bool applies(const FactorGraph& graph);

  explicit ClusterGrower(Search& search);
  /// For one of `count` copies, which take the seeds in turns.
  void move_to(Search& branch, int index, int count);

  /// The best cluster that about this much work finds. If `held` is not empty, it leaves alone the variables and seats
  /// that those labels match.
  std::vector<int> propose(double work, std::span<const int> held);
  /// Of that cluster, over NULL everywhere.
  double gain() const { return -best_.excess; }
  double work() const { return work_; }

 private:
  /// A neighbor of the cluster. Its candidates are a stretch of the pool, with NULL first.
  struct Open {
    int variable;
    int begin;
    int count;
    int best = none;    ///< its cheapest match, unless the list has changed since
    double excess = 0;  ///< of that match over NULL
  };
  struct Cluster {
    std::vector<int> labels;
    std::vector<int> places;  ///< by variable: in `open`, or `unseen` or `closed`
    std::vector<Open> open;
    std::vector<int> pool;
    std::vector<double> costs;  ///< of the pool's labels, beside the cluster's matches
    std::vector<bool> is_taken;
    std::vector<int> matched;  ///< in order
    double excess = 0;         ///< over leaving all to NULL
  };
  /// The latest outlooks of clusters of one size.
  struct Rung {
    std::array<double, 64> outlooks{};
    std::size_t count = 0;
  };

  std::pair<int, int> next_seed(std::span<const int> variables, std::size_t& turn);
  Open* open(Cluster& cluster, int variable);
  void thin_out(Cluster& cluster, Open& site);
  void match(Cluster& cluster, int variable, int label, double excess);
  void match(Cluster& cluster, Open site) { match(cluster, site.variable, site.best, site.excess); }
  void grow(Cluster& cluster, std::vector<Rung>& ladder);
  bool is_promising(const Cluster& cluster, Rung& rung);

  Search* search_;
  const FactorGraph* graph_;
  Incidence neighbors_;      ///< the other ends of the adjacency's edges
  std::vector<int> ranked_;  ///< laid out as the unary costs: NULL, then the labels from the cheapest up
  std::size_t shortlist_;    ///< how many of them a variable starts with
  std::size_t most_matches_;
  std::array<std::vector<Rung>, 2> ladders_;  ///< without and with held labels
  std::array<std::size_t, 2> turns_{};        ///< likewise
  std::size_t turn_step_ = 1;
  std::vector<int> shuffled_;  ///< the variables
  Cluster best_;
  double work_ = 0;
  std::vector<double> scratch_;
};

}  // namespace mrfc
