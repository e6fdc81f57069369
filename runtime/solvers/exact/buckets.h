// Bucket elimination (Dechter, 1999) in either semiring, and its bounded form, mini-buckets.
#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "runtime/solvers/exact/elimination_order.h"

namespace mrfc {

/// Each table lies in the bucket of its variable that goes first. Eliminating a variable sums its bucket into a
/// message, which goes to a later bucket. Seats are not taken into account.
template <class Semiring>
class Buckets {
 public:
  struct Message {
    Table table;
    int sender;
    int receiver;  ///< none where the scope is empty
  };

  /// `network` and `order` must outlive it. `poll` may throw to end it. For MinSum, a bucket of over `most_entries` may
  /// be split, which turns messages into lower bounds.
  Buckets(const CostNetwork& network, const EliminationOrder& order, const std::function<void()>& poll,
          double most_entries = INFINITY);

  /// The least cost, or -log of the sum of all weights.
  double total() const { return total_; }
  bool is_split(int variable) const { return is_split_[variable]; }
  bool is_exact() const { return std::ranges::count(is_split_, true) == 0; }
  /// The network's own tables, and then the messages.
  std::span<const Table* const> bucket(int variable) const { return buckets_[variable]; }
  std::span<const Table* const> own_tables(int variable) const { return bucket(variable).first(own_counts_[variable]); }
  const std::deque<Message>& messages() const { return messages_; }
  /// The entries that it went through.
  double work() const { return work_; }

  /// What each label of a variable costs, with the earlier ones eliminated and the later ones at `labels`.
  void conditional(int variable, std::span<const int> labels, std::vector<double>& costs) const;
  /// Gives each variable its cheapest label, from the last to the first.
  std::vector<int> decode() const;

 private:
  void send(int variable, std::span<const Table* const> tables);
  void send_in_parts(int variable, double most_entries);

  const CostNetwork* network_;
  const EliminationOrder* order_;
  std::vector<std::vector<const Table*>> buckets_;
  std::vector<std::size_t> own_counts_;
  std::deque<Message> messages_;
  std::vector<bool> is_split_;
  double total_;
  double work_ = 0;
};

}  // namespace mrfc
