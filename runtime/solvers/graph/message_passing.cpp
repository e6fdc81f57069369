#include "runtime/solvers/graph/message_passing.h"

#include <algorithm>
#include <cstdint>
#include <vector>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/graph/branches.h"
#include "runtime/solvers/graph/factor_messages.h"
#include "runtime/solvers/graph/min_sum.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"
#include "runtime/support/vectorized.h"

namespace mrfc {
namespace {

/// Passes messages among the variables that lie on or between cycles.
///
/// Costs are clipped at a ceiling that no optimal labeling reaches. That leaves the optimum as it is and the bound
/// valid, and keeps infinite and huge costs from swamping the others in subtractions.
class MessagePasser {
 public:
  MessagePasser(Search& search, Messages kind, bool keeps_beliefs)
      : graph_(&search.graph()),
        monitor_(&search.monitor()),
        kind_(kind),
        branches_(*graph_, search.adjacency(), search.components()),
        order_(*graph_, search.adjacency(), &branches_),
        factors_(*graph_, order_),
        labels_(search.start()),
        most_labels_(graph_->most_labels) {
    const std::int64_t entries = list_arcs();
    require_memory(sizeof(double) * static_cast<double>(entries), "the messages");
    messages_.resize_for_overwrite(entries);
    monitor_->log_memory(
        graph_->bytes() + factors_.bytes() +
        static_cast<std::int64_t>(sizeof(double) * (entries + graph_->unary.size()) + 2 * arcs_[0].bytes()));
    const auto has_most = [&](int turn) { return graph_->label_count(order_.variables[turn]) == most_labels_; };
    is_regular_ = !has_unique() && graph_->pair_cliques.empty() && parallel_all(order_.size(), has_most);
    constexpr double dear_entries = 400;
    are_edges_dear_ = !graph_->pair_cliques.empty() &&
                      graph_->pair_entries() > dear_entries * static_cast<double>(graph_->edges.size());
    if (keeps_beliefs || has_unique()) beliefs_ = branches_.unary();
    if (has_unique()) retained_.resize(beliefs_.size());
    prices_.resize(graph_->claim_count);
    restart(graph_->penalty);
  }

  bool is_forest() const { return order_.size() == 0; }
  bool has_unique() const { return !graph_->claims.empty(); }
  const std::vector<int>& labels() const { return labels_; }
  const Vector& beliefs() const { return beliefs_; }
  /// With `unique`: the labels that the last pass's linear assignment gave.
  const std::vector<int>& assigned() const { return assigned_; }

  /// Updates every message in one direction, and decodes a labeling on the way.
  Bound pass(bool forward) {
    is_taken_.assign(graph_->claim_count, false);
    std::vector<Tally> tallies(order_.part_count());
    const int seams = order_.part_count() - 1;
    if (!forward) tallies[seams] = pass_part(seams, forward);
    parallel_chunks(seams, 1, [&](int part, int) { tallies[part] = pass_part(part, forward); });
    if (forward) tallies[seams] = pass_part(seams, forward);
    long double bound = 0;
    magnitude_ = 0;
    for (const Tally& tally : tallies) {
      bound += tally.bound;
      magnitude_ += tally.magnitude;
      greatest_belief_ = std::max(greatest_belief_, tally.greatest_belief);
    }
    branches_.decode(labels_);
    if (has_unique()) bound += update_prices();
    if (std::ranges::any_of(tallies, &Tally::is_cut_short) || (kind_ == Messages::plain && !is_forest())) return {};
    const double value = static_cast<double>(bound) + branches_.least_cost();
    return {value, 0x1p-50 * magnitude_ + (value < INFINITY ? summation_error * std::abs(value) : 0)};
  }

  /// Tells of a labeling of this cost, and starts afresh if that shows the ceiling to be far too high.
  void lower_ceiling(double cost) {
    const double enough = 2 * (cost - branches_.least_cost());
    if (enough > 0 && greatest_belief_ > 1e3 * enough) restart(enough);
  }

 private:
  /// An edge as one of its ends sees it.
  struct Arc {
    int other;
    int edge;
    std::int64_t message;
  };

  struct Tally {
    long double bound = 0;
    double magnitude = 0;  ///< of the numbers that were rounded
    double greatest_belief = 0;
    bool is_cut_short = false;
  };

