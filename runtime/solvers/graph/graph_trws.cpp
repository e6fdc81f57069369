#include "runtime/solvers/graph/graph_trws.h"

#include <algorithm>

#include "runtime/solvers/graph/branches.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// Passes messages among the variables that lie on or between cycles, in the order of their numbers.
///
/// Costs are clipped at a ceiling that no optimal labeling reaches. That leaves the optimum as it is and the bound
/// valid, and keeps infinite and huge costs from swamping the others in subtractions.
class GraphTrws {
 public:
  explicit GraphTrws(const FactorGraph& graph)
      : graph_(&graph), adjacency_(graph), branches_(graph, adjacency_), labels_(graph.variable_count()) {
    for (int variable = 0; variable < graph.variable_count(); ++variable) {
      if (branches_.contains(variable)) continue;
      core_.push_back(variable);
      double greatest = 0;
      for (const double cost : unary_of(variable)) greatest = cost < INFINITY ? std::max(greatest, cost) : greatest;
      finite_range_ += greatest;
    }
    std::int64_t size = 0;
    for (const Edge& edge : graph.edges) {
      message_start_.push_back(size);
      if (branches_.contains(edge.first) || branches_.contains(edge.second)) continue;
      size += std::max(graph.label_count(edge.first), graph.label_count(edge.second));
      finite_range_ += edge.weight * graph.tables[edge.table].greatest_finite();
    }
    bytes_ = graph.bytes() + (size + std::ssize(graph.unary)) * std::int64_t{sizeof(double)};
    require_memory(static_cast<double>(bytes_), "the messages of TRW-S");
    messages_.resize(size);
    ceiling_ = finite_range_ > 0 ? 2 * finite_range_ : 1;
  }

  bool is_forest() const { return core_.empty(); }
  std::int64_t bytes() const { return bytes_; }
  const std::vector<int>& labels() const { return labels_; }

  struct Bound {
    double value;
    double rounding;
  };

  /// Updates every message in one direction, and decodes a labeling on the way. The bound leaves out the constant.
  Bound pass(bool forward) {
    long double bound = 0;
    magnitude_ = 0;
    for (std::size_t turn = 0; turn < core_.size(); ++turn)
      bound += update(core_[forward ? turn : core_.size() - 1 - turn], forward);
    branches_.decode(labels_);
    const double rounding = 0x1p-50 * magnitude_ + summation_error * std::abs(static_cast<double>(bound));
    if (bound - rounding > finite_range_ * (1 + 1e-6) || branches_.least_cost() == INFINITY) return {INFINITY, 0};
    return {static_cast<double>(bound) + branches_.least_cost(), rounding + summation_error * branches_.least_cost()};
  }

  /// Tells of a labeling of this cost, and starts afresh if that shows the ceiling to be far too high.
  void lower_ceiling(double cost) {
    const double enough = 2 * (cost - branches_.least_cost());
    if (!(enough > 0 && greatest_belief_ > 1e3 * enough)) return;
    ceiling_ = enough;
    greatest_belief_ = 0;
    std::ranges::fill(messages_, 0);
  }

 private:
  std::span<const double> unary_of(int variable) const {
    return {&branches_.unary()[graph_->unary_start[variable]], graph_->unary_of(variable).size()};
  }

