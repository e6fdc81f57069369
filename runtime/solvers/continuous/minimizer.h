// Local descent: L-BFGS within the bounds, on top of the damped Gauss-Newton matrix.
//
// A quadratic takes one step, and a robust function gets reweighted least squares. What the matrix misses of the
// curvature, which for some energies is all of it, L-BFGS learns.
#pragma once

#include <functional>

#include "runtime/solvers/continuous/normal_equations.h"

namespace mrfc {

class Minimizer {
 public:
  explicit Minimizer(Objective& objective) : objective_(&objective), equations_(objective) {}

  struct Limits {
    int steps;
    double least_gain;  ///< relative
  };
  /// Moves the objective's point. `after_step` gets the value, and may return false to stop.
  /// Returns whether it ended at a minimum, and not at a limit.
  bool run(Limits limits, const std::function<bool(double)>& after_step = {});

  std::int64_t bytes() const { return equations_.bytes(); }

 private:
  Objective* objective_;
  NormalEquations equations_;
};

}  // namespace mrfc
