// A relaxed energy around a point that can move: all that local descent needs of it.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/model/labeling.h"

namespace mrfc {

using Vector = std::vector<double>;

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

  /// Finds the Gauss-Newton matrix H at the point, and returns the slopes that no bound blocks.
  virtual Vector assemble() = 0;
  /// step' H step
  virtual double curvature_along(const Vector& step) = 0;
  /// Solves (H + damping * diagonal of H + shift) x = right. Large systems are solved only roughly.
  virtual Vector solve(const Vector& right, double damping, double shift) = 0;
  virtual std::int64_t bytes() const = 0;
};

/// An entry of the diagonal that `solve` uses. An unknown that no residual reaches takes the mean entry as its scale.
inline double damped_diagonal(double entry, double mean, double damping, double shift) {
  if (entry + shift > 0) return entry * (1 + damping) + shift;
  return mean > 0 ? mean : 1;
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
