#include "runtime/solvers/graph/message_passing.h"

#include <algorithm>

#include "runtime/solvers/graph/branches.h"
#include "runtime/solvers/graph/factor_messages.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// Passes messages among the variables that lie on or between cycles, in the order of their numbers.
///
/// Costs are clipped at a ceiling that no optimal labeling reaches. That leaves the optimum as it is and the bound
/// valid, and keeps infinite and huge costs from swamping the others in subtractions.
class MessagePasser {
 public:
  MessagePasser(Search& search, Messages kind)
      : graph_(&search.graph()),
        adjacency_(&search.adjacency()),
        monitor_(&search.monitor()),
        kind_(kind),
        branches_(*graph_, *adjacency_),
        factors_(*graph_),
        labels_(search.start()) {
    for (int variable = 0; variable < graph_->variable_count(); ++variable) {
      if (!branches_.contains(variable)) core_.push_back(variable);
    }
    std::int64_t size = 0;
    for (const Edge& edge : graph_->edges) {
      message_start_.push_back(size);
      if (branches_.contains(edge.first) || branches_.contains(edge.second)) continue;
      size += std::max(graph_->label_count(edge.first), graph_->label_count(edge.second));
    }
    const std::int64_t bytes =
        graph_->bytes() + factors_.bytes() + (size + std::ssize(graph_->unary)) * std::int64_t{sizeof(double)};
    require_memory(static_cast<double>(bytes), "the messages");
    monitor_->log_memory(bytes);
    messages_.resize(size);
    restart(graph_->penalty);
  }

  bool is_forest() const { return core_.empty(); }
  const std::vector<int>& labels() const { return labels_; }

  /// Updates every message in one direction, and decodes a labeling on the way.
  Bound pass(bool forward) {
    long double bound = 0;
    magnitude_ = 0;
    std::size_t turn = 0;
    constexpr std::size_t turns_between_polls = 256;
    for (; turn < core_.size() && ((turn + 1) % turns_between_polls != 0 || !monitor_->out_of_time()); ++turn) {
      bound += update(core_[forward ? turn : core_.size() - 1 - turn], forward);
    }
    branches_.decode(labels_);
    if (turn < core_.size() || (kind_ == Messages::plain && !is_forest())) return {};
    const double value = static_cast<double>(bound) + branches_.least_cost();
    return {value, 0x1p-50 * magnitude_ + (value < INFINITY ? summation_error * std::abs(value) : 0)};
  }

  /// Tells of a labeling of this cost, and starts afresh if that shows the ceiling to be far too high.
  void lower_ceiling(double cost) {
    const double enough = 2 * (cost - branches_.least_cost());
    if (enough > 0 && greatest_belief_ > 1e3 * enough) restart(enough);
  }

 private:
  void restart(double ceiling) {
    ceiling_ = ceiling;
    greatest_belief_ = 0;
    std::ranges::fill(messages_, 0);
    factors_.reset(ceiling);
  }