  /// Messages lie in the order of their earlier ends. Returns the size of them all.
  std::int64_t list_arcs() {
    if (is_forest()) return 0;
    require_memory(3.0 * sizeof(Arc) * static_cast<double>(graph_->edges.size()), "the messages");
    for (const bool to_later : {false, true}) {
      arcs_[to_later] = Lists<Arc>(order_.size(), graph_->edges.size(), [&](int index, auto visit) {
        const Edge& edge = graph_->edges[index];
        const int first = order_.turns[edge.first];
        const int second = order_.turns[edge.second];
        if (first == none || second == none) return;
        (first < second) == to_later ? visit(first, Arc{edge.second, index}) : visit(second, Arc{edge.first, index});
      });
    }
    const auto starts = starts_of<std::int64_t>(order_.size(), [&](int turn) {
      std::int64_t entries = 0;
      for (Arc& arc : arcs_[1].edit(turn)) {
        arc.message = entries;
        entries += std::max(graph_->label_count(order_.variables[turn]), graph_->label_count(arc.other));
      }
      return entries;
    });
    Paged<std::int64_t> by_edge;
    by_edge.resize_for_overwrite(graph_->edges.size());
    parallel_each(order_.size(), [&](int turn) {
      for (Arc& arc : arcs_[1].edit(turn)) by_edge[arc.edge] = arc.message += starts[turn];
    });
    parallel_each(order_.size(), [&](int turn) {
      for (Arc& arc : arcs_[0].edit(turn)) arc.message = by_edge[arc.edge];
    });
    return starts.back();
  }

  std::span<const Arc> arcs_at(int turn, bool to_later) const { return arcs_[to_later][turn]; }

  void restart(double ceiling) {
    ceiling_ = ceiling;
    greatest_belief_ = 0;
    messages_.assign(messages_.size(), 0);
    std::ranges::fill(prices_, 0);
    factors_.reset(ceiling);
  }

  /// Finds the prices that make the most of what the variables have retained. Returns their share of the bound.
  double update_prices() {
    Assignment assignment = solve_assignment(*graph_, retained_);
    center_prices(*graph_, retained_, assignment);
    long double share = 0;
    for (const int variable : order_.variables) {
      double least = INFINITY;
      for (int label = 0; label < graph_->label_count(variable); ++label) {
        least = std::min(least, retained_[graph_->unary_start[variable] + label] +
                                    graph_->price(assignment.prices, variable, label));
      }
      share += least;
      magnitude_ += 4 * std::abs(least);
    }
    for (int seat = 0; seat < graph_->claim_count; ++seat) {
      share -= assignment.prices[seat];
      magnitude_ += 4 * (prices_[seat] + assignment.prices[seat]);
    }
    prices_ = std::move(assignment.prices);
    assigned_ = std::move(assignment.labels);
    branches_.decode(assigned_);
    return static_cast<double>(share);
  }

  Tally pass_part(int part, bool forward) {
    switch (is_regular_ ? most_labels_ : 0) {
      case 2: return vectorized([&] { return sweep<2>(part, forward); });
      case 3: return vectorized([&] { return sweep<3>(part, forward); });
      case 4: return vectorized([&] { return sweep<4>(part, forward); });
      default: return vectorized([&] { return sweep<0>(part, forward); });
    }
  }

  /// `Count` is the number of labels that every variable has, or 0.
  template <int Count>
  [[gnu::always_inline]] Tally sweep(int part, bool forward) {
    const int begin = order_.part_start[part];
    const int size = order_.part_start[part + 1] - begin;
    const int turns_between_polls = graph_->pair_cliques.empty() ? 256 : 1;
    std::vector<double> scratch(Count > 0 ? 0 : 2 * most_labels_);
    double in_registers[2 * Count + 1];
    double* belief = Count > 0 ? in_registers : scratch.data();
    Tally tally;
    for (int done = 0; done < size && !tally.is_cut_short;) {
      for (const int end = std::min(size, done + turns_between_polls); done < end; ++done) {
        update<Count>(begin + (forward ? done : size - 1 - done), forward, belief,
                      belief + (Count > 0 ? Count : most_labels_), tally);
      }
      tally.is_cut_short = done < size && monitor_->out_of_time();
    }
    return tally;
  }

