// The linear system of a Gauss-Newton step, as a sparse matrix, through Eigen.
#pragma once

#include <memory>
#include <vector>

#include "runtime/solvers/continuous/objective.h"

namespace mrfc {

using Vector = std::vector<double>;

class NormalEquations {
 public:
  /// Finds the pattern, which stays as it is while the objective's point moves.
  explicit NormalEquations(const Objective& objective);
  NormalEquations(const NormalEquations&) = delete;
  NormalEquations& operator=(const NormalEquations&) = delete;
  ~NormalEquations();

  /// Linearizes at the objective's point, and returns the slopes that no bound blocks.
  Vector assemble();
  /// step' H step
  double curvature_along(const Vector& step) const;
  /// Solves (H + damping * diagonal of H + shift) x = right. Large systems are solved only roughly.
  Vector solve(const Vector& right, double damping, double shift);
  std::int64_t bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mrfc
