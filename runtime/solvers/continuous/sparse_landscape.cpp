#include "runtime/solvers/continuous/sparse_landscape.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "runtime/solvers/continuous/symmetric_matrix.h"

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
  for (std::size_t list = 0; list < objective.lists().size(); ++list) {
    for (int clique = 0; clique < objective.lists()[list].size(); ++clique) {
      const std::span unknowns = objective.unknowns_of(list, clique);
      if (clique > 0 && std::ranges::equal(unknowns, objective.unknowns_of(list, clique - 1))) continue;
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
  Paged<char> is_blocked;
  Vector diagonal;                       ///< damped
  std::optional<SymmetricMatrix> whole;  ///< unless the method is direct
  bool is_reweighted = false;
  Eigen::SimplicialLDLT<Sparse> factors;
  bool is_first_solve = true;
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
  constexpr int small_system = 4000;
  const Sparse& matrix = state_->matrix = pattern_of(objective_);
  if (size > small_system) state_->whole.emplace(std::span(matrix.outerIndexPtr(), size + 1), matrix.innerIndexPtr());
  state_->is_reweighted = is_reweighted(problem.model());
  double work = 0;
  for (std::size_t list = 0; list < objective_.lists().size(); ++list) {
    const int cliques = objective_.lists()[list].size();
    if (cliques > 0) work += cliques * (16 + std::pow(objective_.unknowns_of(list, 0).size(), 2));
  }
  // Each section but the first adds to a matrix of its own, which has to be small beside the section's work.
  const double affordable = work / (60000 + 2.0 * static_cast<double>(state_->matrix.nonZeros() + size));
  state_->shares.resize(std::bit_floor(static_cast<unsigned>(std::clamp(affordable, 1.0, 8.0))) - 1);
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
  const auto add_shares = [&](double* sums, std::int64_t count, std::int64_t start) {
    parallel_chunks(count, light_chunk, [&](std::int64_t begin, std::int64_t end) {
      for (const Vector& share : shares)
        std::transform(sums + begin, sums + end, &share[start + begin], sums + begin, std::plus());
    });
  };
  add_shares(matrix.valuePtr(), stored, padding);
  add_shares(slopes.data(), std::ssize(slopes), padding + stored);
  const Paged<char>& is_blocked = state_->is_blocked;
  objective_.block(slopes, state_->is_blocked);
  if (std::ranges::find(is_blocked, 1) == is_blocked.end()) return;
  parallel_each(matrix.cols(), [&](Eigen::Index column) {
    for (Sparse::InnerIterator entry(matrix, column); entry; ++entry) {
      if (entry.row() != column && (is_blocked[entry.row()] || is_blocked[column])) entry.valueRef() = 0;
    }
  });
}

double SparseLandscape::curvature_along(const Vector& step) {
  const auto of_column = [&](Eigen::Index column) {
    double sum = 0;
    for (Sparse::InnerIterator entry(state_->matrix, column); entry; ++entry)
      sum += (entry.row() == column ? 1 : 2) * entry.value() * step[entry.row()];
    return sum * step[column];
  };
  return parallel_sum(state_->matrix.cols(), of_column, light_chunk / 4);
}

void SparseLandscape::solve(Vector& right, const StepRequest& request) {
  State& state = *state_;
  const Sparse& matrix = state.matrix;
  const auto size = static_cast<int>(right.size());
  const auto undamped = [&](int unknown) { return matrix.valuePtr()[matrix.outerIndexPtr()[unknown]]; };
  const DampedDiagonal<double> damp(request, parallel_sum(size, undamped) / size);
  state.diagonal.resize_for_overwrite(size);
  parallel_each(size, [&](int unknown) { state.diagonal[unknown] = damp(undamped(unknown)); });
  if (state.whole) {
    const bool is_trial = std::exchange(state.is_first_solve, false);
    const Vector wanted = is_trial ? right : Vector();
    state.whole->assign(matrix.valuePtr());
    constexpr int most_iterations = 50;
    const double tolerance = is_trial || !state.is_reweighted ? close_tolerance : rough_tolerance;
    // A system that is stiff from the start, as a thin plate's is, will stay so.
    constexpr int largest_factored = 300000;
    if (!state.whole->solve(right, state.diagonal, tolerance, most_iterations) && is_trial &&
        size <= largest_factored) {
      state.whole.reset();
      right = wanted;
    }
  }
  if (!state.whole) {
    Sparse damped = matrix;
    damped.diagonal() = view(state.diagonal);
    state.factor(damped);
    Eigen::VectorXd solution = Eigen::VectorXd::Zero(size);
    if (state.factors.info() == Eigen::Success) solution = state.factors.solve(view(right));
    std::ranges::copy(solution, right.begin());
  }
  parallel_each(size, [&](int unknown) { right[unknown] = state.is_blocked[unknown] ? 0 : right[unknown]; });
}

std::int64_t SparseLandscape::bytes() const {
  const std::int64_t lower = state_->matrix.nonZeros() * std::int64_t{sizeof(double) + sizeof(int)};
  return state_->whole ? lower + static_cast<std::int64_t>(state_->whole->bytes()) : 3 * lower;
}

}  // namespace mrfc
