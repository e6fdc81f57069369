#include "runtime/solvers/continuous/minimizer.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <deque>

namespace mrfc {
namespace {

Eigen::Map<const Eigen::VectorXd> view(const Vector& vector) { return {vector.data(), std::ssize(vector)}; }

double dot(const Vector& a, const Vector& b) { return view(a).dot(view(b)); }

void add_multiple(Vector& sum, double factor, const Vector& term) {
  Eigen::Map<Eigen::VectorXd>(sum.data(), std::ssize(sum)) += factor * view(term);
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
double search_line(Landscape& landscape, const Vector& step, double slope, double& value) {
  const Labeling from = landscape.point();
  constexpr int most_trials = 24;
  double share = 1;
  for (int trial = 0; trial < most_trials && slope < 0; ++trial) {
    landscape.move(from, step, share);
    const double reached = landscape.value();
    if (reached < value) {
      value = reached;
      return share;
    }
    // The lowest point of the parabola through what is known.
    const double bend = reached - value - slope * share;
    share *= std::clamp(std::isfinite(bend) ? -slope * share / (2 * bend) : 0, 0.1, 0.5);
  }
  landscape.move(from, Vector(step.size()), 0);
  return 0;
}

}  // namespace

void minimize(Landscape& landscape, DescentLimits limits, const std::function<bool(double)>& after_step) {
  constexpr double least_damping = 1e-10;
  double value = landscape.value();
  const double first_value = value;
  if (value == INFINITY) return;
  double damping = least_damping;
  double shift = 0;
  int small_gains = 0;
  History history;
  Vector slopes = landscape.assemble();
  for (int steps = 0; steps < limits.steps; ++steps) {
    Vector step = history.descent(slopes, [&](const Vector& right) { return landscape.solve(right, damping, shift); });
    const double slope = dot(step, slopes);
    const double negligible = limits.least_gain * (std::abs(value) + 1e-6 * (first_value - value));
    if (history.empty() && damping == least_damping && std::abs(slope) <= negligible) return;
    const double before = value;
    const double share = search_line(landscape, step, slope, value);
    damping = share == 1                       ? std::max(damping / 10, least_damping)
              : share < 0.2 && history.empty() ? std::max(damping * 30, 1e-6)
                                               : damping;
    if (after_step && !after_step(value)) return;
    const bool is_small = before - value <= negligible;
    small_gains = is_small ? small_gains + 1 : 0;
    if (small_gains == 3) return;
    if (share == 0) {
      history.clear();
      continue;
    }
    for (double& entry : step) entry *= share;
    Vector change = landscape.assemble();
    std::swap(change, slopes);
    for (std::size_t k = 0; k < change.size(); ++k) change[k] = slopes[k] - change[k];
    // Curvature that no residual explains.
    const double unexplained = dot(step, change) - 2 * landscape.curvature_along(step);
    shift = std::max(unexplained / dot(step, step), 0.0);
    history.add(std::move(step), std::move(change));
    if (is_small) history.clear();
  }
}

}  // namespace mrfc