  template <int Count>
  [[gnu::always_inline]] void update(int turn, bool forward, double* belief, double* scratch, Tally& tally) {
    using namespace min_sum;
    const int variable = order_.variables[turn];
    const int count = Count > 0 ? Count : graph_->label_count(variable);
    const bool is_priced = Count == 0 && has_unique();
    const std::span incoming = arcs_at(turn, !forward);
    const std::span outgoing = arcs_at(turn, forward);
    const std::int64_t start = graph_->unary_start[variable];
    if (order_.is_scattered) prefetch(turn + (forward ? 2 : -2), forward);
    assign<Count>(belief, count, [unary = &branches_.unary()[start], ceiling = ceiling_]<class V>(int label, V zero) {
      return kernel::lane_min(at<V>(unary, label), zero + ceiling);
    });
    for (int label = 0; label < count && is_priced; ++label) belief[label] += graph_->price(prices_, variable, label);

    const std::span ports = factors_.ports_at(turn);
    std::size_t received = incoming.size();
    std::size_t sent = outgoing.size();
    double bound = 0;
    for (auto port = ports.begin(); port != ports.end(); ++port) {
      const double left = factors_.collect(*port, belief);
      const bool is_last_port = port + 1 == ports.end() || port[1].factor != port->factor;
      if (!has_next(*port, forward) && is_last_port) bound += left;
      tally.magnitude += 4 * std::abs(left);
      received += has_next(*port, !forward);
      sent += has_next(*port, forward);
    }
    for (const Arc& arc : outgoing) add<Count>(belief, count, &messages_[arc.message]);
    assign<Count>(scratch, count, [=]<class V>(int label, V) { return at<V>(belief, label); });
    choose_label<Count>(turn, forward, scratch);
    for (const Arc& arc : incoming) add<Count>(belief, count, &messages_[arc.message]);

    const double lowest = least_of<Count>(belief, count);
    const double highest = -least<Count>(count, [=]<class V>(int label, V) { return -at<V>(belief, label); });
    assign<Count>(belief, count, [=]<class V>(int label, V) { return at<V>(belief, label) - lowest; });
    tally.greatest_belief = std::max(tally.greatest_belief, highest);
    tally.magnitude += highest * static_cast<double>(2 + received + sent);
    if (!beliefs_.empty()) std::copy_n(belief, count, &beliefs_[start]);
    // With `unique`, a part of each belief stays behind for the assignment.
    const double spread = is_priced ? 0.7 : 1;
    const double share =
        kind_ == Messages::plain ? 1 : spread / static_cast<double>(std::max<std::size_t>({received, sent, 1}));
    const double left = kind_ == Messages::plain ? 1 : 1 - share * static_cast<double>(sent);
    for (int label = 0; label < count && is_priced; ++label)
      retained_[start + label] = left * belief[label] - graph_->price(prices_, variable, label);
    for (const FactorMessages::Port port : ports) {
      if (kind_ == Messages::plain || has_next(port, forward)) factors_.lend(port, share, belief);
    }
    const auto send_along = [&](const Arc& arc, double* costs) __attribute__((always_inline)) {
      assign<Count>(costs, count, [=, stored = &messages_[arc.message]]<class V>(int label, V) {
        return share * at<V>(belief, label) - at<V>(stored, label);
      });
      return send<Count>(variable, arc, costs);
    };
    if constexpr (Count == 0) {
      if (are_edges_dear_) {
        const auto send_apart = [&](std::size_t k) {
          return send_along(outgoing[k], std::vector<double>(count).data());
        };
        tally.bound += bound + lowest + parallel_sum(outgoing.size(), send_apart, 1);
        return;
      }
    }
    for (const Arc& arc : outgoing) bound += send_along(arc, scratch);
    tally.bound += bound + lowest;
  }

  void prefetch(int turn, bool forward) const {
    if (turn < 0 || turn >= order_.size()) return;
    const int variable = order_.variables[turn];
    if (const int further = turn + (forward ? 2 : -2); further >= 0 && further < order_.size())
      __builtin_prefetch(&graph_->unary_start[order_.variables[further]]);
    const double* unary = &branches_.unary()[graph_->unary_start[variable]];
    __builtin_prefetch(unary);
    const int last = graph_->label_count(variable) - 1;
    __builtin_prefetch(unary + last);
    for (const bool to_later : {false, true}) {
      for (const Arc& arc : arcs_at(turn, to_later)) {
        __builtin_prefetch(&graph_->edges[arc.edge]);
        __builtin_prefetch(&messages_[arc.message]);
        __builtin_prefetch(&messages_[arc.message] + last);
        if (!is_regular_) __builtin_prefetch(&graph_->unary_start[arc.other]);
      }
    }
  }

  static bool has_next(FactorMessages::Port port, bool forward) { return forward ? port.has_later : port.has_earlier; }

