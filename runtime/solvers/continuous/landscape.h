// A relaxed energy around a point that can move: all that local descent needs of it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "runtime/model/labeling.h"

namespace mrfc {

double dot(const Vector& a, const Vector& b);
/// Each field keeps its storage if it has the size. The discrete labels are left alone.
void copy_values(const Labeling& from, Labeling& to);

struct StepRequest {
  double damping = 0;
  double shift = 0;
  // Gains of the quadratic model, at which an iteration may stop.
  double negligible = 0;
  double sufficient = INFINITY;
};

class Landscape {
 public:
  virtual ~Landscape() = default;

  virtual void ease(Easing easing) = 0;
  /// Call after changing a discrete label of the point.
  virtual void read_labels() {}
  /// Infinite where a cost faults or is NaN.
  virtual double value() const = 0;
  virtual const Labeling& point() const = 0;
  /// Puts the point `share` of a step away from `from`.
  virtual void move(const Labeling& from, const Vector& step, double share) = 0;

  /// Finds the Gauss-Newton matrix H at the point, and the slopes that no bound blocks.
  virtual void assemble(Vector& slopes) = 0;
  /// step' H step
  virtual double curvature_along(const Vector& step) = 0;
  /// Solves (H + damping * diagonal of H + shift) x = right, in place. Large systems are solved only roughly.
  virtual void solve(Vector& right, const StepRequest& request) = 0;
  /// Whether H is all of the curvature and the last solve was close, so that a step has nothing to teach the next.
  virtual bool is_step_exact() const { return false; }
  virtual std::int64_t bytes() const = 0;
};

/// Whether the weights of the matrix change with every step, so that a rough solve is as good as an exact one.
inline bool is_reweighted(const Description& model) {
  return std::ranges::any_of(model.terms, [](const TermDescription& term) {
    return term.relaxation && (term.relaxation->has_kinks || !(term.relaxation->is_convex || term.relaxation->split));
  });
}

constexpr double close_tolerance = 1e-3;
constexpr double rough_tolerance = 0.1;

/// The diagonal that `solve` uses. An unknown that no residual reaches takes the mean entry as its scale.
template <class T>
class DampedDiagonal {
 public:
  DampedDiagonal(const StepRequest& request, double mean)
      : factor_(static_cast<T>(1 + request.damping)),
        shift_(static_cast<T>(request.shift)),
        unreached_(static_cast<T>(mean > 0 ? mean : 1)) {}

  T operator()(T entry) const { return entry + shift_ > 0 ? entry * factor_ + shift_ : unreached_; }

 private:
  T factor_;
  T shift_;
  T unreached_;
};

/// Of kernel::Function::linearize, for a term whose continuous members have this many components.
inline std::size_t output_count(const Relaxation& relaxation, std::size_t components) {
  std::size_t count = components;
  for (const Components& reach : relaxation.reaches) count += 1 + reach.size();
  return count;
}

/// A problem's data, with an easing of its own.
class EasedData {
 public:
  explicit EasedData(const Problem& problem) : params_(problem.model().params), data_(problem.data()) {
    data_.params = params_.data();
  }
  EasedData(const EasedData&) = delete;

  void ease(Easing easing) {
    params_[params_.size() - 2] = easing.rounding;
    params_.back() = easing.severity;
  }
  const kernel::Data& data() const { return data_; }

 private:
  std::vector<double> params_;
  kernel::Data data_;
};

}  // namespace mrfc