  /// Returns the variable's share of the bound.
  double update(int variable, bool forward) {
    incoming_.clear();
    outgoing_.clear();
    for (const int edge : adjacency_->edges[variable]) {
      const int other = graph_->edges[edge].other(variable);
      if (!branches_.contains(other)) ((other < variable) == forward ? incoming_ : outgoing_).push_back(edge);
    }
    const double* unary = &branches_.unary()[graph_->unary_start[variable]];
    belief_.resize(graph_->label_count(variable));
    std::transform(unary, unary + belief_.size(), belief_.begin(),
                   [&](double cost) { return std::min(cost, ceiling_); });

    const std::span ports = factors_.ports_of(variable);
    std::size_t received = incoming_.size();
    std::size_t sent = outgoing_.size();
    double bound = 0;
    for (auto port = ports.begin(); port != ports.end(); ++port) {
      const FactorMessages::Port& own = factors_.port(*port);
      const double left = factors_.collect(*port, belief_);
      const bool is_last_port = port + 1 == ports.end() || factors_.port(port[1]).factor != own.factor;
      if (!has_later(own, forward) && is_last_port) bound += left;
      magnitude_ += 4 * std::abs(left);
      received += has_later(own, !forward);
      sent += has_later(own, forward);
    }
    for (const int edge : outgoing_) add_message(edge);
    choose_label(variable, forward);
    for (const int edge : incoming_) add_message(edge);

    const auto [least, greatest] = std::ranges::minmax(belief_);
    for (double& entry : belief_) entry -= least;
    greatest_belief_ = std::max(greatest_belief_, greatest);
    magnitude_ += greatest * static_cast<double>(2 + received + sent);
    const double share =
        kind_ == Messages::plain ? 1 : 1.0 / static_cast<double>(std::max<std::size_t>({received, sent, 1}));
    for (const int port : ports) {
      if (kind_ == Messages::plain || has_later(factors_.port(port), forward)) factors_.lend(port, share, belief_);
    }
    for (const int edge : outgoing_) bound += send(variable, edge, share);
    return bound + least;
  }

  static bool has_later(const FactorMessages::Port& port, bool forward) {
    return forward ? port.has_higher : port.has_lower;
  }

  void add_message(int edge) {
    const double* message = &messages_[message_start_[edge]];
    for (std::size_t label = 0; label < belief_.size(); ++label) belief_[label] += message[label];
  }

  /// Returns what it takes out of the new message.
  double send(int variable, int index, double share) {
    const Edge& edge = graph_->edges[index];
    double* stored = &messages_[message_start_[index]];
    for (std::size_t label = 0; label < belief_.size(); ++label)
      scratch_[label] = share * belief_[label] - stored[label];
    graph_->tables[edge.table].pass_message(edge.weight, ceiling_, variable == edge.first, scratch_.data(), stored);
    const std::span message(stored, graph_->label_count(edge.other(variable)));
    return take_least(message);
  }

  /// The best label given the labels chosen so far in this pass, and the messages from the other neighbors.
  void choose_label(int variable, bool forward) {
    scratch_ = belief_;
    for (const int index : incoming_) {
      const Edge& edge = graph_->edges[index];
      graph_->add_costs(edge, variable, labels_[edge.other(variable)], scratch_);
    }
    for (const int port : factors_.ports_of(variable)) {
      if (!has_later(factors_.port(port), !forward) || !factors_.is_small(port)) continue;
      factors_.add_regret(
          port, labels_, [&](int other) { return forward ? other < variable : other > variable; }, scratch_);
    }
    labels_[variable] = static_cast<int>(std::ranges::min_element(scratch_) - scratch_.begin());
  }

  const FactorGraph* graph_;
  const Adjacency* adjacency_;
  Monitor* monitor_;
  Messages kind_;
  Branches branches_;
  FactorMessages factors_;
  std::vector<int> core_;
  std::vector<std::int64_t> message_start_;
  std::vector<double> messages_;  ///< one for each edge: the last that was sent along it
  std::vector<int> labels_;
  double ceiling_ = 0;
  double greatest_belief_ = 0;
  double magnitude_ = 0;  ///< of the numbers that the last pass rounded
  std::vector<int> incoming_;
  std::vector<int> outgoing_;
  std::vector<double> belief_;
  std::vector<double> scratch_;
};

}  // namespace

void pass_messages(Search& search, Messages kind) {
  MessagePasser passer(search, kind);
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
  };
  StallDetector stall(monitor);
  do {
    pass(true);
    if (!monitor.done() && !passer.is_forest()) pass(false);
    monitor.end_iteration();
  } while (!monitor.done() && !passer.is_forest() &&
           !stall.stalled(graph.is_feasible(least_cost) ? least_cost : INFINITY, greatest_bound));
}

}  // namespace mrfc
