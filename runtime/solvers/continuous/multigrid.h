// A multigrid cycle, as a preconditioner for Eigen's conjugate gradients.
//
// Coarse grids are quadratic B-splines, which are smooth enough for a thin plate, and their matrices are Galerkin's.
#pragma once

#include <Eigen/SparseCholesky>
#include <vector>

#include "mrfc/array.h"

namespace mrfc {

using Sparse = Eigen::SparseMatrix<double>;

class Multigrid {
 public:
  /// The unknowns are laid out as the grid, with `components` at each site.
  void set_grid(Shape grid, std::int64_t components);

  // What Eigen asks of a preconditioner. The matrix is a lower triangle.
  Multigrid& compute(const Sparse& lower);
  Eigen::VectorXd solve(const Eigen::VectorXd& right) const { return cycle(0, right); }
  Eigen::ComputationInfo info() const { return coarsest_.info(); }

 private:
  struct Level {
    Sparse from_coarser;
    Sparse lower;
  };

  Eigen::VectorXd cycle(std::size_t level, const Eigen::VectorXd& right) const;

  std::vector<Level> levels_;
  Eigen::SimplicialLDLT<Sparse> coarsest_;
};

}  // namespace mrfc
