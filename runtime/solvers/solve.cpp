#include "runtime/solvers/solve.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/model/energy.h"
#include "runtime/solvers/options.h"
#include "runtime/solvers/suite.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {

namespace {

void run_named(const std::string& name, Workspace& workspace) {
  const Solver& solver = *std::ranges::find(solver_suite(), name, &Solver::name);
  if (const auto obstacle = obstacle_to(solver, workspace)) {
    std::vector<std::string> usable;
    for (const Solver& other : solver_suite()) {
      if (!obstacle_to(other, workspace)) usable.emplace_back(other.name);
    }
    throw inapplicable(name, *obstacle, "these do: " + listed(usable, "and"));
  }
  solver.run(workspace);
}

}  // namespace

const std::vector<std::string>& solver_names() {
  static const std::vector<std::string> names = names_of(solver_suite());
  return names;
}

std::optional<Diagnostic> solver_obstacle(const Description& model) {
  for (const TermDescription& term : model.terms) {
    const auto discrete = std::ranges::count_if(
        term.members, [&](const Member& member) { return model.fields[member.field].is_discrete(); });
    if (discrete <= 2 || discrete == std::ssize(term.members)) continue;
    return {{term.location,
             fmt::format("'{}' reads continuous labels and {} discrete ones, and no solver handles more than 2",
                         term.name, discrete),
             "put what the discrete labels ask of each other in a potential of its own"}};
  }
  return std::nullopt;
}

void require_solvable(const Description& model, const SolveOptions& options) {
  require_solver(options.solver.value_or("auto"), solver_names());
  require_limits(options.iterations, options.time_limit, options.threads);
  if (!(options.gap.value_or(0) >= 0)) throw usage_error("the gap must be 0 or more");
  if (std::isnan(options.target.value_or(0))) throw usage_error("the target must be a number");
  if (const auto obstacle = solver_obstacle(model)) throw Error(Diagnostics{*obstacle});
}

Solution solve(const Problem& problem, const SolveOptions& options, StripCompiler& compiler,
               const Conditioned* conditioned, std::function<double()> clock) {
  Monitor monitor(problem, options, std::move(clock));
  if (auto start = initial_labeling(problem, options.init)) monitor.offer(std::move(*start));
  std::optional<Labeling> culprit;
  {
    Workspace workspace(problem, monitor, compiler, conditioned);
    try {
      run_named(options.solver.value_or("auto"), workspace);
    } catch (const Abandoned&) {
      monitor.log_step("", "the run ended while its costs were being tabulated");
    }
    workspace.flush();
    if (monitor.energy() == INFINITY) culprit = workspace.least_forbidden();
    // Those last moves may even find feasible labels.
    if (culprit) monitor.offer(*culprit);
  }
  if (!monitor.best()) monitor.offer(blank_labeling(problem));
  const Labeling& best = monitor.best().value();
  if (monitor.energy() == INFINITY) {
    const Diagnostic broken = explain_forbidden(problem, culprit ? *culprit : best);
    throw Error(broken.location,
                fmt::format("{}: the best one found breaks {}",
                            monitor.bound() == INFINITY ? "no labeling is feasible" : "no feasible labeling was found",
                            broken.message));
  }
  Solution solution{to_arrays(problem, best), monitor.summary()};
  if (solution.summary.solver.empty()) solution.summary.solver = options.solver.value_or("auto");
  return solution;
}

}  // namespace mrfc
