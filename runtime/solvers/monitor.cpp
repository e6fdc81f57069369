#include "runtime/solvers/monitor.h"

#include <algorithm>

#include "runtime/model/energy.h"

namespace mrfc {
namespace {

constexpr double default_gap = 1e-4;

}  // namespace

double relative_gap(double energy, double lower_bound) {
  if (energy <= lower_bound) return 0;
  if (std::isinf(energy - lower_bound)) return INFINITY;
  return (energy - lower_bound) / std::max(std::abs(energy), std::abs(lower_bound));
}

Monitor::Monitor(const Problem& problem, const SolveOptions& options, std::function<double()> clock)
    : problem_(&problem), options_(&options), clock_(std::move(clock)) {}

Monitor::Monitor(const Monitor& outer, const SolveOptions& options)
    : problem_(outer.problem_), options_(&options), clock_(outer.clock_), outer_(&outer) {}

double Monitor::offer(Labeling labeling) {
  Energy energy = evaluate_energy(*problem_, labeling);
  const double total = energy.total;
  expected_ = INFINITY;
  if (!best_ || total < best_energy_.total) {
    best_ = std::move(labeling);
    best_energy_ = std::move(energy);
  }
  return total;
}

void Monitor::raise_bound(Bound bound) {
  // A bound that huge costs have blurred proves nothing.
  const bool is_sharp = bound.rounding <= 1e-8 * std::max(std::abs(bound.value), ordinary_energy_);
  raise_bound(bound.value - bound.rounding, bound.value + (is_sharp ? bound.rounding : -bound.rounding));
}

void Monitor::raise_bound(double bound, double proof_level) {
  bound_ = std::max(bound_, bound);
  proof_level_ = std::max(proof_level_, proof_level);
}

void Monitor::abandon_setup_if_late() const {
  constexpr double grace = 0.5;
  if (out_of_time() && (best_ || is_cancelled() || clock_() > options_->time_limit.value_or(0) + grace))
    throw Abandoned();
}

bool Monitor::is_close_enough() const {
  return !options_->gap && !is_patient() && relative_gap(energy(), bound_) < 2 * default_gap;
}

std::optional<StopReason> Monitor::reached(double energy) const {
  if (energy <= proof_level_) return StopReason::optimal;
  if (options_->target && energy <= *options_->target) return StopReason::target;
  if (relative_gap(energy, bound_) <= options_->gap.value_or(has_target() ? 0 : default_gap)) return StopReason::gap;
  return std::nullopt;
}

std::optional<StopReason> Monitor::stop_reason() const {
  if (!best_ && expected_ == INFINITY) return std::nullopt;
  if (const auto reason = reached(energy())) return reason;
  if (is_cancelled()) return StopReason::cancelled;
  if (options_->iterations && summary_.iterations >= *options_->iterations) return StopReason::iterations;
  if (out_of_time()) return StopReason::time_limit;
  return std::nullopt;
}

Progress Monitor::progress() const {
  return {summary_.iterations, clock_(), energy(),
          bound_ > -INFINITY ? std::optional(std::min(bound_, energy())) : std::nullopt};
}

void Monitor::end_iteration() {
  ++summary_.iterations;
  summary_.trace.push_back(progress());
  if (options_->on_progress && !options_->on_progress(summary_.trace.back())) cancelled_ = true;
}

void Monitor::log_step(const std::string& solvers, const std::string& text) {
  if (std::ranges::count(summary_.steps, text) > 0) return;
  summary_.steps.push_back(text);
  if (summary_.solver.find(solvers) == std::string::npos)
    summary_.solver += (summary_.solver.empty() ? "" : "+") + solvers;
}

void Monitor::log_steps_of(const Monitor& other) {
  for (const std::string& step : other.summary_.steps) log_step(other.summary_.solver, step);
  log_memory(other.summary_.solver_bytes);
}

Summary Monitor::summary() const {
  Summary summary = summary_;
  const Progress last = progress();
  if (!summary.trace.empty() && summary.trace.back().iteration == last.iteration) summary.trace.pop_back();
  summary.trace.push_back(last);
  summary.energy = best_energy_;
  summary.lower_bound = last.lower_bound;
  summary.solve_seconds = last.seconds;
  summary.stop_reason = stop_reason().value_or(StopReason::stalled);
  summary.optimal = summary.stop_reason == StopReason::optimal;
  return summary;
}

bool StallDetector::stalled(double energy, double bound) {
  constexpr std::size_t least_window = 20;
  constexpr std::size_t patience_while_infeasible = 200;
  history_.emplace_back(energy, bound);
  if (energy == INFINITY) return history_.size() >= patience_while_infeasible;
  const std::size_t window = std::max(least_window, history_.size() / 4);
  if (history_.size() <= window) return false;
  const auto [old_energy, old_bound] = history_[history_.size() - 1 - window];
  if (bound == -INFINITY) return old_energy - energy <= 1e-4 * std::abs(energy);
  // Rounding may put the bound above the energy, and a gap that shrinks as 1 / iterations would never stall.
  constexpr double longest_window = 200;
  const double share = least_gain_ * std::max(1.0, static_cast<double>(window) / longest_window);
  return energy <= bound || (old_energy - energy) + (bound - old_bound) <= share * (energy - bound);
}

bool StallDetector::is_still() const {
  constexpr std::size_t window = 5;
  if (history_.size() <= window) return false;
  const auto [energy, bound] = history_.back();
  const auto [old_energy, old_bound] = history_[history_.size() - 1 - window];
  return energy - bound < INFINITY &&
         (old_energy - energy) + (bound - old_bound) <= least_gain_ / 10 * (energy - bound);
}

}  // namespace mrfc
