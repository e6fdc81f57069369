#include "runtime/solvers/continuous/multigrid.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <array>

namespace mrfc {
namespace {

using Matrix = StencilMatrix<double>;
using Weights = std::array<double, 4>;

constexpr int smoothing_degree = 3;

/// What the entries 2 I - 2 to 2 I + 1 of a finer axis take from entry I of a coarser one.
constexpr Weights spline{0.25, 0.75, 0.75, 0.25};

/// Two grids that differ along one axis, between the `outer` and `inner` entries of the others.
struct Halving {
  Halving(const Shape& grid, std::int64_t axis)
      : outer(element_count({grid.begin(), grid.begin() + axis})),
        fine(grid[axis]),
        coarse((fine + 1) / 2 + 1),
        inner(element_count({grid.begin() + axis + 1, grid.end()})) {}

  /// Calls `work(line)` for each line below `count`, in parallel.
  template <class Work>
  void for_lines(std::int64_t count, std::int64_t length, const Work& work) const {
    const std::int64_t per_task = 1 + 16 * stretch_length / length;
    parallel_ranges((count + per_task - 1) / per_task, [&](std::int64_t begin, std::int64_t end) {
      vectorized([&]() __attribute__((flatten)) {
        for (std::int64_t line = begin * per_task; line < std::min(end * per_task, count); ++line) work(line);
      });
    });
  }

  void add_to_coarse(const double* in, Weights weights, double* out) const {
    const auto add_entry = [&](std::int64_t line, std::int64_t at) {
      Weights own = weights;
      std::array<const double*, 4> from{};
      for (std::int64_t k = 0; k < 4; ++k) {
        const std::int64_t child = std::clamp<std::int64_t>(2 * at - 2 + k, 0, fine - 1);
        from[k] = in + (line * fine + child) * inner;
        if (child != 2 * at - 2 + k) own[k] = 0;
      }
      double* __restrict to = out + (line * coarse + at) * inner;
      for (std::int64_t k = 0, count = inner; k < count; ++k)
        to[k] += (own[0] * from[0][k] + own[1] * from[1][k]) + (own[2] * from[2][k] + own[3] * from[3][k]);
    };
    if (inner > 1) return for_lines(outer * coarse, inner, [&](std::int64_t k) { add_entry(k / coarse, k % coarse); });
    for_lines(outer, fine, [&](std::int64_t line) {
      const Weights own = weights;
      const double* from = in + line * fine;
      double* __restrict to = out + line * coarse;
      const std::int64_t whole = fine / 2;
      for (std::int64_t k = 1; k < whole; ++k)
        to[k] +=
            (own[0] * from[2 * k - 2] + own[1] * from[2 * k - 1]) + (own[2] * from[2 * k] + own[3] * from[2 * k + 1]);
      add_entry(line, 0);
      for (std::int64_t k = whole; k < coarse; ++k) add_entry(line, k);
    });
  }

  void refine(const double* in, double* out) const {
    const auto write_entry = [&](std::int64_t line, std::int64_t at) {
      const double* from = in + (line * coarse + at / 2) * inner;
      double* __restrict to = out + (line * fine + at) * inner;
      const double share = spline[2 + at % 2];
      for (std::int64_t k = 0, count = inner; k < count; ++k) to[k] = share * from[k] + (1 - share) * from[k + count];
    };
    if (inner > 1) return for_lines(outer * fine, inner, [&](std::int64_t k) { write_entry(k / fine, k % fine); });
    for_lines(outer, fine, [&](std::int64_t line) {
      const double* from = in + line * coarse;
      double* __restrict to = out + line * fine;
      for (std::int64_t k = 0, whole = fine / 2; k < whole; ++k) {
        to[2 * k] = spline[2] * from[k] + spline[0] * from[k + 1];
        to[2 * k + 1] = spline[3] * from[k] + spline[1] * from[k + 1];
      }
      write_entry(line, fine - 1);
    });
  }

