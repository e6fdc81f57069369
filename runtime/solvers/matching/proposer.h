// One line of search for a matching. Its proposals come from whole greedy labelings, clusters and kicks to the best
// labels, and each kind gets a share of the work.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/solvers/matching/clusters.h"
#include "runtime/solvers/matching/exchanges.h"

namespace mrfc {

class Proposer {
 public:
  explicit Proposer(Search& search);
  /// Goes on from where `other` is, on a branch of its search. `count` lines then share the seeds of clusters.
  Proposer(const Proposer& other, Search& branch, int index, int count);

  /// What all lines know.
  struct Guide {
    std::span<const double> beliefs;
    bool is_confirmed;    ///< the first object is certain
    double longest_kick;  ///< as work
  };
  /// Makes one proposal, and fuses it with the best labels.
  void propose(const Guide& guide);
  /// The search has new best labels, which another line is to polish.
  void skip_polish() { polished_cost_ = search_->best_cost(); }

  double spent() const { return on_clusters_ + on_greedy_ + on_kicks_; }
  double greedy_work() const { return greedy_work_; }
  /// The clusters since the last call that were mostly in the best labels.
  int take_sightings() { return std::exchange(sightings_, 0); }

 private:
  double tallied() const { return (grower_ ? grower_->work() : 0) + (exchanges_ ? exchanges_->work() : 0); }
  const std::vector<int>& polished(const std::vector<int>& labels);
  Exchanges& load(const std::vector<int>& labels);
  void fuse_cluster(bool is_confirmed);
  void kick(double longest);

  Search* search_;
  const FactorGraph* graph_;
  std::optional<ClusterGrower> grower_;
  std::optional<Exchanges> exchanges_;
  // Amounts of work.
  double fusion_work_;
  double greedy_work_;
  double on_clusters_ = 0;
  double on_greedy_ = 0;
  double on_kicks_ = 0;

  double polished_cost_ = INFINITY;
  double records_[2] = {};  ///< the fading best gain of a cluster, by whether it is a further one
  int batches_ = 0;
  int sightings_ = 0;
};

/// Offers each variable of the best labels its label in the proposal.
void fuse_with_best(Search& search, const std::vector<int>& proposal);

}  // namespace mrfc
