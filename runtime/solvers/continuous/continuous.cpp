#include "runtime/solvers/continuous/continuous.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/solvers/continuous/convex.h"
#include "runtime/solvers/continuous/grid_landscape.h"
#include "runtime/solvers/continuous/label_fusion.h"
#include "runtime/solvers/continuous/label_scan.h"
#include "runtime/solvers/continuous/minimizer.h"
#include "runtime/solvers/continuous/pose_search.h"
#include "runtime/solvers/continuous/sparse_landscape.h"
#include "runtime/solvers/continuous/split_energy.h"
#include "runtime/solvers/planner.h"

namespace mrfc {
namespace {

bool any_term(const Description& model, bool Relaxation::* trait, bool value = true) {
  return std::ranges::any_of(
      model.terms, [&](const TermDescription& term) { return term.relaxation && *term.relaxation.*trait == value; });
}

bool has_discrete_field(const Description& model) {
  return std::ranges::any_of(model.fields, &FieldDescription::is_discrete);
}

/// Whether each discrete label is a switch of one clique, so that a relaxation that is not eased is the energy.
bool has_only_switches(const Description& model) {
  return std::ranges::all_of(model.terms,
                             [&](const TermDescription& term) {
                               const auto discrete = std::ranges::count_if(term.members, [&](const Member& member) {
                                 return model.fields[member.field].is_discrete();
                               });
                               return discrete == (term.relaxation ? std::ssize(term.relaxation->switches) : 0);
                             }) &&
         std::ranges::none_of(model.fields, &FieldDescription::counts_uses);
}

void set_switches(const Problem& problem, const RunList& runs, Labeling& point) {
  const std::vector<const void*> labeling = addresses_of(point);
  // No two cliques share a switch.
  parallel_chunks(runs.runs().size(), 256, [&](std::size_t begin, std::size_t end) {
    std::array<double, kernel::run_length> best{};
    for (const RunList::Run& run : std::span(runs.runs()).subspan(begin, end - begin)) {
      const TermDescription& term = problem.model().terms[run.term];
      for (const auto& [member, function] : term.relaxation.value().switches) {
        if (runs.slot(run, member) == kernel::no_slot) continue;
        runs.evaluate(run, function, problem.data(), labeling, false, best.data());
        std::transform(best.begin(), best.begin() + run.count,
                       &point[term.members[member].field].indices[runs.slot(run, member)],
                       [](double label) { return static_cast<int>(label); });
      }
    }
  });
}

bool has_global_start(const Description& model) {
  for (int field = 0; field < std::ssize(model.fields); ++field) {
    if (model.fields[field].is_transform() || needs_label_scan(model, field)) return true;
  }
  return false;
}

/// How far the continuous labels lie from their mean, or 1 where they are all the same.
double spread_of(const Labeling& point) {
  double spread = 0;
  for (const FieldLabels& field : point) {
    const auto count = static_cast<double>(field.values.size());
    double mean = 0;
    double deviation = 0;
    for (const double value : field.values) mean += value / count;
    for (const double value : field.values) deviation += std::abs(value - mean) / count;
    if (deviation > 1e-9 * std::abs(mean)) spread = std::max(spread, deviation);
  }
  return spread > 0 ? spread : 1;
}

std::vector<std::string> describe_descent(const Description& model) {
  std::vector<std::string> steps;
  for (int index = 0; index < std::ssize(model.fields); ++index) {
    const FieldDescription& field = model.fields[index];
    if (field.is_transform())
      steps.push_back(fmt::format("a start for '{}' from fits to small random subsets", field.name));
    if (needs_label_scan(model, index))
      steps.push_back(fmt::format("a start for '{}' from a lattice of labels, since its costs are rugged", field.name));
  }
  if (steps.empty() && any_term(model, &Relaxation::is_robust))
    steps.emplace_back("graduated non-convexity, since the energy is robust");
  const bool is_convex = !any_term(model, &Relaxation::is_convex, false) && !has_discrete_field(model) &&
                         std::ranges::none_of(model.fields, &FieldDescription::is_transform);
  const char* aim = is_convex         ? "the global minimum, since the energy is convex"
                    : is_split(model) ? "the global minimum, if no weight is negative"
                                      : "a local minimum";
  steps.push_back(fmt::format("Gauss-Newton steps{}, toward {}",
                              has_only_switches(model) ? "" : " in turn with the discrete solvers", aim));
  return steps;
}

class ContinuousRun {
 public:
  explicit ContinuousRun(Workspace& workspace)
      : workspace_(&workspace),
        problem_(&workspace.problem),
        model_(&problem_->model()),
        monitor_(&workspace.monitor),
        point_(monitor_->best() ? *monitor_->best() : blank_labeling(*problem_)),
        runs_(*problem_),
        has_kinks_(any_term(*model_, &Relaxation::has_kinks)),
        is_relaxation_exact_(has_only_switches(*model_)),
        constant_(constant_energy(*problem_, point_)),
        energy_(monitor_->energy()) {}

