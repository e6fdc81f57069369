// Soft arc consistency: every table stays consistent with the labels that are left, and costs move toward the earlier
// variables and from there into a lower bound (Larrosa and Schiex, 2003).
#pragma once

#include <queue>
#include <span>
#include <vector>

#include "runtime/solvers/exact/cost_network.h"

namespace mrfc {

/// What is left of a network under the choices made so far. Every number that changes is in one array, so that a
/// change can be undone. The tables stay as they are, and keep a record of the cost that each label has put in.
class Propagator {
 public:
  /// No cost may be negative.
  Propagator(const CostNetwork& network, double cutoff);

  double cutoff;
  double work = 0;

  const Incidence& tables_by_variable() const { return incidence_; }
  int live_count(int variable) const { return static_cast<int>(state_[1 + variable]); }
  bool is_live(int variable, int label) { return unary(variable)[label] < INFINITY; }
  int cheapest(int variable);
  /// How often its tables have closed a branch, plus their number.
  double failures(int variable) const { return failures_[variable]; }

  std::size_t mark() const { return trail_.size(); }
  void undo(std::size_t mark);
  void take(int variable, int label);
  void refuse(int variable, int label);
  /// Draws the consequences. False if no labeling is left below the cutoff.
  bool propagate();

 private:
  double& bound() { return state_[0]; }
  std::span<double> unary(int variable) {
    return {&state_[unary_starts_[variable]], static_cast<std::size_t>(network_->label_counts[variable])};
  }
  void write(double& place, double value);
  bool strike(int variable, int label);
  int sink_of(const Table& table) const;
  void enqueue(int index);
  void note_loss(int variable, int except = none);
  void normalize(int variable);
  bool strike_dear(int variable);
  void withhold_seat(int variable);
  void gather(int index);
  void revise(int index);

  const CostNetwork* network_;
  Incidence incidence_;
  Incidence owners_;  ///< by seat: the variables that may take it
  /// The bound, each variable's count of live labels, the unary costs, and each table's loans.
  std::vector<double> state_;
  std::vector<std::size_t> unary_starts_;
  std::vector<std::size_t> loan_starts_;
  std::vector<std::pair<double*, double>> trail_;
  std::priority_queue<std::pair<int, int>> queue_;
  std::vector<char> is_queued_;
  std::vector<int> settled_;  ///< variables whose seat is yet to be withheld from the others
  std::vector<double> failures_;
  // Scratch for revise.
  std::vector<std::int64_t> offsets_;
  std::vector<double> costs_;
  std::vector<double> least_;
  std::vector<int> live_;
  std::vector<int> losers_;
};

}  // namespace mrfc
