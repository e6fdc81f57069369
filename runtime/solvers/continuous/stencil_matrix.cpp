#include "runtime/solvers/continuous/stencil_matrix.h"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

using Floats = Eigen::Map<Eigen::ArrayXf>;
using ConstFloats = Eigen::Map<const Eigen::ArrayXf>;

enum Scratch { damped, solution, residual, direction, product, scratch_count };

/// The sum of `work(first, count)` over stretches that stay in the cache. It is the same at any thread count.
template <class Work>
double sum_over_stretches(std::int64_t size, Work work) {
  constexpr std::int64_t length = 1024;
  constexpr std::int64_t stretches_per_task = 16;
  std::vector<double> sums((size + length - 1) / length);
  parallel_ranges((std::ssize(sums) + stretches_per_task - 1) / stretches_per_task, [&](std::int64_t begin,
                                                                                        std::int64_t end) {
    for (std::int64_t k = begin * stretches_per_task; k < std::min(end * stretches_per_task, std::ssize(sums)); ++k) {
      sums[k] = work(k * length, std::min(length, size - k * length));
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

/// The inner loop of every solve.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
void add_neighbors(const float* entries, const float* in, std::int64_t offset, std::int64_t count,
                   float* __restrict out) {
  for (std::int64_t k = 0; k < count; ++k) out[k] += entries[k] * in[k + offset] + entries[k - offset] * in[k - offset];
}

/// Writes the vector at a greatest magnitude of 1, so that floats hold its products, and returns the factor back.
double store_normalized(const Vector& vector, float* out) {
  const Eigen::Map<const Eigen::ArrayXd> values(vector.data(), std::ssize(vector));
  const double greatest = std::max(values.abs().maxCoeff(), 1e-300);
  Floats(out, values.size()) = (values * (1 / greatest)).cast<float>();
  return greatest;
}

}  // namespace

StencilMatrix::StencilMatrix(int size, std::vector<int> offsets)
    : size_(size), offsets_(std::move(offsets)), margin_(offsets_.back()) {
  const std::int64_t floats = (std::ssize(offsets_) + scratch_count) * (size_ + margin_) + margin_;
  constexpr double vectors_of_the_descent = 20;
  require_memory(static_cast<double>(floats) * sizeof(float) + vectors_of_the_descent * sizeof(double) * size,
                 "the continuous solver");
  storage_.resize(floats);
}

void StencilMatrix::clear() { std::fill(storage_.data(), array(offsets_.size()), 0); }

float* StencilMatrix::plane(int offset) { return array(std::ranges::lower_bound(offsets_, offset) - offsets_.begin()); }

void StencilMatrix::isolate(int site) {
  for (std::size_t k = 1; k < offsets_.size(); ++k) array(k)[site] = array(k)[site - offsets_[k]] = 0;
}

double StencilMatrix::multiply(const float* diagonal, const float* in, float* out) {
  return sum_over_stretches(size_, [&](std::int64_t first, std::int64_t count) {
    const auto at = [&](const float* values) { return ConstFloats(values + first, count); };
    Floats sum(out + first, count);
    sum = at(diagonal) * at(in);
    for (std::size_t k = 1; k < offsets_.size(); ++k) {
      add_neighbors(array(k) + first, in + first, offsets_[k], count, out + first);
    }
    return (sum * at(in)).sum();
  });
}

double StencilMatrix::curvature_along(const Vector& step) {
  float* in = array(offsets_.size() + direction);
  const double scale = store_normalized(step, in);
  return scale * scale * multiply(array(0), in, array(offsets_.size() + product));
}

Vector StencilMatrix::solve(const Vector& right, double damping, double shift, double tolerance, bool& converged) {
  const auto scratch = [&](Scratch which) { return array(offsets_.size() + which); };
  const double scale = store_normalized(right, scratch(residual));
  const double mean = Floats(array(0), size_).mean();
  // `work` gets a function that gives one stretch of a scratch vector.
  const auto sum = [&](auto work) {
    return sum_over_stretches(size_, [&](std::int64_t first, std::int64_t count) {
      return work([&](Scratch which) { return Floats(scratch(which) + first, count); });
    });
  };
  std::transform(array(0), array(0) + size_, scratch(damped),
                 [&](float entry) { return static_cast<float>(damped_diagonal(entry, mean, damping, shift)); });
  double error = sum([&](auto of) {
    of(solution).setZero();
    of(direction) = of(residual) / of(damped);
    return (of(residual) * of(direction)).sum();
  });
  const double enough = tolerance * tolerance * error;
  constexpr int most_iterations = 50;
  for (int iteration = 0; iteration < most_iterations && error > enough; ++iteration) {
    const double curvature = multiply(scratch(damped), scratch(direction), scratch(product));
    if (!(curvature > 0)) break;
    const auto length = static_cast<float>(error / curvature);
    const double before = std::exchange(error, sum([&](auto of) {
                                          of(residual) -= length * of(product);
                                          of(product) = of(residual) / of(damped);
                                          return (of(residual) * of(product)).sum();
                                        }));
    sum([&, kept = static_cast<float>(error / before)](auto of) {
      of(solution) += length * of(direction);
      of(direction) = of(product) + kept * of(direction);
      return 0;
    });
  }
  converged = error <= enough;
  Vector result(size_);
  Eigen::Map<Eigen::ArrayXd>(result.data(), size_) = scale * Floats(scratch(solution), size_).cast<double>();
  return result;
}

}  // namespace mrfc