  /// Returns the variable's share of the bound.
  double update(int variable, bool forward) {
    incoming_.clear();
    outgoing_.clear();
    for (const int edge : adjacency_[variable]) {
      const int other = graph_->edges[edge].other(variable);
      if (!branches_.contains(other)) ((other < variable) == forward ? incoming_ : outgoing_).push_back(edge);
    }
    const int count = graph_->label_count(variable);
    belief_.resize(count);
    std::ranges::transform(unary_of(variable), belief_.begin(), [&](double cost) { return std::min(cost, ceiling_); });
    for (const int edge : outgoing_) add_message(edge);
    choose_label(variable);
    for (const int edge : incoming_) add_message(edge);

    const auto [least, greatest] = std::ranges::minmax(belief_);
    greatest_belief_ = std::max(greatest_belief_, greatest);
    magnitude_ += greatest * static_cast<double>(2 + incoming_.size() + outgoing_.size());
    const double share = 1.0 / static_cast<double>(std::max(incoming_.size(), outgoing_.size()));
    double bound = least * (1 - share * static_cast<double>(outgoing_.size()));
    scratch_.resize(count);
    for (const int index : outgoing_) {
      const Edge& edge = graph_->edges[index];
      const std::span message(&messages_[message_start_[index]], graph_->label_count(edge.other(variable)));
      for (int label = 0; label < count; ++label) scratch_[label] = share * belief_[label] - message.data()[label];
      graph_->tables[edge.table].pass_message(edge.weight, ceiling_, variable == edge.first, scratch_.data(),
                                              message.data());
      const double removed = std::ranges::min(message);
      for (double& entry : message) entry -= removed;
      bound += removed;
    }
    return bound;
  }

  void add_message(int edge) {
    const double* message = &messages_[message_start_[edge]];
    for (std::size_t label = 0; label < belief_.size(); ++label) belief_[label] += message[label];
  }

  /// The best label given the labels chosen so far in this pass, and the messages from the other neighbors.
  void choose_label(int variable) {
    scratch_ = belief_;
    for (const int index : incoming_) {
      const Edge& edge = graph_->edges[index];
      const int other_label = labels_[edge.other(variable)];
      for (int label = 0; label < std::ssize(scratch_); ++label) {
        scratch_[label] += std::min(graph_->cost(edge, variable, label, other_label), 4 * ceiling_);
      }
    }
    labels_[variable] = static_cast<int>(std::ranges::min_element(scratch_) - scratch_.begin());
  }

  const FactorGraph* graph_;
  Adjacency adjacency_;
  Branches branches_;
  std::vector<int> core_;
  std::vector<std::int64_t> message_start_;
  std::vector<double> messages_;  ///< one for each edge: the last that was sent along it
  std::vector<int> labels_;
  std::int64_t bytes_ = 0;
  double finite_range_ = 0;  ///< no feasible labeling of the core costs more
  double ceiling_ = 0;
  double greatest_belief_ = 0;
  double magnitude_ = 0;  ///< of the numbers that the last pass rounded
  std::vector<int> incoming_;
  std::vector<int> outgoing_;
  std::vector<double> belief_;
  std::vector<double> scratch_;
};

}  // namespace

void run_graph_trws(const FactorGraph& graph, Monitor& monitor) {
  GraphTrws solver(graph);
  monitor.log_memory(solver.bytes());
  const bool has_whole_costs = graph.has_whole_costs();
  const double constant = graph.constant.value();
  std::vector<int> best;
  double least_cost = INFINITY;
  double greatest_bound = -INFINITY;
  const auto pass = [&](bool forward) {
    auto [bound, rounding] = solver.pass(forward);
    if (has_whole_costs && rounding < 0.25) {
      bound = std::ceil(bound - std::exchange(rounding, 0));
    }
    greatest_bound = std::max(greatest_bound, bound);
    monitor.raise_bound(constant + bound, graph.constant.rounding() + rounding);
    const double cost = graph.cost(solver.labels());
    if (cost >= least_cost && !best.empty()) return;
    best = solver.labels();
    solver.lower_ceiling(least_cost = cost);
    constant + cost < INFINITY ? monitor.expect(constant + cost) : void(monitor.offer(graph.to_labeling(best)));
  };
  StallDetector stall(monitor);
  do {
    pass(true);
    if (!monitor.done()) pass(false);
    monitor.end_iteration();
  } while (!monitor.done() && !solver.is_forest() && !stall.stalled(least_cost, greatest_bound));
  monitor.offer(graph.to_labeling(best));
}

}  // namespace mrfc
