#include "runtime/solvers/solve.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/model/energy.h"
#include "runtime/solvers/graph/graph_trws.h"
#include "runtime/solvers/graph/tabulate.h"
#include "runtime/solvers/grid/grid_stencil.h"
#include "runtime/solvers/grid/grid_trws.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {

const std::vector<std::string>& solver_names() {
  static const std::vector<std::string> names{"auto", "trws"};
  return names;
}

std::optional<Diagnostic> solver_obstacle(const Description& model) {
  const std::string hint = "'mrfc energy' evaluates a labeling of any model";
  for (const FieldDescription& field : model.fields) {
    if (!field.is_discrete()) {
      return {{field.location, fmt::format("no solver handles continuous labels, such as those of '{}'", field.name),
               hint}};
    }
    if (!field.usage_cost.empty()) {
      return {{field.location, fmt::format("no solver handles the 'usage_cost' of '{}'", field.name), hint}};
    }
  }
  for (const TermDescription& term : model.terms) {
    if (term.members.size() <= 2) continue;
    return {{term.location,
             fmt::format("no solver handles cliques of more than two labels, and '{}' reads {}", term.name,
                         term.members.size()),
             hint}};
  }
  return std::nullopt;
}

void require_solvable(const Description& model, const SolveOptions& options) {
  const std::string solver = options.solver.value_or("auto");
  if (std::ranges::count(solver_names(), solver) == 0) {
    throw usage_error(fmt::format("unknown solver '{}'", solver), suggest_or_list(solver, solver_names(), "solvers"));
  }
  if (!(options.gap.value_or(0) >= 0)) throw usage_error("the gap must be 0 or more");
  if (!(options.time_limit.value_or(0) >= 0)) throw usage_error("the time limit must be 0 or more");
  if (std::isnan(options.target.value_or(0))) throw usage_error("the target must be a number");
  if (options.iterations.value_or(1) < 1) throw usage_error("the number of iterations must be 1 or more");
  if (options.threads < 0) throw usage_error("the number of threads must be 0 or more");
  if (const auto obstacle = solver_obstacle(model)) throw Error(Diagnostics{*obstacle});
}

Solution solve(const Problem& problem, const SolveOptions& options, StripCompiler& compiler,
               std::function<double()> clock) {
  Monitor monitor(problem, options, std::move(clock));
  if (auto start = initial_labeling(problem, options.init)) monitor.offer(std::move(*start));
  std::optional<std::string> obstacle = grid_obstacle(problem.model());
  if (!obstacle) obstacle = run_grid_trws(problem, compiler, options.precision, monitor);
  if (obstacle) {
    monitor.log_step("trws", fmt::format("TRW-S on a graph, in doubles, since {}", *obstacle));
    run_graph_trws(tabulate(problem), monitor);
  }
  const Labeling& best = monitor.best().value();
  if (monitor.energy() == INFINITY) {
    const Diagnostic broken = explain_forbidden(problem, best);
    throw Error(broken.location,
                fmt::format("{}: the best one found breaks {}",
                            monitor.bound() == INFINITY ? "no labeling is feasible" : "no feasible labeling was found",
                            broken.message));
  }
  return {to_arrays(problem, best), monitor.summary()};
}

}  // namespace mrfc