  /// Returns what it takes out of the new message.
  template <int Count>
  [[gnu::always_inline]] double send(int variable, const Arc& arc, const double* costs) {
    using namespace min_sum;
    const Edge& edge = graph_->edges[arc.edge];
    double* stored = &messages_[arc.message];
    double in_registers[Count + 1];
    double* message = Count > 0 ? in_registers : stored;
    if (Count == 0 && edge.table == none) {
      graph_->pass_message(edge, variable, ceiling_, costs, message);
    } else {
      pass_message<Count>(graph_->tables[edge.table], edge.weight, ceiling_, variable == edge.first, costs, message);
    }
    const int count = Count > 0 ? Count : is_regular_ ? most_labels_ : graph_->label_count(arc.other);
    const double lowest = least_of<Count>(message, count);
    assign<Count>(stored, count, [=]<class V>(int label, V) { return at<V>(message, label) - lowest; });
    return lowest;
  }

  /// The best label given the labels chosen so far in this pass. `scores` has the messages from the other neighbors.
  template <int Count>
  [[gnu::always_inline]] void choose_label(int turn, bool forward, double* scores) {
    const int variable = order_.variables[turn];
    const int count = Count > 0 ? Count : graph_->label_count(variable);
    for (const Arc& arc : arcs_at(turn, !forward)) {
      const Edge& edge = graph_->edges[arc.edge];
      if (Count == 0 && edge.table == none) {
        graph_->add_costs(edge, variable, labels_[arc.other], std::span(scores, count));
      } else {
        min_sum::add_line<Count>(graph_->tables[edge.table], edge.weight, graph_->penalty, variable == edge.second,
                                 labels_[arc.other], scores);
      }
    }
    for (const FactorMessages::Port port : factors_.ports_at(turn)) {
      if (has_next(port, !forward)) factors_.add_regret(port, {labels_.data(), turn, forward}, scores);
    }
    for (int label = 0; Count == 0 && label < count && has_unique(); ++label) {
      const int seat = graph_->claim(variable, label);
      if (seat != none && is_taken_[seat]) scores[label] = INFINITY;
    }
    const double lowest = min_sum::least_of<Count>(scores, count);
    int best = 0;
    for (int label = count - 1; label >= 0; --label) best = scores[label] == lowest ? label : best;
    // Other threads may be reading the same cache line.
    if (labels_[variable] != best) labels_[variable] = best;
    if (const int seat = graph_->claim(variable, best); seat != none) is_taken_[seat] = true;
  }

  const FactorGraph* graph_;
  Monitor* monitor_;
  Messages kind_;
  Branches branches_;
  VisitOrder order_;
  FactorMessages factors_;
  Lists<Arc> arcs_[2];  ///< by turn: to earlier turns, and to later ones
  Vector messages_;     ///< one for each edge: the last that was sent along it
  std::vector<int> labels_;
  int most_labels_;
  bool is_regular_;      ///< every variable has that many, all edges have tables, and nothing is unique
  bool are_edges_dear_;  ///< so that threads gain by sharing those of one variable
  Vector beliefs_;       ///< laid out as the unary costs; empty if nothing reads them
  // For `unique`.
  std::vector<double> prices_;    ///< by seat: what a label that takes it pays
  std::vector<double> retained_;  ///< of each belief, what was not sent on, less the prices
  std::vector<int> assigned_;
  std::vector<bool> is_taken_;  ///< by seat, in this pass
  double ceiling_ = 0;
  double greatest_belief_ = 0;
  double magnitude_ = 0;  ///< of the numbers that the last pass rounded
};

}  // namespace

void pass_messages(Search& search, Messages kind, const BeliefListener& listener) {
  MessagePasser passer(search, kind, listener != nullptr);
  Monitor& monitor = search.monitor();
  const FactorGraph& graph = search.graph();
  Constant usage;
  usage += graph.least_usage_cost();
  double least_cost = INFINITY;
  double greatest_bound = -INFINITY;
  const auto pass = [&](bool forward) {
    passer.lower_ceiling(search.best_cost() - usage.value());
    const Bound bound = passer.pass(forward) + usage.as_bound();
    greatest_bound = std::max(greatest_bound, bound.value);
    if (graph.cliques.empty()) search.raise_bound(bound);
    least_cost = std::min(least_cost, search.submit(passer.labels()));
    if (passer.has_unique()) least_cost = std::min(least_cost, search.submit(passer.assigned()));
  };
  StallDetector stall(monitor);
  do {
    pass(true);
    if (!monitor.done() && !passer.is_forest()) pass(false);
    monitor.end_iteration();
  } while (!monitor.done() && !passer.is_forest() && (!listener || listener(passer.beliefs())) &&
           !stall.stalled(graph.is_feasible(least_cost) ? least_cost : INFINITY, greatest_bound) &&
           (listener || !stall.is_still()));
}

}  // namespace mrfc
