#include "runtime/solvers/conditioning.h"

#include <fmt/format.h>

#include <algorithm>

namespace mrfc {
namespace {

struct Case {
  std::vector<int> labels;  ///< of the global fields
  double energy = INFINITY;
  double bound = -INFINITY;
  double proof_level = -INFINITY;
};

std::vector<Case> list_cases(const Description& model, const std::vector<int>& fields) {
  std::vector<Case> cases(1);
  for (const int field : fields) {
    std::vector<Case> longer;
    for (const Case& shorter : cases) {
      for (int label = 0; label < model.fields[field].label_count; ++label)
        longer.emplace_back(shorter).labels.push_back(label);
    }
    cases = std::move(longer);
  }
  return cases;
}

class Conditioner {
 public:
  Conditioner(Workspace& whole, void (*solve_grid)(Workspace&))
      : whole_(&whole),
        conditioned_(whole.conditioned),
        problem_(*conditioned_->model, conditioned_->functions),
        solve_grid_(solve_grid),
        cases_(list_cases(whole.problem.model(), conditioned_->global_fields)) {}

  /// A glance at each case orders them and rules most out. The rest are solved until they cannot win.
  void run() {
    Monitor& monitor = whole_->monitor;
    monitor.log_step("", fmt::format("one solve for each of the {} values of the global labels", cases_.size()));
    for (Case& own : cases_) {
      if (!monitor.done()) solve(own, 1);
    }
    std::ranges::sort(cases_, {}, [](const Case& own) { return std::pair(own.energy, own.labels); });
    for (Case& own : cases_) {
      if (!monitor.done() && own.proof_level < monitor.energy()) solve(own, std::nullopt);
    }
  }

 private:
  void solve(Case& own, std::optional<int> iterations) {
    Monitor& outer = whole_->monitor;
    std::ranges::copy(own.labels, conditioned_->model->params.end() - std::ssize(own.labels));
    SolveOptions options = outer.options();
    options.iterations = iterations;
    options.on_progress = [&](const Progress& progress) {
      if (iterations) return true;
      outer.end_iteration();
      return !outer.done() && progress.lower_bound.value_or(-INFINITY) < outer.energy();
    };
    Monitor monitor(problem_, options, [&] { return outer.seconds(); });
    Workspace workspace(problem_, monitor, whole_->compiler);
    solve_grid_(workspace);
    workspace.flush();
    outer.log_steps_of(monitor);
    own.energy = std::min(own.energy, monitor.energy());
    own.bound = std::max(own.bound, monitor.bound());
    own.proof_level = std::max(own.proof_level, monitor.proof_level());
    if (monitor.best() && (monitor.energy() < outer.energy() || !outer.best())) {
      Labeling labeling = blank_labeling(whole_->problem);
      labeling[conditioned_->grid_field] = monitor.best()->front();
      for (std::size_t k = 0; k < own.labels.size(); ++k)
        labeling[conditioned_->global_fields[k]].indices[0] = own.labels[k];
      outer.offer(std::move(labeling));
    }
    outer.raise_bound(std::ranges::min(cases_, {}, &Case::bound).bound,
                      std::ranges::min(cases_, {}, &Case::proof_level).proof_level);
  }

  Workspace* whole_;
  const Conditioned* conditioned_;
  Problem problem_;
  void (*solve_grid_)(Workspace&);
  std::vector<Case> cases_;
};

}  // namespace

void solve_conditioned(Workspace& whole, void (*solve_grid)(Workspace&)) { Conditioner(whole, solve_grid).run(); }

}  // namespace mrfc
