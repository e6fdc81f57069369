// A sparse symmetric matrix with both of its triangles, so that threads can share the rows of a product.
#pragma once

#include <span>

#include "runtime/model/labeling.h"
#include "runtime/support/lists.h"

namespace mrfc {

class SymmetricMatrix {
 public:
  /// From the pattern of the lower triangle, by columns. Each column starts with its diagonal entry.
  SymmetricMatrix(std::span<const int> column_starts, const int* rows);

  /// `lower` is laid out as that pattern.
  void assign(const double* lower);
  /// Conjugate gradients with the diagonal as the preconditioner, and `diagonal` in place of the matrix's own. Solves
  /// in place, and returns whether the residual fell to `tolerance` of its size.
  bool solve(Vector& right, const Vector& diagonal, double tolerance, int most_iterations);
  std::size_t bytes() const { return off_diagonal_.bytes() + 3 * std::span(residual_).size_bytes(); }

 private:
  struct Entry {
    int column;
    int source;  ///< in the lower triangle
    double value;
  };

  int size_;
  Lists<Entry> off_diagonal_;  ///< by row
  Vector residual_;
  Vector direction_;
  Vector product_;
};

}  // namespace mrfc
