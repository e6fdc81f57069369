#include "runtime/solvers/continuous/sparse_landscape.h"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <utility>

#include "runtime/solvers/continuous/multigrid.h"

namespace mrfc {
namespace {

Eigen::Map<const Eigen::VectorXd> view(const Vector& vector) { return {vector.data(), std::ssize(vector)}; }

}  // namespace

struct SparseLandscape::State {
  const Objective* objective;
  Sparse matrix;  ///< its lower triangle
  std::vector<bool> is_blocked;
  Eigen::SimplicialLDLT<Sparse> factors;
  Eigen::ConjugateGradient<Sparse, Eigen::Lower, Multigrid> multigrid;
  enum class Method { untried, iterative, multigrid, direct } method = Method::untried;

  void go_direct() {
    method = Method::direct;
    factors.analyzePattern(matrix);
  }

  /// A system that is stiff from the start, as a thin plate's is, will stay so.
  void choose_for_stiffness() {
    constexpr int largest_factored = 200000;
    const Shape grid = objective->grid();
    if (grid.size() > 1) {
      method = Method::multigrid;
      multigrid.preconditioner().set_grid(grid, matrix.rows() / element_count(grid));
    } else if (!grid.empty() || matrix.rows() <= largest_factored) {
      go_direct();
    }
  }
};

SparseLandscape::SparseLandscape(const Problem& problem, std::vector<CliqueList> lists, Labeling& point)
    : objective_(problem, std::move(lists), point), state_(new State{&objective_}) {
  const int size = objective_.unknowns();
  std::vector<Eigen::Triplet<double>> entries;
  entries.reserve(size);
  for (int unknown = 0; unknown < size; ++unknown) entries.emplace_back(unknown, unknown, 0);
  objective_.linearize([&](const Objective::Patch& patch) {
    for (const int row : patch.unknowns) {
      for (const int column : patch.unknowns) {
        if (row > column) entries.emplace_back(row, column, 0);
      }
    }
  });
  state_->matrix.resize(size, size);
  state_->matrix.setFromTriplets(entries.begin(), entries.end());
  constexpr int small_system = 4000;
  if (size <= small_system) state_->go_direct();
}

SparseLandscape::~SparseLandscape() = default;

Vector SparseLandscape::assemble() {
  Sparse& matrix = state_->matrix;
  matrix.coeffs().setZero();
  Vector slopes(matrix.rows());
  objective_.linearize([&](const Objective::Patch& patch) {
    const std::size_t count = patch.unknowns.size();
    for (std::size_t a = 0; a < count; ++a) {
      slopes[patch.unknowns[a]] += patch.slopes[a];
      for (std::size_t b = 0; b < count; ++b) {
        if (patch.unknowns[a] < patch.unknowns[b]) continue;
        double sum = 0;
        for (std::size_t row = 0; row < patch.rows.size(); row += count)
          sum += patch.rows[row + a] * patch.rows[row + b];
        if (sum != 0) matrix.coeffRef(patch.unknowns[a], patch.unknowns[b]) += sum;
      }
    }
  });
  const std::vector<bool>& is_blocked = state_->is_blocked;
  objective_.block(slopes, state_->is_blocked);
  for (int column = 0; column < matrix.cols(); ++column) {
    for (Sparse::InnerIterator entry(matrix, column); entry; ++entry) {
      if (entry.row() != column && (is_blocked[entry.row()] || is_blocked[column])) entry.valueRef() = 0;
    }
  }
  return slopes;
}

double SparseLandscape::curvature_along(const Vector& step) {
  return view(step).dot(state_->matrix.selfadjointView<Eigen::Lower>() * view(step));
}

Vector SparseLandscape::solve(const Vector& right, double damping, double shift) {
  State& state = *state_;
  Sparse damped = state.matrix;
  const double mean = damped.diagonal().mean();
  for (int unknown = 0; unknown < damped.rows(); ++unknown) {
    double& entry = damped.coeffRef(unknown, unknown);
    entry = damped_diagonal(entry, mean, damping, shift);
  }
  Vector solution(right.size());
  Eigen::Map<Eigen::VectorXd> result(solution.data(), std::ssize(solution));
  using Method = State::Method;
  if (state.method <= Method::iterative) {
    const bool is_trial = std::exchange(state.method, Method::iterative) == Method::untried;
    Eigen::ConjugateGradient<Sparse> iterative(damped);
    result = iterative.setTolerance(1e-3).setMaxIterations(50).solve(view(right));
    if (is_trial && iterative.info() != Eigen::Success) state.choose_for_stiffness();
  }
  if (state.method == Method::multigrid) {
    state.multigrid.setTolerance(1e-5).setMaxIterations(60).compute(damped);
    if (state.multigrid.info() == Eigen::Success) result = state.multigrid.solve(view(right));
  }
  if (state.method == Method::direct) {
    state.factors.factorize(damped);
    if (state.factors.info() == Eigen::Success) result = state.factors.solve(view(right));
  }
  for (std::size_t unknown = 0; unknown < solution.size(); ++unknown)
    solution[unknown] = state.is_blocked[unknown] ? 0 : solution[unknown];
  return solution;
}

std::int64_t SparseLandscape::bytes() const {
  return 2 * state_->matrix.nonZeros() * std::int64_t{sizeof(double) + sizeof(int)};
}

}  // namespace mrfc
