#include "runtime/solvers/continuous/sparse_landscape.h"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCholesky>
#include <algorithm>
#include <bit>
#include <utility>

namespace mrfc {
namespace {

using Sparse = Eigen::SparseMatrix<double>;

Eigen::Map<const Eigen::VectorXd> view(const Vector& vector) { return {vector.data(), std::ssize(vector)}; }

bool have_one_pattern(const Sparse& a, const Sparse& b) {
  return a.cols() == b.cols() && std::equal(a.outerIndexPtr(), a.outerIndexPtr() + a.cols() + 1, b.outerIndexPtr()) &&
         std::equal(a.innerIndexPtr(), a.innerIndexPtr() + a.nonZeros(), b.innerIndexPtr());
}

/// The lower triangle, with a zero wherever a clique joins two unknowns.
Sparse pattern_of(const Objective& objective) {
  const int size = objective.unknowns();
  std::vector<Eigen::Triplet<double>> entries;
  for (int unknown = 0; unknown < size; ++unknown) entries.emplace_back(unknown, unknown, 0);
  std::vector<int> unknowns;
  std::vector<int> last;
  for (std::size_t list = 0; list < objective.lists().size(); ++list) {
    for (int clique = 0; clique < objective.lists()[list].size(); ++clique, unknowns.swap(last)) {
      objective.list_unknowns(list, clique, unknowns);
      if (unknowns == last) continue;
      for (const int row : unknowns) {
        for (const int column : unknowns) {
          if (row > column) entries.emplace_back(row, column, 0);
        }
      }
    }
  }
  Sparse pattern(size, size);
  pattern.setFromTriplets(entries.begin(), entries.end());
  return pattern;
}

/// `entries` are laid out as the pattern's.
void add_patch(const Objective::Patch& patch, const Sparse& pattern, double* entries, double* slopes) {
  const std::size_t count = patch.unknowns.size();
  const int* rows = pattern.innerIndexPtr();
  for (std::size_t b = 0; b < count; ++b) {
    const int column = patch.unknowns[b];
    slopes[column] += patch.slopes[b];
    const int* first = rows + pattern.outerIndexPtr()[column];
    const int* end = rows + pattern.outerIndexPtr()[column + 1];
    // The unknowns of a label follow each other, in the patch and in the column.
    const int* next = first;
    for (std::size_t a = 0; a < count && !patch.rows.empty(); ++a) {
      if (patch.unknowns[a] < column) continue;
      if (next == end || *next != patch.unknowns[a]) next = std::lower_bound(first, end, patch.unknowns[a]);
      double sum = 0;
      for (std::size_t row = 0; row < patch.rows.size(); row += count) sum += patch.rows[row + a] * patch.rows[row + b];
      entries[next++ - rows] += sum;
    }
  }
}

}  // namespace

struct SparseLandscape::State {
  Sparse matrix;               ///< its lower triangle
  std::vector<Vector> shares;  ///< of the entries and then the slopes, from the other sections of the cliques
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
  state_->matrix = pattern_of(objective_);
  double work = 0;
  std::vector<int> unknowns;
  for (std::size_t list = 0; list < objective_.lists().size(); ++list) {
    const int cliques = objective_.lists()[list].size();
    if (cliques > 0) objective_.list_unknowns(list, 0, unknowns);
    work += cliques * (16 + std::pow(unknowns.size(), 2));
  }
  // Each section but the first adds to a matrix of its own, which has to be small beside the section's work.
  const double affordable = work / (60000 + 2.0 * static_cast<double>(state_->matrix.nonZeros() + size));
  state_->shares.resize(std::bit_floor(static_cast<unsigned>(std::clamp(affordable, 1.0, 8.0))) - 1);
  constexpr int small_system = 4000;
  if (size <= small_system) state_->method = State::Method::direct;
}

SparseLandscape::~SparseLandscape() = default;

void SparseLandscape::assemble(Vector& slopes) {
  Sparse& matrix = state_->matrix;
  matrix.coeffs().setZero();
  slopes.assign(matrix.rows(), 0);
  std::vector<Vector>& shares = state_->shares;
  const int sections = static_cast<int>(shares.size()) + 1;
  const std::int64_t stored = matrix.nonZeros();
  // This keeps the sums of a small matrix out of another thread's cache lines.
  constexpr int padding = 16;
  parallel_chunks(sections, 1, [&](int section, int) {
    if (section > 0) shares[section - 1].assign(padding + stored + slopes.size() + padding, 0);
    double* entries = section > 0 ? shares[section - 1].data() + padding : matrix.valuePtr();
    double* own_slopes = section > 0 ? entries + stored : slopes.data();
    objective_.linearize([&](const Objective::Patch& patch) { add_patch(patch, matrix, entries, own_slopes); }, section,
                         sections);
  });
  for (const Vector& share : shares) {
    matrix.coeffs() += view(share).segment(padding, stored).array();
    std::transform(slopes.begin(), slopes.end(), share.begin() + padding + stored, slopes.begin(), std::plus());
  }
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
