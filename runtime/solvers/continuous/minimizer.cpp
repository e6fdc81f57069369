#include "runtime/solvers/continuous/minimizer.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <numeric>

namespace mrfc {
namespace {

double dot(const Vector& a, const Vector& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_multiple(Vector& sum, double factor, const Vector& term) {
  for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += factor * term[k];
}

/// The last few steps, and how the slopes changed along each.
class History {
 public:
  bool empty() const { return entries_.empty(); }
  void clear() { entries_.clear(); }

  void add(Vector step, Vector change) {
    constexpr std::size_t length = 6;
    const double curvature = dot(step, change);
    if (!(curvature > 0)) return;
    entries_.push_front({std::move(step), std::move(change), curvature});
    if (entries_.size() > length) entries_.pop_back();
  }

  /// The two loops of Nocedal (1980), around `solve`.
  Vector descent(Vector slopes, const std::function<Vector(const Vector&)>& solve) const {
    std::vector<double> shares;
    for (const Entry& entry : entries_)
      add_multiple(slopes, -shares.emplace_back(dot(entry.step, slopes) / entry.curvature), entry.change);
    Vector direction = solve(slopes);
    for (std::size_t k = entries_.size(); k-- > 0;) {
      add_multiple(direction, shares[k] - dot(entries_[k].change, direction) / entries_[k].curvature, entries_[k].step);
    }
    for (double& entry : direction) entry = -entry;
    return direction;
  }

 private:
  struct Entry {
    Vector step;
    Vector change;
    double curvature;
  };
  std::deque<Entry> entries_;
};

/// Moves to a lower point along the step and returns its share, or else stays and returns 0.
double search_line(Objective& objective, const Vector& step, double slope, double& value) {
  const Labeling from = objective.point();
  constexpr int most_trials = 24;
  double share = 1;
  for (int trial = 0; trial < most_trials && slope < 0; ++trial) {
    objective.move(from, step, share);
    const double reached = objective.value();
    if (reached < value) {
      value = reached;
      return share;
    }
    // The lowest point of the parabola through what is known.
    const double bend = reached - value - slope * share;
    share *= std::clamp(std::isfinite(bend) ? -slope * share / (2 * bend) : 0, 0.1, 0.5);
  }
  objective.move(from, Vector(step.size()), 0);
  return 0;
}

}  // namespace

bool Minimizer::run(Limits limits, const std::function<bool(double)>& after_step) {
  constexpr double least_damping = 1e-10;
  double value = objective_->value();
  const double first_value = value;
  if (value == INFINITY) return false;
  double damping = least_damping;
  double shift = 0;
  int small_gains = 0;
  History history;
  Vector slopes = equations_.assemble();
  for (int steps = 0; steps < limits.steps; ++steps) {
    Vector step = history.descent(slopes, [&](const Vector& right) { return equations_.solve(right, damping, shift); });
    const double slope = dot(step, slopes);
    const double negligible = limits.least_gain * (std::abs(value) + 1e-6 * (first_value - value));
    if (history.empty() && damping == least_damping && std::abs(slope) <= negligible) return true;
    const double before = value;
    const double share = search_line(*objective_, step, slope, value);
    damping = share == 1                       ? std::max(damping / 10, least_damping)
              : share < 0.2 && history.empty() ? std::max(damping * 30, 1e-6)
                                               : damping;
    if (after_step && !after_step(value)) return false;
    const bool is_small = before - value <= negligible;
    small_gains = is_small ? small_gains + 1 : 0;
    if (small_gains == 3) return true;
    if (share == 0) {
      history.clear();
      continue;
    }
    for (double& entry : step) entry *= share;
    Vector change = equations_.assemble();
    std::swap(change, slopes);
    for (std::size_t k = 0; k < change.size(); ++k) change[k] = slopes[k] - change[k];
    // Curvature that no residual explains.
    const double unexplained = dot(step, change) - 2 * equations_.curvature_along(step);
    shift = std::max(unexplained / dot(step, step), 0.0);
    history.add(std::move(step), std::move(change));
    if (is_small) history.clear();
  }
  return false;
}

}  // namespace mrfc
