// Local descent: L-BFGS within the bounds, on top of the damped Gauss-Newton matrix.
//
// A quadratic takes a step or two, and a robust function gets reweighted least squares. What the matrix misses of the
// curvature, which for some energies is all of it, L-BFGS learns.
#pragma once

#include <functional>
#include <memory>

#include "runtime/solvers/continuous/landscape.h"

namespace mrfc {

struct DescentLimits {
  int steps;
  double least_gain;          ///< relative
  double target = -INFINITY;  ///< a value that the last step need not pass
  std::size_t history = 6;    ///< the steps that L-BFGS remembers
};

/// It keeps its vectors from one descent to the next.
class Minimizer {
 public:
  Minimizer();
  ~Minimizer();

  /// Moves the landscape's point. `after_step` gets the value, and may return false to stop.
  void minimize(Landscape& landscape, DescentLimits limits, const std::function<bool(double)>& after_step = {});

 private:
  struct Memory;
  std::unique_ptr<Memory> memory_;
};

}  // namespace mrfc
