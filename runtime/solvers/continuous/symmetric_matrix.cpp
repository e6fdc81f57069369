#include "runtime/solvers/continuous/symmetric_matrix.h"

#include <cmath>
#include <utility>

namespace mrfc {
namespace {

constexpr int rows_in_chunk = 2048;

}  // namespace

SymmetricMatrix::SymmetricMatrix(std::span<const int> column_starts, const int* rows)
    : size_(static_cast<int>(column_starts.size()) - 1),
      off_diagonal_(size_, size_,
                    [&](int column, auto visit) {
                      for (int source = column_starts[column] + 1; source < column_starts[column + 1]; ++source) {
                        visit(rows[source], Entry{column, source});
                        visit(column, Entry{rows[source], source});
                      }
                    }),
      residual_(size_),
      direction_(size_),
      product_(size_) {}

void SymmetricMatrix::assign(const double* lower) {
  parallel_chunks(size_, rows_in_chunk, [&](int begin, int end) {
    for (int row = begin; row < end; ++row) {
      for (Entry& entry : off_diagonal_.edit(row)) entry.value = lower[entry.source];
    }
  });
}

bool SymmetricMatrix::solve(Vector& right, const Vector& diagonal, double tolerance, int most_iterations) {
  Vector& solution = right;
  double error = parallel_sum(size_, [&](int row) {
    residual_[row] = std::exchange(solution[row], 0);
    return residual_[row] * (direction_[row] = residual_[row] / diagonal[row]);
  });
  const double enough = tolerance * tolerance * error;
  const auto multiply = [&](int row) {
    double sum = diagonal[row] * direction_[row];
    for (const Entry& entry : off_diagonal_[row]) sum += entry.value * direction_[entry.column];
    return (product_[row] = sum) * direction_[row];
  };
  for (int iteration = 0; iteration < most_iterations && error > enough; ++iteration) {
    const double length = error / parallel_sum(size_, multiply, rows_in_chunk);
    if (!(length > 0 && length < INFINITY)) break;
    const double before = std::exchange(error, parallel_sum(size_, [&](int row) {
                                          solution[row] += length * direction_[row];
                                          residual_[row] -= length * product_[row];
                                          return residual_[row] * (product_[row] = residual_[row] / diagonal[row]);
                                        }));
    parallel_each(size_,
                  [&, kept = error / before](int row) { direction_[row] = product_[row] + kept * direction_[row]; });
  }
  return error <= enough;
}

}  // namespace mrfc
