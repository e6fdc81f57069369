#include "runtime/solvers/graph/search.h"

#include <algorithm>
#include <utility>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/graph/tabulate.h"

namespace mrfc {

Search::Search(const Problem& problem, Monitor& monitor)
    : monitor_(&monitor),
      graph_(tabulate(
          problem, problem.model().is_discrete() ? Labeling() : monitor.best().value(),
          [&] { monitor.abandon_setup_if_late(); }, Keep::contenders)),
      adjacency_(graph_),
      has_whole_costs_(graph_.has_whole_costs()),
      random_(monitor.options().seed.value_or(0)) {
  monitor.log_memory(graph_.bytes());
  // A whole energy is seldom less than the finest cost at each site. The cap keeps the allowance far below that cost.
  constexpr int most_sites = 100000;
  if (const double finest = graph_.is_tabulated() ? graph_.finest_cost() : 0; finest < INFINITY)
    monitor.set_ordinary_energy(finest * std::min(graph_.variable_count(), most_sites));
  Constant least;
  least += graph_.least_usage_cost();
  if (graph_.is_tabulated()) raise_bound(least.as_bound());
}

void Search::catch_up() {
  const std::optional<Labeling>& best = monitor_->best();
  if (!best || !(best_.empty() || improves(monitor_->energy(), graph_.constant.value() + best_cost_))) return;
  submit(graph_.from_labeling(*best));
}

const std::vector<int>& Search::start() {
  if (best_cost_ < INFINITY) return best_;
  const Assignment cheapest = solve_assignment(graph_, graph_.unary);
  if (!cheapest.is_feasible) raise_bound({INFINITY, 0});
  submit(cheapest.labels);
  // Matches that ignore their neighbors may cost far more than none.
  std::vector<int> cautious = cheapest.labels;
  for (int variable = 0; variable < graph_.variable_count(); ++variable)
    cautious[variable] *= !graph_.has_null[variable];
  if (cautious != cheapest.labels) submit(cautious);
  return best_;
}

double Search::submit(const std::vector<int>& labels) {
  const double cost = graph_.cost(labels);
  if (cost >= best_cost_) return cost;
  best_ = labels;
  best_cost_ = cost;
  is_flushed_ = false;
  const double energy = graph_.constant.value() + cost;
  if (graph_.is_feasible(cost) && energy < INFINITY) {
    monitor_->expect(energy);
  } else if (!monitor_->best()) {
    flush();
  }
  return cost;
}

void Search::raise_bound(Bound bound) {
  if (has_whole_costs_ && bound.rounding < 0.25) bound = {std::ceil(bound.value - bound.rounding), 0};
  const bool is_infeasible = graph_.is_tabulated() && !graph_.is_feasible(bound.value - bound.rounding);
  if (bound.value > -INFINITY)
    monitor_->raise_bound(is_infeasible ? Bound{INFINITY, 0} : bound + graph_.constant.as_bound());
}

void Search::flush() {
  if (!std::exchange(is_flushed_, true)) monitor_->offer(graph_.to_labeling(best_));
}

}  // namespace mrfc