  std::int64_t outer;
  std::int64_t fine;
  std::int64_t coarse;
  std::int64_t inner;
};

/// What a finer matrix's plane, read from `shift` on, adds to a coarser one's.
struct Contribution {
  int plane;
  std::int64_t shift;
  Coupling coarse;
  Weights weights;
};

std::vector<Contribution> galerkin_terms(const Stencil& fine, std::int64_t axis, std::int64_t coarse_extent) {
  std::vector<Contribution> terms;
  const auto add = [&](int plane, std::int64_t shift, Coupling coupling) {
    const int length = coupling.offset[axis];
    for (int coarse = length / 2 - 2; coarse <= length / 2 + 2; ++coarse) {
      Weights weights{};
      for (int own = 0; own < 4; ++own) {
        const int partner = own + length - 2 * coarse;
        if (partner >= 0 && partner < 4) weights[own] = spline[own] * spline[partner];
      }
      coupling.offset[axis] = coarse;
      if (weights != Weights{} && coupling.is_stored() && std::abs(coarse) < coarse_extent)
        terms.push_back({plane, shift, coupling, weights});
    }
  };
  for (int plane = 0; plane < std::ssize(fine.couplings); ++plane) {
    const Coupling& coupling = fine.couplings[plane];
    add(plane, 0, coupling);
    if (coupling != coupling.reversed()) add(plane, -fine.distance(coupling), coupling.reversed());
  }
  return terms;
}

bool is_cheap_to_factor(const Stencil& stencil) {
  constexpr std::int64_t most_unknowns = 200;
  constexpr std::int64_t widest_band = 12;
  const std::int64_t sites = element_count(stencil.grid);
  return sites * stencil.components <= most_unknowns || sites / std::ranges::max(stencil.grid) <= widest_band;
}

}  // namespace

/// The level before it, halved along one axis. Only a level that has had all its axes halved is smoothed.
struct Multigrid::Level {
  Halving halving;
  std::vector<std::vector<Contribution>> terms;  ///< by the plane that they add to
  bool is_smoothed;
  Matrix matrix;

  double* right() const { return matrix.vector(is_smoothed ? Smoother<double>::work_vectors : 0); }
  double* solution() const { return right() + matrix.start(matrix.stencil().components); }
};

struct Multigrid::Factors {
  void compute(const Matrix& matrix) {
    const Stencil& stencil = matrix.stencil();
    const std::int64_t sites = matrix.sites();
    std::vector<Eigen::Triplet<double, std::int64_t>> entries;
    for (int index = 0; index < std::ssize(stencil.couplings); ++index) {
      const Coupling& coupling = stencil.couplings[index];
      const bool is_diagonal = coupling == coupling.reversed();
      const std::int64_t distance = stencil.distance(coupling);
      for (std::int64_t site = 0; site < sites; ++site) {
        double entry = matrix.plane(index)[site];
        // Outside a mask, coarse grids have unknowns that nothing determines.
        if (is_diagonal) entry = entry > 0 ? entry * (1 + 1e-13) : 1;
        const std::int64_t own = coupling.from * sites + site;
        const std::int64_t partner = coupling.to * sites + site + distance;
        if (entry != 0) entries.emplace_back(std::max(own, partner), std::min(own, partner), entry);
      }
    }
    Eigen::SparseMatrix<double> lower(sites * stencil.components, sites * stencil.components);
    lower.setFromTriplets(entries.begin(), entries.end());
    factors.compute(lower);
  }

