#include "runtime/solvers/continuous/grid_landscape.h"

#include <Eigen/Core>
#include <algorithm>
#include <array>
#include <set>

#include "runtime/solvers/continuous/chart.h"
#include "runtime/solvers/continuous/stencil_matrix.h"

namespace mrfc {
namespace {

using Reals = Eigen::Map<Eigen::ArrayXd>;

/// Up to kernel::run_length cliques, each one further along the last axis than the one before.
struct Run {
  int term;
  int count;
  std::size_t clique;  ///< where the first one starts in `numbers_`, followed by its members' slots
  std::size_t slots;
};

class GridLandscape : public Landscape {
 public:
  GridLandscape(const Problem& problem, Labeling& point)
      : problem_(&problem),
        point_(&point),
        chart_(problem.model().fields[0]),
        data_(problem),
        matrix_(problem.sites_of(0).slot_count(), list_runs()) {}

  void ease(Easing easing) override { data_.ease(easing); }
  const Labeling& point() const override { return *point_; }
  std::int64_t bytes() const override { return matrix_.bytes(); }
  double curvature_along(const Vector& step) override { return matrix_.curvature_along(step); }

  double value() const override {
    long double sum = 0;
    for (const Run& run : runs_) sum += evaluate(run, false) ? output(run, 0).sum() : INFINITY;
    return sum > -INFINITY ? static_cast<double>(sum) : INFINITY;
  }

  void move(const Labeling& from, const Vector& step, double share) override {
    const FieldDescription& field = problem_->model().fields[0];
    Vector& values = point_->front().values;
    for (std::size_t k = 0; k < step.size(); ++k)
      values[k] = std::min(std::max(from[0].values[k] + share * step[k], field.low[0]), field.high[0]);
  }

  Vector assemble() override {
    const Vector& values = point_->front().values;
    Vector slopes(values.size());
    matrix_.clear();
    for (const Run& run : runs_) add(run, slopes);
    blocked_.clear();
    for (int site = 0; site < std::ssize(slopes); ++site) {
      if (!chart_.is_blocked(&values[site], 0, slopes[site])) continue;
      matrix_.isolate(blocked_.emplace_back(site));
      slopes[site] = 0;
    }
    return slopes;
  }

  Vector solve(const Vector& right, double damping, double shift) override {
    Vector solution = matrix_.solve(right, damping, shift, tolerance_, converged_);
    for (const int site : blocked_) solution[site] = 0;
    return solution;
  }

  /// A trial solve, which also sets how exact the later ones are.
  bool suits_floats() {
    solve(assemble(), 0, 0);
    // Weights that change with every step are not worth an exact solve.
    const auto is_reweighted = [](const TermDescription& term) {
      return term.relaxation && (term.relaxation->has_kinks || !term.relaxation->is_convex);
    };
    if (std::ranges::any_of(problem_->model().terms, is_reweighted)) tolerance_ = 0.1;
    const float greatest = Eigen::Map<Eigen::ArrayXf>(matrix_.plane(0), problem_->sites_of(0).slot_count()).maxCoeff();
    return converged_ && greatest > 1e-18 && greatest < 1e18;
  }

 private:
  const TermDescription& term_of(const Run& run) const { return problem_->model().terms[run.term]; }

  /// Returns the offsets between the slots of members.
  std::vector<int> list_runs() {
    std::set<int> offsets{0};
    for (int term = 0; term < std::ssize(problem_->model().terms); ++term) {
      const CliqueSet& cliques = problem_->cliques(term);
      for (std::int64_t block = 0; block < cliques.block_count() && problem_->model().terms[term].relaxation; ++block) {
        cliques.for_runs_of_block(block, [&](const CliqueRun& run) { add_runs(term, run); });
      }
    }
    for (const Run& run : runs_) {
      const std::span slots(&numbers_[run.slots], term_of(run).members.size());
      for (const int a : slots) {
        for (const int b : slots) offsets.insert(std::abs(a - b));
      }
      outputs_.resize(std::max(
          outputs_.size(), kernel::run_length * (1 + slots.size()) * (1 + term_of(run).relaxation.value().residuals)));
    }
    return {offsets.begin(), offsets.end()};
  }

