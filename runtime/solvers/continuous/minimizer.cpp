#include "runtime/solvers/continuous/minimizer.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/solvers/continuous/stretches.h"

namespace mrfc {
namespace {

/// Sets a = own * a + other * b.
void combine(double own, Vector& a, double other, const Vector& b) {
  for_each_entry(std::ssize(a),
                 [=, to = a.data(), from = b.data()](std::int64_t k) { to[k] = own * to[k] + other * from[k]; });
}

/// The last few steps, and how the slopes changed along each.
class History {
 public:
  bool empty() const { return count_ == 0; }
  void clear() { count_ = 0; }

  /// Takes the two vectors, and leaves spare ones in their place.
  void add(Vector& step, Vector& change, double curvature, std::size_t length) {
    if (!(curvature > 0)) return;
    count_ = std::min(count_ + 1, length);
    entries_.resize(std::max(entries_.size(), count_));
    const auto end = entries_.begin() + static_cast<std::ptrdiff_t>(count_);
    std::rotate(entries_.begin(), end - 1, end);
    entries_[0].step.swap(step);
    entries_[0].change.swap(change);
    entries_[0].curvature = curvature;
  }

  /// Turns slopes into the way up, by the two loops of Nocedal (1980) around `solve`.
  void precondition(Vector& slopes, const std::function<void()>& solve) const {
    std::vector<double> shares(count_);
    for (std::size_t k = 0; k < count_; ++k) {
      shares[k] = dot(entries_[k].step, slopes) / entries_[k].curvature;
      combine(1, slopes, -shares[k], entries_[k].change);
    }
    solve();
    for (std::size_t k = count_; k-- > 0;)
      combine(1, slopes, shares[k] - dot(entries_[k].change, slopes) / entries_[k].curvature, entries_[k].step);
  }

 private:
  struct Entry {
    Vector step;
    Vector change;
    double curvature = 0;
  };
  std::vector<Entry> entries_;
  std::size_t count_ = 0;
};

/// Moves to a lower point against the way `up` and returns the share of it, or else stays and returns 0.
double search_line(Landscape& landscape, const Labeling& from, const Vector& up, double rise, double& value) {
  constexpr int most_trials = 24;
  double share = 1;
  for (int trial = 0; trial < most_trials && rise > 0; ++trial) {
    landscape.move(from, up, -share);
    const double reached = landscape.value();
    if (reached < value) {
      value = reached;
      return share;
    }
    // The lowest point of the parabola through what is known.
    const double bend = reached - value + rise * share;
    share *= std::clamp(std::isfinite(bend) ? rise * share / (2 * bend) : 0, 0.1, 0.5);
  }
  landscape.move(from, Vector(up.size()), 0);
  return 0;
}

}  // namespace

struct Minimizer::Memory {
  History history;
  Labeling from;
  Vector slopes;
  Vector step;
  Vector change;
};

Minimizer::Minimizer() : memory_(std::make_unique<Memory>()) {}

Minimizer::~Minimizer() = default;

void Minimizer::minimize(Landscape& landscape, DescentLimits limits, const std::function<bool(double)>& after_step) {
  constexpr double least_damping = 1e-10;
  double value = landscape.value();
  const double first_value = value;
  if (value == INFINITY) return;
  StepRequest request{.damping = least_damping};
  int small_gains = 0;
  auto& [history, from, slopes, step, change] = *memory_;
  history.clear();
  landscape.assemble(slopes);
  for (int steps = 0; steps < limits.steps; ++steps) {
    const double negligible = limits.least_gain * (std::abs(value) + 1e-6 * (first_value - value));
    // The first solve is the one that shows whether the system is stiff.
    request.negligible = steps > 0 ? negligible : 0;
    request.sufficient = value > limits.target ? value - limits.target : INFINITY;
    step = slopes;
    history.precondition(step, [&] { landscape.solve(step, request); });
    const double rise = dot(step, slopes);
    const bool is_flat = std::abs(rise) <= negligible && request.damping == least_damping;
    if (is_flat && history.empty()) return;
    if (is_flat) {
      history.clear();
      continue;
    }
    const double before = value;
    copy_values(landscape.point(), from);
    const double share = search_line(landscape, from, step, rise, value);
    request.damping = share == 1                       ? std::max(request.damping / 10, least_damping)
                      : share < 0.2 && history.empty() ? std::max(request.damping * 30, 1e-6)
                                                       : request.damping;
    if (after_step && !after_step(value)) return;
    const bool is_small = before - value <= negligible;
    small_gains = is_small ? small_gains + 1 : 0;
    if (small_gains == 3 || steps + 1 == limits.steps) return;
    if (share == 0) {
      history.clear();
      continue;
    }
    if (share == 1 && history.empty() && landscape.is_step_exact()) {
      landscape.assemble(slopes);
      continue;
    }
    combine(-share, step, 0, step);
    change.swap(slopes);
    landscape.assemble(slopes);
    combine(-1, change, 1, slopes);
    const double curvature = dot(step, change);
    // What no residual explains.
    request.shift = std::max((curvature - 2 * landscape.curvature_along(step)) / dot(step, step), 0.0);
    history.add(step, change, curvature, limits.history);
    if (is_small) history.clear();
  }
}

}  // namespace mrfc
