#include "runtime/solvers/continuous/grid_landscape.h"

#include <algorithm>
#include <map>
#include <utility>
#include <variant>

#include "runtime/solvers/continuous/chart.h"
#include "runtime/solvers/continuous/stencil_system.h"

namespace mrfc {
namespace {

using Run = RunList::Run;

/// weight * a * b, by the numbers of three outputs, goes to a coupling at the slot of a member.
struct Addend {
  int weight;
  int a;
  int b;
  int member;
  Coupling coupling;
  int plane = none;
};

/// What each run adds to the matrix. Runs whose members lie alike share their addends.
class Patterns {
 public:
  Patterns(const Problem& problem, const RunList& runs, const Planes& planes, const Shape& grid) {
    std::map<std::vector<int>, int> known;
    std::vector<int> key;
    for (const Run& run : runs.runs()) {
      const TermDescription& term = problem.model().terms[run.term];
      const std::vector<Planes::Source>& sources = planes.of_term(run.term);
      // For each component: whether it is read, and its offset from the first that is.
      key.assign(1, run.term);
      int origin = kernel::no_slot;
      for (const Planes::Source& source : sources) {
        const int slot = runs.slot(run, source.member);
        if (origin == kernel::no_slot) origin = slot;
        key.push_back(slot != kernel::no_slot);
        key.resize(key.size() + grid.size());
        for (int axis = 1, own = slot, first = origin;
             std::cmp_less_equal(axis, grid.size()) && slot != kernel::no_slot; ++axis) {
          const auto extent = static_cast<int>(grid.end()[-axis]);
          key.end()[-axis] = own % extent - first % extent;
          own /= extent;
          first /= extent;
        }
      }
      const auto [entry, is_new] = known.try_emplace(key, addends_.size());
      constexpr std::size_t most_patterns = 2000;
      if (known.size() > most_patterns) return;
      if (is_new) add_pattern(term.relaxation.value(), sources, std::span(key).subspan(1), grid.size());
      of_run_.push_back(entry->second);
    }
    stencil_ = find_stencil(grid, static_cast<int>(planes.all().size()));
  }

  /// Nothing where the cliques are too irregular to be stencils.
  const std::optional<Stencil>& stencil() const { return stencil_; }
  const std::vector<Addend>& of_run(std::size_t run) const { return addends_[of_run_[run]]; }

 private:
  void add_pattern(const Relaxation& relaxation, const std::vector<Planes::Source>& sources,
                   std::span<const int> places, std::size_t rank) {
    const auto place_of = [&](int component) { return places.subspan(component * (1 + rank), 1 + rank); };
    std::vector<Addend>& addends = addends_.emplace_back();
    auto weight = static_cast<int>(sources.size());
    for (const Components& reach : relaxation.reaches) {
      for (int a = 0; a < std::ssize(reach); ++a) {
        for (int b = 0; b < std::ssize(reach); ++b) {
          if (!place_of(reach[a])[0] || !place_of(reach[b])[0]) continue;
          Coupling coupling{Offset(rank), sources[reach[a]].plane, sources[reach[b]].plane};
          for (std::size_t axis = 0; axis < rank; ++axis)
            coupling.offset[axis] = place_of(reach[b])[1 + axis] - place_of(reach[a])[1 + axis];
          if (coupling.is_stored())
            addends.push_back({weight, weight + 1 + a, weight + 1 + b, sources[reach[a]].member, std::move(coupling)});
        }
      }
      weight += 1 + static_cast<int>(reach.size());
    }
  }

  std::optional<Stencil> find_stencil(const Shape& grid, int components) {
    std::vector<Coupling> couplings;
    for (const std::vector<Addend>& addends : addends_) {
      for (const Addend& addend : addends) couplings.push_back(addend.coupling);
    }
    Stencil stencil(grid, components, std::move(couplings));
    constexpr std::int64_t most_for_each_component = 200;
    if (std::ssize(stencil.couplings) > most_for_each_component * components) return std::nullopt;
    for (std::vector<Addend>& addends : addends_) {
      for (Addend& addend : addends) addend.plane = stencil.find(addend.coupling);
    }
    return stencil;
  }