  void run() {
    if (!monitor_->best() || has_discrete_field(*model_)) settle_discrete();
    if (has_kinks_ && energy_ < INFINITY && run_primal_dual(*problem_, runs_, point_, *monitor_)) return;
    for (const std::string& step : describe_descent(*model_)) monitor_->log_step("newton", step);
    landscape_ = make_grid_landscape(*problem_, runs_, point_);
    if (!landscape_)
      landscape_ = std::make_unique<SparseLandscape>(*problem_, list_continuous_cliques(*problem_), point_);
    // The width of a kink follows from the spread of the labels, which a blank start does not show.
    if (has_kinks_ && !has_global_start(*model_) && monitor_->bound() == -INFINITY)
      descend_eased({.rounding = rounding(100), .severity = Easing::least_severity}, {.steps = 2, .least_gain = 1e-3});
    if (has_global_start(*model_)) {
      start_globally();
    } else if (any_term(*model_, &Relaxation::is_robust)) {
      graduate();
    }
    constexpr int most_rounds = 30;
    for (int round = 0; round < most_rounds && !monitor_->done(); ++round) {
      const double before = energy_;
      descend();
      if (is_relaxation_exact_ || !(before - energy_ > 1e-6 * std::abs(energy_))) break;
    }
    monitor_->log_memory(landscape_->bytes());
    landscape_.reset();
    minimizer_.reset();
    if (!has_kinks_ && !monitor_->done()) bound_from(*problem_, runs_, point_, *monitor_);
  }

 private:
  /// Gives the discrete labels their best values for the continuous ones, and offers the result.
  void settle_discrete() {
    if (!is_relaxation_exact_) {
      const SolveOptions options{.seed = monitor_->options().seed};
      Monitor monitor(*monitor_, options);
      monitor.offer(point_);
      Workspace discrete(*problem_, monitor, workspace_->compiler);
      try {
        run_discrete_planner(discrete);
      } catch (const Abandoned&) {
        discrete.flush();
      }
      for (std::size_t field = 0; field < point_.size(); ++field)
        point_[field].indices = monitor.best().value()[field].indices;
    } else if (has_discrete_field(*model_)) {
      set_switches(*problem_, runs_, point_);
    }
    if (landscape_ && has_discrete_field(*model_)) landscape_->read_labels();
    energy_ = monitor_->offer(point_);
  }

  void start_globally() {
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      // The caller's start is the one to refine.
      if (monitor_->options().init.contains(model_->fields[field].name)) continue;
      if (model_->fields[field].is_transform()) search_poses(workspace_->problem, point_, field, *monitor_);
      if (needs_label_scan(*model_, field)) start_from_scan(field);
    }
    landscape_->read_labels();
    if (landscape_->value() < INFINITY) settle_discrete();
  }

  void descend_eased(Easing easing, DescentLimits limits) {
    landscape_->ease(easing);
    const bool is_energy = is_relaxation_exact_ && easing.rounding == 0 && easing.severity == 1;
    if (is_energy) limits.target = monitor_->options().target.value_or(-INFINITY) - constant_;
    minimizer_->minimize(*landscape_, limits, [&](double value) {
      if (is_energy) monitor_->expect(value + constant_);
      monitor_->end_iteration();
      return !monitor_->done();
    });
  }

  double rounding(double share) const { return has_kinks_ ? share * spread_of(point_) : 0; }

  /// Takes each route from the present point, and ends where the lowest of them did. Where `sites` is a set, each of
  /// its sites may instead end where another route did.
  void take_best_of(std::size_t routes, Easing judged, int sites, const std::function<void(std::size_t)>& take) {
    const Labeling start = point_;
    Labeling best = start;
    double least = INFINITY;
    for (std::size_t route = 0; route < routes && (route == 0 || !monitor_->done()); ++route) {
      go_to(start);
      take(route);
      landscape_->ease(judged);
      double value = landscape_->value();
      if (sites != none && std::max(least, value) < INFINITY && !monitor_->done()) {
        Labeling fused = value < least ? point_ : best;
        // Two local minima differ a little everywhere, and most sites would only slow the cut.
        constexpr double negligible_share = 0.1;
        if (fuse_labelings(*problem_, sites, value < least ? best : point_, fused, *monitor_, negligible_share))
          go_to(fused);
        value = landscape_->value();
      }
      if (value >= least) continue;
      least = value;
      copy_values(point_, best);
    }
    go_to(best);
  }

