#include "runtime/solvers/continuous/multigrid.h"

#include <algorithm>

namespace mrfc {
namespace {

constexpr std::int64_t shortest_coarsened = 8;

/// Takes one axis from `coarse` entries to `fine`, between the `outer` and `inner` entries of the other axes.
Sparse refinement(std::int64_t outer, std::int64_t coarse, std::int64_t fine, std::int64_t inner) {
  std::vector<Eigen::Triplet<double, std::int64_t>> entries;
  for (std::int64_t row = 0; row < outer * fine * inner; ++row) {
    const std::int64_t along = row / inner % fine;
    const std::int64_t nearer = (row / inner / fine * coarse + along / 2) * inner + row % inner;
    const double share = along % 2 == 0 ? 0.75 : 0.25;
    entries.insert(entries.end(), {{row, nearer, share}, {row, nearer + inner, 1 - share}});
  }
  Sparse matrix(outer * fine * inner, outer * coarse * inner);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

}  // namespace

void Multigrid::set_grid(Shape grid, std::int64_t components) {
  constexpr std::int64_t most_factored = 2000;
  while (element_count(grid) * components > most_factored && std::ranges::max(grid) >= shortest_coarsened) {
    Sparse& from_coarser = levels_.emplace_back().from_coarser;
    for (auto axis = grid.begin(); axis != grid.end(); ++axis) {
      if (*axis < shortest_coarsened) continue;
      const std::int64_t coarse = (*axis + 1) / 2 + 1;
      const Sparse step = refinement(element_count({grid.begin(), axis}), coarse, *axis,
                                     element_count({axis + 1, grid.end()}) * components);
      from_coarser = from_coarser.size() == 0 ? step : Sparse(from_coarser * step);
      *axis = coarse;
    }
  }
}

Multigrid& Multigrid::compute(const Sparse& lower) {
  Sparse matrix = lower.selfadjointView<Eigen::Lower>();
  for (Level& level : levels_) {
    level.lower = matrix.triangularView<Eigen::Lower>();
    matrix = Sparse(level.from_coarser.transpose()) * Sparse(matrix * level.from_coarser);
  }
  coarsest_.compute(matrix);
  return *this;
}

/// A sweep of Gauss-Seidel on the way down, and one in reverse on the way up.
Eigen::VectorXd Multigrid::cycle(std::size_t level, const Eigen::VectorXd& right) const {
  if (level == levels_.size()) return coarsest_.solve(right);
  const auto& [from_coarser, lower] = levels_[level];
  Eigen::VectorXd solution = lower.triangularView<Eigen::Lower>().solve(right);
  const auto residual = [&]() -> Eigen::VectorXd { return right - lower.selfadjointView<Eigen::Lower>() * solution; };
  solution += from_coarser * cycle(level + 1, from_coarser.transpose() * residual());
  solution += lower.transpose().triangularView<Eigen::Upper>().solve(residual());
  return solution;
}

}  // namespace mrfc