  std::vector<std::vector<Addend>> addends_;
  std::vector<int> of_run_;
  std::optional<Stencil> stencil_;
};

class GridLandscape : public Landscape {
 public:
  GridLandscape(const Problem& problem, const RunList& runs, Planes planes, Patterns patterns, Labeling& point)
      : model_(&problem.model()),
        runs_(&runs),
        planes_(std::move(planes)),
        patterns_(std::move(patterns)),
        point_(&point),
        data_(problem),
        system_(std::in_place_index<0>, patterns_.stencil().value()) {
    for (int term = 0; term < std::ssize(model_->terms); ++term) {
      const std::optional<Relaxation>& relaxation = model_->terms[term].relaxation;
      if (!relaxation) continue;
      most_outputs_ = std::max(most_outputs_, output_count(*relaxation, planes_.of_term(term).size()));
      is_quadratic_ &= relaxation->split && !relaxation->has_kinks;
    }
  }

  void ease(Easing easing) override { data_.ease(easing); }
  const Labeling& point() const override { return *point_; }
  bool is_step_exact() const override { return is_quadratic_ && has_converged_ && blocked_.empty(); }
  std::int64_t bytes() const override {
    return runs_->bytes() + std::visit([](const auto& system) { return system.bytes(); }, system_);
  }
  double curvature_along(const Vector& step) override {
    return std::visit([&](auto& system) { return system.curvature_along(step); }, system_);
  }

  double value() const override {
    const double total =
        over_runs(false, [](std::size_t, const Run& run, const double* outputs) { return sum(outputs, run.count); });
    return total > -INFINITY ? total : INFINITY;
  }

  void move(const Labeling& from, const Vector& step, double share) override {
    for (const Planes::Plane& plane : planes_.all()) {
      for_each_entry(plane.slots, [plane, share, before = &from[plane.field].values[plane.component],
                                   along = &step[plane.start], after = values_of(plane)](std::int64_t k) {
        after[k * plane.label_size] =
            std::min(std::max(before[k * plane.label_size] + share * along[k], plane.low), plane.high);
      });
    }
  }

  void assemble(Vector& slopes) override {
    slopes.assign(planes_.unknowns(), 0);
    std::visit([&](auto& system) { assemble(system, slopes); }, system_);
  }

  void solve(Vector& right, const StepRequest& request) override {
    // The first solve shows if the system is stiff.
    const bool is_exact = std::exchange(is_first_solve_, false) || !is_reweighted(*model_);
    const auto attempt = [&](auto& system) {
      return has_converged_ = system.solve(right, request, is_exact ? close_tolerance : rough_tolerance);
    };
    if (!std::visit(attempt, system_) && is_exact && system_.index() == 0) {
      system_.emplace<1>(patterns_.stencil().value());
      Vector slopes;
      assemble(slopes);
      std::visit(attempt, system_);
    }
    std::visit([&](const auto& system) { system.read_solution(right); }, system_);
    for (const std::int64_t unknown : blocked_) right[unknown] = 0;
  }

 private:
  double* values_of(const Planes::Plane& plane) const { return &(*point_)[plane.field].values[plane.component]; }

  /// Adds up `use(number, run, outputs)`. A value alone that faults counts as infinite.
  template <class Use>
  double over_runs(bool with_slopes, const Use& use) const {
    const std::vector<const void*> labeling = addresses_of(*point_);
    return runs_->over_bands([&](std::size_t begin, std::size_t end) {
      Vector outputs((with_slopes ? most_outputs_ : 1) * kernel::run_length);
      double total = 0;
      for (std::size_t number = begin; number < end; ++number) {
        const Run& run = runs_->runs()[number];
        const int function = model_->terms[run.term].relaxation.value().function;
        const bool is_sound = runs_->evaluate(run, function, data_.data(), labeling, with_slopes, outputs.data());
        total += is_sound || with_slopes
                     ? vectorized([&]() __attribute__((flatten)) { return use(number, run, outputs.data()); })
                     : INFINITY;
      }
      return total;
    });
  }

