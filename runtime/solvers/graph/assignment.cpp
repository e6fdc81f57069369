#include "runtime/solvers/graph/assignment.h"

#include <queue>

namespace mrfc {
namespace {

class Assigner {
 public:
  Assigner(const FactorGraph& graph, std::span<const double> costs)
      : graph_(&graph),
        costs_(costs),
        result_{std::vector<int>(graph.variable_count()), std::vector<double>(graph.claim_count)},
        holders_(graph.claim_count, none),
        steps_(graph.claim_count) {}

  Assignment run() && {
    parallel_each(graph_->variable_count(), [&](int variable) {
      const std::span own = costs_.subspan(graph_->unary_start[variable], graph_->label_count(variable));
      result_.labels[variable] = static_cast<int>(std::ranges::min_element(own) - own.begin());
    });
    for (int variable = 0; variable < graph_->variable_count() && graph_->claim_count > 0; ++variable)
      result_.is_feasible &= insert(variable);
    return std::move(result_);
  }

 private:
  /// A variable takes a label, at the end of a chain of displacements that costs `distance`.
  struct Step {
    double distance = INFINITY;
    int variable = none;
    int label = none;
  };

  double priced(int variable, int label) const {
    return costs_[graph_->unary_start[variable] + label] + graph_->price(result_.prices, variable, label);
  }

  /// Dijkstra's search over the taken seats, until a label that displaces no one is nearer than all that are left.
  bool insert(int newcomer) {
    std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> queue;
    std::vector<int> reached;
    Step end;
    const auto scan = [&](int variable, double base, double least) {
      for (int label = 0; label < graph_->label_count(variable); ++label) {
        // Rounding must not lead back to a seat that is settled.
        const Step step{std::max(base + priced(variable, label), least), variable, label};
        if (!(step.distance < end.distance)) continue;
        const int seat = graph_->claim(variable, label);
        if (seat == none || holders_[seat] == none) {
          end = step;
        } else if (step.distance < steps_[seat].distance) {
          if (steps_[seat].variable == none) reached.push_back(seat);
          steps_[seat] = step;
          queue.emplace(step.distance, seat);
        }
      }
    };
    scan(newcomer, 0, -INFINITY);
    while (!queue.empty() && queue.top().first < end.distance) {
      const auto [distance, seat] = queue.top();
      queue.pop();
      if (distance == steps_[seat].distance)
        scan(holders_[seat], distance - priced(holders_[seat], result_.labels[holders_[seat]]), distance);
    }
    for (Step step = end; step.variable != none;) {
      const int left = graph_->claim(step.variable, result_.labels[step.variable]);
      result_.labels[step.variable] = step.label;
      if (const int seat = graph_->claim(step.variable, step.label); seat != none) holders_[seat] = step.variable;
      step = step.variable == newcomer ? Step() : steps_[left];
    }
    for (const int seat : reached) {
      if (end.variable != none) result_.prices[seat] += std::max(end.distance - steps_[seat].distance, 0.0);
      steps_[seat] = {};
    }
    return end.variable != none;
  }

  const FactorGraph* graph_;
  std::span<const double> costs_;
  Assignment result_;
  std::vector<int> holders_;  ///< by seat
  std::vector<Step> steps_;   ///< by seat: the nearest way to take it
};

}  // namespace

Assignment solve_assignment(const FactorGraph& graph, std::span<const double> costs) {
  return Assigner(graph, costs).run();
}

void center_prices(const FactorGraph& graph, std::span<const double> costs, Assignment& assignment) {
  constexpr double part = 0.25;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const auto priced = [&](int label) {
      return costs[graph.unary_start[variable] + label] + graph.price(assignment.prices, variable, label);
    };
    const int own = assignment.labels[variable];
    if (graph.claim(variable, own) == none) continue;
    double second = INFINITY;
    for (int label = 0; label < graph.label_count(variable); ++label)
      second = label == own ? second : std::min(second, priced(label));
    if (const double lead = second - priced(own); lead > 0 && graph.is_feasible(lead))
      assignment.prices[graph.claim(variable, own)] += part * lead;
  }
}

}  // namespace mrfc
