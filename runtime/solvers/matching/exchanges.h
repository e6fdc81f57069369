// Local search for matchings: a variable takes a new label, and whoever held that one moves on or swaps with it.
#pragma once

#include <vector>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

/// A labeling that takes no seat twice, with what every other label would cost kept up to date. Those costs only guide:
/// they leave out usage costs, cap huge ones, and rest on a sample for how NULL behaves.
class Exchanges {
 public:
  Exchanges(Search& search, std::vector<int> labels);

  void move_to(Search& branch) { search_ = &branch; }

  const std::vector<int>& labels() const { return labels_; }
  /// Whether the labels cost less than they did when `total` was read.
  bool is_below(double total) const { return total_ < total - 1e-13 * cap_; }
  double total() const { return total_; }
  double work() const { return work_; }

  void load(const std::vector<int>& labels);
  /// Makes moves until none gains.
  void descend();
  /// Forces a few neighboring variables to other labels and descends. It goes back if that loses more than about `heat`
  /// times what a kick usually does.
  void kick(double heat);

 private:
  /// `variable` takes `label`. If that was `holder`'s, it takes `refuge`.
  struct Move {
    double change = INFINITY;
    int variable = none;
    int label = none;
    int holder = none;
    int refuge = none;
  };

  void probe();
  std::span<double> costs_of(int variable) {
    return {&costs_[graph_->unary_start[variable]], graph_->unary_of(variable).size()};
  }
  bool is_silent(int variable) const { return is_null_flat_ && labels_[variable] == 0 && graph_->has_null[variable]; }
  int holder_of(int variable, int label) const;
  void add_capped(int variable, std::span<const double> row, double sign);
  void tell_edges(int variable, double sign);
  void tell_factor(const Factor& factor, int variable, double sign);
  void set(int variable, int label);
  void make(const Move& move);
  int refuge_of(int variable);
  void mark_edges(int variable, bool is_on);
  Move weigh(int variable, int label);
  void improve(int variable);
  void settle();

  Search* search_;
  const FactorGraph* graph_;
  std::vector<int> labels_;
  Vector costs_;      ///< laid out as the unary ones
  double total_ = 0;  ///< up to a constant
  double cap_ = 0;
  bool is_null_flat_ = true;  ///< a clique with a NULL member costs the same whatever the others take
  std::vector<int> holders_;  ///< by seat
  std::vector<int> refuges_;  ///< by variable: its best other label that is free, or none if that is not known
  std::vector<int> edge_to_;  ///< by variable: from the one that is being weighed
  std::vector<char> is_stale_;
  std::vector<char> is_frozen_;
  std::vector<double> row_;
  double usual_loss_ = 0;
  double work_ = 0;
};

}  // namespace mrfc
