// A symmetric matrix over the sites of a grid, as one plane of floats for each offset between them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/solvers/continuous/landscape.h"

namespace mrfc {

class StencilMatrix {
 public:
  /// `offsets` are between slots. They rise from 0.
  StencilMatrix(int size, std::vector<int> offsets);

  void clear();
  /// Entry k joins the sites k and k + offset.
  float* plane(int offset);
  /// Parts a site from all others.
  void isolate(int site);

  double curvature_along(const Vector& step);
  /// As Landscape::solve, by conjugate gradients. `converged` tells whether the residual fell to `tolerance` of its
  /// size.
  Vector solve(const Vector& right, double damping, double shift, double tolerance, bool& converged);
  std::int64_t bytes() const { return std::ssize(storage_) * std::int64_t{sizeof(float)}; }

 private:
  /// The planes come first, then vectors of the same size. Each has zeros around it, as far as an offset reaches.
  float* array(std::size_t index) { return &storage_[index * (size_ + margin_) + margin_]; }
  /// Sets out = matrix * in, with this diagonal, and returns in' out.
  double multiply(const float* diagonal, const float* in, float* out);

  std::int64_t size_;
  std::vector<int> offsets_;
  std::int64_t margin_;
  std::vector<float> storage_;
};

}  // namespace mrfc
