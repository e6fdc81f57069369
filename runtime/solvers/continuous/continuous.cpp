#include "runtime/solvers/continuous/continuous.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/solvers/continuous/grid_landscape.h"
#include "runtime/solvers/continuous/label_scan.h"
#include "runtime/solvers/continuous/minimizer.h"
#include "runtime/solvers/continuous/pose_search.h"
#include "runtime/solvers/continuous/sparse_landscape.h"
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

bool is_transform(const FieldDescription& field) { return field.kind == FieldDescription::Kind::transform; }

bool has_global_start(const Description& model) {
  for (int field = 0; field < std::ssize(model.fields); ++field) {
    if (is_transform(model.fields[field]) || needs_label_scan(model, field)) return true;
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

class ContinuousRun {
 public:
  explicit ContinuousRun(Workspace& workspace)
      : workspace_(&workspace),
        model_(&workspace.problem.model()),
        monitor_(&workspace.monitor),
        point_(monitor_->best() ? *monitor_->best() : blank_labeling(workspace.problem)),
        landscape_(make_grid_landscape(workspace.problem, point_, first_easing())) {
    if (!landscape_)
      landscape_ =
          std::make_unique<SparseLandscape>(workspace.problem, list_continuous_cliques(workspace.problem), point_);
  }

  void run() {
    monitor_->log_memory(landscape_->bytes());
    settle_discrete();
    // The width of a kink follows from the spread of the labels, which a blank start does not show.
    if (any_term(*model_, &Relaxation::has_kinks) && !has_global_start(*model_)) {
      descend_eased(first_easing(), {.steps = 2, .least_gain = 1e-3});
    }
    if (has_global_start(*model_)) {
      start_globally();
    } else if (any_term(*model_, &Relaxation::is_robust)) {
      graduate();
    }
    constexpr int most_rounds = 30;
    for (int round = 0; round < most_rounds && !monitor_->done(); ++round) {
      const double before = energy_;
      descend();
      if (!has_discrete_field(*model_) || !(before - energy_ > 1e-6 * std::abs(energy_))) break;
    }
  }

 private:
  Easing first_easing() const { return {.rounding = rounding(100), .severity = Easing::least_severity}; }

  /// Gives the discrete labels their best values for the continuous ones, and offers the result.
  void settle_discrete() {
    if (has_discrete_field(*model_)) {
      SolveOptions options{.seed = monitor_->options().seed};
      options.on_progress = [&](const Progress&) { return !monitor_->out_of_time(); };
      Monitor monitor(workspace_->problem, options, [] { return 0.0; });
      monitor.offer(point_);
      Workspace discrete(workspace_->problem, monitor, workspace_->compiler);
      run_discrete_planner(discrete);
      for (std::size_t field = 0; field < point_.size(); ++field)
        point_[field].indices = monitor.best().value()[field].indices;
      landscape_->read_labels();
    }
    energy_ = monitor_->offer(point_);
  }

  void start_globally() {
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      // The caller's start is the one to refine.
      if (monitor_->options().init.contains(model_->fields[field].name)) continue;
      if (is_transform(model_->fields[field])) search_poses(workspace_->problem, point_, field, *monitor_);
      if (needs_label_scan(*model_, field)) start_from_scan(field);
    }
    if (landscape_->value() < INFINITY) settle_discrete();
  }

  /// Where `offset` is not NaN, the landscape's value plus it is the energy.
  void descend_eased(Easing easing, DescentLimits limits, double offset = NAN) {
    landscape_->ease(easing);
    minimize(*landscape_, limits, [&](double value) {
      if (std::isfinite(offset)) monitor_->expect(value + offset);
      monitor_->end_iteration();
      return !monitor_->done();
    });
  }

  double rounding(double share) const {
    return any_term(*model_, &Relaxation::has_kinks) ? share * spread_of(point_) : 0;
  }

  /// Takes each route from the present point, and ends where the lowest of them did.
  void take_best_of(std::size_t routes, const std::function<void(std::size_t)>& take) {
    const Labeling start = point_;
    Labeling best = start;
    double least = INFINITY;
    for (std::size_t route = 0; route < routes && !monitor_->out_of_time(); ++route) {
      go_to(start);
      take(route);
      landscape_->ease({});
      if (landscape_->value() >= least) continue;
      least = landscape_->value();
      best = point_;
    }
    go_to(best);
  }

  void go_to(const Labeling& other) {
    for (std::size_t field = 0; field < point_.size(); ++field)
      std::ranges::copy(other[field].values, point_[field].values.begin());
  }

  void start_from_scan(int field) {
    std::vector<Vector> starts = scan_labels(workspace_->problem, point_, field, *monitor_);
    if (model_->fields[field].init != none) starts.push_back(point_[field].values);
    std::ranges::copy(starts[0], point_[field].values.begin());
    take_best_of(starts.size(), [&](std::size_t route) {
      std::ranges::copy(starts[route], point_[field].values.begin());
      descend_eased({rounding(1e-2)}, {.steps = 6, .least_gain = 1e-3});
    });
  }

  /// A slow rise of the severity finds the breaks that are there. A jump from plain squares adds none that are not.
  void graduate() {
    std::vector<Vector> routes{{Easing::least_severity, 1},
                               {0.002, 0.01, 0.03, 0.06, 0.1, 0.15, 0.22, 0.3, 0.4, 0.5, 0.62, 0.75, 0.88, 1}};
    // The caller's start may already be in the right valley.
    if (!monitor_->options().init.empty()) routes.push_back({1});
    take_best_of(routes.size(), [&](std::size_t route) {
      for (const double severity : routes[route]) {
        if (!monitor_->done()) descend_eased({rounding(1e-2), severity}, {.steps = 12, .least_gain = 1e-5});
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
      landscape_->ease(easing);
      const bool is_energy = easing.rounding == 0 && !has_discrete_field(*model_);
      const double least_gain = is_rugged ? 1e-5 : easing.rounding > 0 ? 1e-6 : 1e-9;
      descend_eased(easing, {.steps = easing.rounding > 0 ? 200 : 1000, .least_gain = least_gain},
                    is_energy ? energy_ - landscape_->value() : NAN);
      settle_discrete();
      if (easing.rounding == 0 ||
          (stage > 0 && std::abs(before - energy_) < (is_rugged ? 1e-3 : 3e-5) * std::abs(energy_)))
        return;
    }
  }

  Workspace* workspace_;
  const Description* model_;
  Monitor* monitor_;
  Labeling point_;
  std::unique_ptr<Landscape> landscape_;
  double energy_ = INFINITY;  ///< of the point, when it was last offered
};

}  // namespace

std::vector<std::string> describe_newton(const Description& model) {
  std::vector<std::string> steps;
  for (int index = 0; index < std::ssize(model.fields); ++index) {
    const FieldDescription& field = model.fields[index];
    if (is_transform(field))
      steps.push_back(fmt::format("a start for '{}' from fits to small random subsets", field.name));
    if (needs_label_scan(model, index))
      steps.push_back(fmt::format("a start for '{}' from a lattice of labels, since its costs are rugged", field.name));
  }
  if (steps.empty() && any_term(model, &Relaxation::is_robust))
    steps.emplace_back("graduated non-convexity, since the energy is robust");
  const bool is_convex = !any_term(model, &Relaxation::is_convex, false) && !has_discrete_field(model) &&
                         std::ranges::none_of(model.fields, is_transform);
  steps.push_back(fmt::format("Gauss-Newton steps{}, toward {}",
                              has_discrete_field(model) ? " in turn with the discrete solvers" : "",
                              is_convex ? "the global minimum, since the energy is convex" : "a local minimum"));
  return steps;
}

void run_newton(Workspace& workspace) {
  for (const std::string& step : describe_newton(workspace.problem.model())) workspace.monitor.log_step("newton", step);
  ContinuousRun(workspace).run();
}

}  // namespace mrfc