  void go_to(const Labeling& other) { copy_values(other, point_); }

  void start_from_scan(int field) {
    std::vector<Vector> starts = scan_labels(workspace_->problem, point_, field, *monitor_);
    if (model_->fields[field].init != none) starts.push_back(point_[field].values);
    std::ranges::copy(starts[0], point_[field].values.begin());
    take_best_of(starts.size(), {}, none, [&](std::size_t route) {
      std::ranges::copy(starts[route], point_[field].values.begin());
      descend_eased({rounding(1e-2)}, {.steps = 6, .least_gain = 1e-3});
    });
  }

  /// A slow rise of the severity finds the breaks that are there. A jump from plain squares adds none that are not.
  void graduate() {
    // At full severity, labels that interact count as they are, and they are yet to be found.
    const double last = is_relaxation_exact_ ? 1 : 0.99;
    std::vector<Vector> routes{{Easing::least_severity, last},
                               {0.002, 0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.62, 0.75, 0.88, last}};
    // The caller's start may already be in the right valley.
    if (!monitor_->options().init.empty()) routes.push_back({last});
    const int sites = std::ranges::find_if_not(model_->fields, &FieldDescription::is_discrete)->sites;
    take_best_of(routes.size(), {.severity = last}, is_relaxation_exact_ ? sites : none, [&](std::size_t route) {
      for (const double severity : routes[route]) {
        // Routes are compared where they end, so only their last stage has to settle.
        // The weights change too fast for older steps to be worth their memory.
        const bool is_last = severity == last;
        const DescentLimits limits{.steps = is_last ? 40 : 12, .least_gain = is_last ? 1e-5 : 1e-4, .history = 1};
        if (!monitor_->done()) descend_eased({rounding(1e-2), severity}, limits);
      }
    });
    settle_discrete();
  }

  /// Kinks are sharpened in stages, until that no longer matters.
  void descend() {
    constexpr int most_stages = 10;
    double share = 1e-2;
    for (int stage = 0; stage < most_stages && !monitor_->done(); ++stage, share /= 4) {
      const double before = energy_;
      const Easing easing{.rounding = rounding(share)};
      const bool is_rugged = any_term(*model_, &Relaxation::is_rugged);
      const double least_gain = is_rugged ? 1e-5 : easing.rounding > 0 ? 1e-6 : 1e-9;
      descend_eased(easing, {.steps = easing.rounding > 0 ? 200 : 1000, .least_gain = least_gain});
      settle_discrete();
      // A descent judges its gains by where it began, and huge weights at the start make all later ones look small.
      if (before - energy_ > 1e9 * std::abs(energy_) && !monitor_->done()) {
        descend_eased(easing, {.steps = 2, .least_gain = least_gain});
        settle_discrete();
      }
      if (easing.rounding == 0 ||
          (stage > 0 && std::abs(before - energy_) < (is_rugged ? 1e-3 : 3e-5) * std::abs(energy_)))
        return;
    }
  }

  Workspace* workspace_;
  const Problem* problem_;
  const Description* model_;
  Monitor* monitor_;
  Labeling point_;
  RunList runs_;
  bool has_kinks_;
  bool is_relaxation_exact_;
  double constant_;
  double energy_;  ///< of the point, when it was last offered
  std::unique_ptr<Landscape> landscape_;
  std::optional<Minimizer> minimizer_{std::in_place};
};

}  // namespace

std::vector<std::string> describe_newton(const Description& model) {
  std::vector<std::string> steps = describe_descent(model);
  if (is_split(model) && any_term(model, &Relaxation::has_kinks)) {
    steps[0].insert(0, "failing that, ");
    steps.emplace(steps.begin(),
                  "primal-dual steps toward the global minimum, if no weight is negative and each label has a square "
                  "or bounds of its own");
  }
  return steps;
}

void run_newton(Workspace& workspace) {
  if (workspace.monitor.energy() == INFINITY || !workspace.monitor.out_of_time()) ContinuousRun(workspace).run();
}

}  // namespace mrfc