  /// Keeps the part of a run in which every member is on the grid.
  void add_runs(int index, const CliqueRun& run) {
    const TermDescription& term = problem_->model().terms[index];
    const Shape& shape = problem_->sites_of(0).shape();
    const auto rank = static_cast<int>(shape.size());
    std::int64_t begin = 0;
    std::int64_t end = run.count;
    std::vector<std::int64_t> slots;
    for (const Member& member : term.members) {
      std::int64_t& slot = slots.emplace_back();
      for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t at = std::int64_t{run.first[member.variable * rank + axis]} + member.offset[axis];
        if (axis + 1 < rank && (at < 0 || at >= shape[axis])) return;
        if (axis + 1 == rank) std::tie(begin, end) = std::pair(std::max(begin, -at), std::min(end, shape[axis] - at));
        slot = slot * shape[axis] + at;
      }
    }
    const auto coordinates = static_cast<int>(term.domain.variables.size()) * rank;
    for (; begin < end; begin += kernel::run_length) {
      const auto count = static_cast<int>(std::min<std::int64_t>(kernel::run_length, end - begin));
      runs_.push_back({index, count, numbers_.size(), numbers_.size() + coordinates + 1});
      for (int entry = 0; entry <= coordinates; ++entry) {
        numbers_.push_back(run.first[entry] +
                           (entry < coordinates && entry % rank == rank - 1 ? static_cast<int>(begin) : 0));
      }
      for (const std::int64_t slot : slots) numbers_.push_back(static_cast<int>(slot + begin));
    }
  }

  bool evaluate(const Run& run, bool with_slopes) const {
    return problem_->function(term_of(run).relaxation.value().function)
        .run_linearize(data_.data(), &numbers_[run.clique], run.count, point_->front().values.data(),
                       &numbers_[run.slots], with_slopes, outputs_.data());
  }

  Reals output(const Run& run, std::size_t index) const { return {&outputs_[index * kernel::run_length], run.count}; }

  void add(const Run& run, Vector& slopes) {
    evaluate(run, true);
    const std::size_t arity = term_of(run).members.size();
    const int* slots = &numbers_[run.slots];
    for (std::size_t a = 0; a < arity; ++a) Reals(&slopes[slots[a]], run.count) += output(run, 1 + a);
    for (std::size_t residual = 1; std::cmp_less_equal(residual, term_of(run).relaxation.value().residuals);
         ++residual) {
      const std::size_t weight = residual * (1 + arity);
      for (std::size_t a = 0; a < arity; ++a) {
        for (std::size_t b = 0; b < arity; ++b) {
          if (slots[a] > slots[b]) continue;
          Eigen::Map<Eigen::ArrayXf>(matrix_.plane(slots[b] - slots[a]) + slots[a], run.count) +=
              (2 * output(run, weight).max(0) * output(run, weight + 1 + a) * output(run, weight + 1 + b))
                  .cast<float>();
        }
      }
    }
  }

  const Problem* problem_;
  Labeling* point_;
  Chart chart_;
  EasedData data_;
  std::vector<Run> runs_;
  std::vector<int> numbers_;
  mutable Vector outputs_;
  StencilMatrix matrix_;
  std::vector<int> blocked_;
  double tolerance_ = 1e-3;
  bool converged_ = false;
};

}  // namespace

std::unique_ptr<Landscape> make_grid_landscape(const Problem& problem, Labeling& point, Easing easing) {
  const Description& model = problem.model();
  // Small problems are solved directly, which is more exact.
  constexpr int least_sites = 4000;
  if (model.fields.size() != 1 || problem.sites_of(0).has_gaps() || problem.sites_of(0).slot_count() < least_sites)
    return nullptr;
  for (const TermDescription& term : model.terms) {
    if (!term.relaxation) continue;
    // Across a wrapped edge, the offsets between slots would span the grid.
    const bool wraps = term.domain.neighborhood != none && model.neighborhoods[term.domain.neighborhood].wrap;
    if (wraps || !problem.function(term.relaxation->function).run_linearize) return nullptr;
  }
  auto landscape = std::make_unique<GridLandscape>(problem, point);
  landscape->ease(easing);
  return landscape->suits_floats() ? std::move(landscape) : nullptr;
}

}  // namespace mrfc
