#include "runtime/solvers/graph/search.h"

#include <algorithm>
#include <utility>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/graph/tabulate.h"

namespace mrfc {

Search::Search(const Problem& problem, Monitor& monitor)
    : monitor_(&monitor),
      shared_(std::make_shared<Shared>(tabulate(
          problem, problem.model().is_discrete() ? Labeling() : monitor.best().value(),
          [&] { monitor.abandon_setup_if_late(); }, Keep::contenders))),
      random_(monitor.options().seed.value_or(0)) {
  monitor.log_memory(graph().bytes());
  // A whole energy is seldom less than the finest cost at each site. The cap keeps the allowance far below that cost.
  constexpr int most_sites = 100000;
  if (const double finest = graph().is_tabulated() ? graph().finest_cost() : 0; finest < INFINITY)
    monitor.set_ordinary_energy(finest * std::min(graph().variable_count(), most_sites));
  Constant least;
  least += graph().least_usage_cost();
  if (graph().is_tabulated()) raise_bound(least.as_bound());
}

const VisitOrder& Search::order() const {
  std::call_once(shared_->has_order, [&] { shared_->order.emplace(graph(), adjacency(), nullptr); });
  return shared_->order.value();
}

Search Search::branch() {
  start();
  Search other = *this;
  other.random_ = random_.split();
  other.is_branch_ = true;
  return other;
}

Search Search::branch(FactorGraph part) {
  Search other = branch();
  other.shared_ = std::make_shared<Shared>(std::move(part));
  other.best_ = std::vector<int>();
  other.best_cost_ = INFINITY;
  return other;
}

void Search::follow(const Search& other) {
  best_ = other.best_;
  best_cost_ = other.best_cost_;
}

void Search::catch_up() {
  const std::optional<Labeling>& best = monitor_->best();
  if (!best || !(best_.empty() || improves(monitor_->energy(), graph().constant.value() + best_cost_))) return;
  submit(graph().from_labeling(*best));
}

const std::vector<int>& Search::start() {
  if (best_cost_ < INFINITY) return best_;
  const Assignment cheapest = solve_assignment(graph(), graph().unary);
  if (!cheapest.is_feasible) raise_bound({INFINITY, 0});
  submit(cheapest.labels);
  if (std::ranges::none_of(graph().problem->model().fields, &FieldDescription::nullable)) return best_;
  // Matches that ignore their neighbors may cost far more than none.
  std::vector<int> cautious = cheapest.labels;
  for (int variable = 0; variable < graph().variable_count(); ++variable)
    cautious[variable] *= !graph().has_null[variable];
  if (cautious != cheapest.labels) submit(cautious);
  return best_;
}

double Search::submit(const std::vector<int>& labels) {
  const double cost = graph().cost(labels);
  if (cost >= best_cost_) return cost;
  best_ = labels;
  best_cost_ = cost;
  if (is_branch_) return cost;
  is_flushed_ = false;
  const double energy = graph().constant.value() + cost;
  if (graph().is_feasible(cost) && energy < INFINITY) {
    monitor_->expect(energy);
  } else if (!monitor_->best()) {
    flush();
  }
  return cost;
}

void Search::raise_bound(Bound bound) {
  if (has_whole_costs() && bound.rounding < 0.25) bound = {std::ceil(bound.value - bound.rounding), 0};
  if (is_branch_) {
    if (bound.value - bound.rounding >= bound_.value - bound_.rounding || bound.value >= best_cost_) bound_ = bound;
    return;
  }
  const bool is_infeasible = graph().is_tabulated() && !graph().is_feasible(bound.value - bound.rounding);
  if (bound.value > -INFINITY)
    monitor_->raise_bound(is_infeasible ? Bound{INFINITY, 0} : bound + graph().constant.as_bound());
}

void Search::flush() {
  if (!std::exchange(is_flushed_, true)) monitor_->offer(graph().to_labeling(best_));
}

}  // namespace mrfc