  void solve(const Matrix& matrix, const double* right, double* solution) const {
    const std::int64_t sites = matrix.sites();
    Eigen::VectorXd values(factors.rows());
    for (int component = 0; component < matrix.stencil().components; ++component)
      std::copy_n(right + matrix.start(component), sites, &values[component * sites]);
    if (factors.info() == Eigen::Success) {
      values = factors.solve(values).eval();
    } else {
      values.setZero();
    }
    for (int component = 0; component < matrix.stencil().components; ++component)
      std::copy_n(&values[component * sites], sites, solution + matrix.start(component));
  }

  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>> factors;
};

Multigrid::Multigrid(const Matrix& matrix) : finest_(&matrix), coarsest_(std::make_unique<Factors>()) {
  constexpr std::int64_t shortest_halved = 6;
  const auto is_long = [](std::int64_t extent) { return extent >= shortest_halved; };
  for (Stencil stencil = matrix.stencil();
       !is_cheap_to_factor(stencil) && std::ranges::any_of(stencil.grid, is_long);) {
    for (std::int64_t axis = 0; axis < std::ssize(stencil.grid); ++axis) {
      if (!is_long(stencil.grid[axis])) continue;
      const Halving halving(stencil.grid, axis);
      const std::vector<Contribution> terms = galerkin_terms(stencil, axis, halving.coarse);
      std::vector<Coupling> couplings(terms.size());
      std::ranges::transform(terms, couplings.begin(), &Contribution::coarse);
      stencil.grid[axis] = halving.coarse;
      stencil = Stencil(stencil.grid, stencil.components, std::move(couplings));
      std::vector<std::vector<Contribution>> by_plane(stencil.couplings.size());
      for (const Contribution& term : terms) by_plane[stencil.find(term.coarse)].push_back(term);
      const bool is_smoothed = std::none_of(stencil.grid.begin() + axis + 1, stencil.grid.end(), is_long);
      coarser_.push_back({halving,
                          std::move(by_plane),
                          is_smoothed,
                          {stencil, 2 + (is_smoothed ? Smoother<double>::work_vectors : 0)}});
    }
  }
}

Multigrid::~Multigrid() = default;

const Matrix& Multigrid::matrix_at(std::size_t level) const {
  return level == 0 ? *finest_ : coarser_[level - 1].matrix;
}

void Multigrid::update() {
  Smoother(*finest_).update();
  for (std::size_t level = 0; level < coarser_.size(); ++level) {
    auto& [halving, terms, is_smoothed, coarse] = coarser_[level];
    // A coarse grid has few sites, but many planes.
    parallel_ranges(std::ssize(terms), [&](std::int64_t begin, std::int64_t end) {
      for (auto index = static_cast<int>(begin); index < end; ++index) {
        double* plane = coarse.plane(index);
        std::fill_n(plane, coarse.sites(), 0);
        for (const Contribution& term : terms[index])
          halving.add_to_coarse(matrix_at(level).plane(term.plane) + term.shift, term.weights, plane);
      }
    });
    if (is_smoothed) Smoother(coarse).update();
  }
  coarsest_->compute(matrix_at(coarser_.size()));
}

void Multigrid::cycle(std::size_t level, const double* right, double* solution) const {
  const Matrix& matrix = matrix_at(level);
  if (level == coarser_.size()) return coarsest_->solve(matrix, right, solution);
  const Smoother smoother(matrix);
  const bool is_smoothed = level == 0 || coarser_[level - 1].is_smoothed;
  if (is_smoothed) smoother.smooth_down(right, solution, smoothing_degree);
  const Level& next = coarser_[level];
  const int components = matrix.stencil().components;
  for (int component = 0; component < components; ++component) {
    double* gathered = next.right() + next.matrix.start(component);
    for_each_entry(next.matrix.sites(), [gathered](std::int64_t k) { gathered[k] = 0; });
    next.halving.add_to_coarse(
        (is_smoothed ? smoother.vector(Smoother<double>::residual) : right) + matrix.start(component), spline,
        gathered);
  }
  cycle(level + 1, next.right(), next.solution());
  for (int component = 0; component < components; ++component) {
    next.halving.refine(
        next.solution() + next.matrix.start(component),
        (is_smoothed ? smoother.vector(Smoother<double>::direction) : solution) + matrix.start(component));
  }
  if (is_smoothed) smoother.smooth_up(solution, smoothing_degree);
}

std::int64_t Multigrid::bytes() const {
  std::int64_t bytes = 0;
  for (const Level& level : coarser_) bytes += level.matrix.bytes();
  return bytes;
}

}  // namespace mrfc
