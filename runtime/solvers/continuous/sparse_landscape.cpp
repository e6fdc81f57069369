#include "runtime/solvers/continuous/sparse_landscape.h"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <utility>

namespace mrfc {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

Eigen::Map<const Eigen::VectorXd> view(const Vector& vector) { return {vector.data(), std::ssize(vector)}; }

bool have_one_pattern(const Sparse& a, const Sparse& b) {
  return a.cols() == b.cols() && std::equal(a.outerIndexPtr(), a.outerIndexPtr() + a.cols() + 1, b.outerIndexPtr()) &&
         std::equal(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros(), b.innerIndexPtr());
}

}  // namespace

struct SparseLandscape::State {
  Sparse matrix;  ///< its lower triangle
  std::vector<bool> is_blocked;
  Eigen::SimplicialLDLT<Sparse> factors;
  enum class Method { untried, iterative, direct } method = Method::untried;
  Sparse analyzed;  ///< has the pattern that the factors are laid out for

  void factor(Sparse& damped) {
    // Cliques that are switched off, as those of outliers are, can be most of the work.
    if (3 * (damped.coeffs() == 0).count() > damped.nonZeros()) damped.prune(0.0, 0.0);
    if (!have_one_pattern(damped, analyzed)) factors.analyzePattern(analyzed = damped);
    factors.factorize(damped);
  }
};

SparseLandscape::SparseLandscape(const Problem& problem, std::vector<CliqueList> lists, Labeling& point)
    : objective_(problem, std::move(lists), point), state_(std::make_unique<State>()) {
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
  if (size <= small_system) state_->method = State::Method::direct;
}

SparseLandscape::~SparseLandscape() = default;

void SparseLandscape::assemble(Vector& slopes) {
  Sparse& matrix = state_->matrix;
  matrix.coeffs().setZero();
  slopes.assign(matrix.rows(), 0);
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
}

double SparseLandscape::curvature_along(const Vector& step) {
  return view(step).dot(state_->matrix.selfadjointView<Eigen::Lower>() * view(step));
}

void SparseLandscape::solve(Vector& right, const StepRequest& request) {
  State& state = *state_;
  Sparse damped = state.matrix;
  damped.diagonal() = damped.diagonal().unaryExpr(DampedDiagonal<double>(request, damped.diagonal().mean()));
  Eigen::VectorXd solution = Eigen::VectorXd::Zero(std::ssize(right));
  using Method = State::Method;
  if (state.method != Method::direct) {
    const bool is_trial = std::exchange(state.method, Method::iterative) == Method::untried;
    Eigen::ConjugateGradient<Sparse> iterative(damped);
    solution = iterative.setTolerance(1e-3).setMaxIterations(50).solve(view(right));
    // A system that is stiff from the start, as a thin plate's is, will stay so.
    constexpr int largest_factored = 300000;
    if (is_trial && iterative.info() != Eigen::Success && damped.rows() <= largest_factored)
      state.method = Method::direct;
  }
  if (state.method == Method::direct) {
    state.factor(damped);
    if (state.factors.info() == Eigen::Success) solution = state.factors.solve(view(right));
  }
  for (std::int64_t unknown = 0; unknown < solution.size(); ++unknown)
    right[unknown] = state.is_blocked[unknown] ? 0 : solution[unknown];
}

std::int64_t SparseLandscape::bytes() const {
  return 3 * state_->matrix.nonZeros() * std::int64_t{sizeof(double) + sizeof(int)};
}

}  // namespace mrfc