  template <class T>
  void assemble(StencilSystem<T>& system, Vector& slopes) {
    const std::vector<T*>& entries = system.reset();
    over_runs(true, [&](std::size_t number, const Run& run, const double* outputs) {
      const int count = run.count;
      const auto output = [&](std::size_t index) { return outputs + index * kernel::run_length; };
      const std::vector<Planes::Source>& sources = planes_.of_term(run.term);
      for (std::size_t component = 0; component < sources.size(); ++component) {
        const int slot = runs_->slot(run, sources[component].member);
        if (slot == kernel::no_slot) continue;
        double* __restrict to = &slopes[planes_.all()[sources[component].plane].start + slot];
        for (int k = 0; k < count; ++k) to[k] += output(component)[k];
      }
      for (const Addend& addend : patterns_.of_run(number)) {
        T* __restrict to = entries[addend.plane] + runs_->slot(run, addend.member);
        const double* weight = output(addend.weight);
        const double* a = output(addend.a);
        const double* b = output(addend.b);
        for (int k = 0; k < count; ++k) to[k] += static_cast<T>(2 * std::max(weight[k], 0.0) * a[k] * b[k]);
      }
      return 0.0;
    });
    blocked_.clear();
    for (const Planes::Plane& plane : planes_.all()) {
      if (plane.low > -INFINITY || plane.high < INFINITY) find_blocked(plane, slopes);
    }
    for (const std::int64_t unknown : blocked_) {
      system.isolate(unknown);
      slopes[unknown] = 0;
    }
  }

  void find_blocked(const Planes::Plane& plane, const Vector& slopes) {
    const auto blocks = [plane, values = values_of(plane), own = &slopes[plane.start]](std::int64_t slot) {
      return is_blocked(values[slot * plane.label_size], plane.low, plane.high, own[slot]);
    };
    // Few stretches have any, and counting them vectorizes.
    std::vector<std::int64_t> counts(plane.slots / stretch_length + 1);
    over_stretches(plane.slots, [&](std::int64_t first, std::int64_t length) {
      std::int64_t count = 0;
      for (std::int64_t slot = first; slot < first + length; ++slot) count += blocks(slot) ? 1 : 0;
      counts[first / stretch_length] = count;
    });
    for (std::int64_t stretch = 0; stretch < std::ssize(counts); ++stretch) {
      for (std::int64_t slot = stretch * stretch_length, left = counts[stretch]; left > 0; ++slot) {
        if (!blocks(slot)) continue;
        blocked_.push_back(plane.start + slot);
        --left;
      }
    }
  }

  const Description* model_;
  const RunList* runs_;
  Planes planes_;
  Patterns patterns_;
  Labeling* point_;
  EasedData data_;
  std::variant<StencilSystem<float>, StencilSystem<double>> system_;
  std::vector<std::int64_t> blocked_;
  std::size_t most_outputs_ = 0;
  bool is_quadratic_ = true;
  bool is_first_solve_ = true;
  bool has_converged_ = false;
};

}  // namespace

int continuous_grid(const Description& model) {
  int sites = none;
  for (const FieldDescription& field : model.fields) {
    if (field.is_discrete()) continue;
    const bool fits =
        field.kind == FieldDescription::Kind::interval && model.sites[field.sites].kind == SitesDescription::Kind::grid;
    if (!fits || (sites != none && sites != field.sites)) return none;
    sites = field.sites;
  }
  return sites;
}

std::unique_ptr<Landscape> make_grid_landscape(const Problem& problem, const RunList& runs, Labeling& point) {
  const int sites = continuous_grid(problem.model());
  if (sites == none) return nullptr;
  Planes planes(problem);
  // Small problems are solved directly, which is more exact.
  constexpr int least_unknowns = 600;
  if (planes.unknowns() < least_unknowns) return nullptr;
  Patterns patterns(problem, runs, planes, problem.model().sites[sites].shape);
  if (!patterns.stencil()) return nullptr;
  constexpr double vectors_of_the_descent = 20;
  require_memory(vectors_of_the_descent * sizeof(double) * static_cast<double>(planes.unknowns()),
                 "the continuous solver");
  return std::make_unique<GridLandscape>(problem, runs, std::move(planes), std::move(patterns), point);
}

}  // namespace mrfc
