#include "runtime/solvers/planner.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/solvers/conditioning.h"
#include "runtime/solvers/continuous/continuous.h"
#include "runtime/solvers/exact/split_search.h"
#include "runtime/solvers/flow/graph_cut.h"
#include "runtime/solvers/graph/tabulate.h"
#include "runtime/solvers/local/local_search.h"
#include "runtime/solvers/suite.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// Up to this many pairs, a cut through layers of labels is worth its proof.
constexpr double cheap_cut = 2e6;
/// Up to this many labels in all, any gap is worth the time of the general solvers.
constexpr double small_problem = 3e5;
/// Above that size, this gap is.
constexpr double large_gap = 1e-3;
/// Up to this many table entries, exact search is tried on a gap that is left.
constexpr double searchable = 2e6;
/// Up to this many connected variables, it may close even a wide gap.
constexpr int small_part = 5000;
/// The work that it gets unless the caller is patient, which is about a second's.
constexpr double search_work = 5e8;

double label_total(const Problem& problem) {
  double total = 0;
  for (int field = 0; field < std::ssize(problem.model().fields); ++field) {
    total += static_cast<double>(problem.model().fields[field].label_count) * problem.sites_of(field).slot_count();
  }
  return total;
}

bool is_cheap_to_cut(const Workspace& workspace, const GridEnergy& grid) {
  double size = 0;
  for (const GridEdges& edges : grid.directions) {
    if (!edges.table.is_submodular()) return false;
    size += label_total(workspace.problem) * (edges.table.form() <= PairForm::linear ? 3 : grid.labels);
  }
  return size <= cheap_cut / 10;
}

/// Exact search takes each connected part by itself. `unique` joins them all.
int largest_part(Search& search) {
  return search.graph().claims.empty() ? search.components().largest() : search.graph().variable_count();
}

/// Whether messages would be no quicker on the graph than in exact search, which writes out every table.
bool is_best_searched(Workspace& workspace) {
  const FactorGraph& graph = workspace.search().graph();
  if (!workspace.problem.model().is_discrete() || !graph.usages.empty()) return false;
  const int largest = largest_part(workspace.search());
  if (largest > small_part || exact_obstacle(graph, 10 * searchable)) return false;
  double stored = static_cast<double>(graph.outcome_costs.size());
  for (const PairTable& table : graph.tables) stored += static_cast<double>(table.entries().size());
  const bool is_soft =
      std::ranges::all_of(graph.tables, [](const PairTable& table) { return table.greatest() < INFINITY; });
  const double for_a_part = is_soft && graph.factors.empty() ? searchable / 10 : searchable / 2;
  const double parts = static_cast<double>(graph.variable_count()) / std::max(largest, 1);
  return !exact_obstacle(graph, std::max(8 * stored, for_a_part * parts));
}

/// The steps that give a bound.
void bound_and_solve(Workspace& workspace) {
  if (workspace.conditioned) return solve_conditioned(workspace, bound_and_solve);
  if (workspace.grid_to_cut()) return run_cut(workspace);
  if (const GridEnergy* grid = workspace.grid())
    return is_cheap_to_cut(workspace, *grid) ? run_cut(workspace) : run_trws(workspace);
  Search& search = workspace.search();
  if (search.components().is_forest()) return run_dp(workspace);
  if (is_matching(workspace.problem.model())) return run_matching(workspace);
  const bool is_binary = search.graph().most_labels <= 2;
  if ((is_binary || cut_size(search.graph()) <= cheap_cut) && try_cut(workspace)) return;
  if (is_best_searched(workspace)) {
    workspace.monitor.log_step("exact", "exact search, since the problem is small");
    return workspace.exact_search().run(search_work / 10);
  }
  if (is_binary && search.graph().factors.empty() && !qpbo_obstacle(search))
    run_qpbo(workspace, Fuser::Effort::limited);
  if (!workspace.monitor.done()) run_trws(workspace);
}

std::string shortfall(const Monitor& monitor) {
  if (monitor.energy() == INFINITY) return std::string("no feasible labeling is known yet");
  if (monitor.bound() == -INFINITY) return std::string("there is no bound");
  return fmt::format("a gap of {:.2g}% is left", 100 * relative_gap(monitor.energy(), monitor.bound()));
}

void improve(Workspace& workspace) {
  Monitor& monitor = workspace.monitor;
  Search& search = workspace.search();
  // Offering one label to many sites makes no sense where only one can have it.
  if (!search.graph().claims.empty() || !search.graph().pair_cliques.empty()) return;
  monitor.log_step("expansion+dp", "expansion moves and exact moves on trees, since " + shortfall(monitor));
  const auto moves = {&Descent::trees, &Descent::expansion};
  const bool is_thorough = label_total(workspace.problem) <= small_problem || monitor.is_patient();
  is_thorough ? descend_with_restarts(search, moves) : descend(search, moves, large_gap / 10);
  constexpr double work = 3e8;
  if (monitor.done() || search.graph().sweep_work() > work / 100) return;
  monitor.log_step("fusion", "fusion moves with annealed proposals, since " + shortfall(monitor));
  run_fusion(search, {.failures = 25, .work = work, .idle_work = monitor.is_patient() ? work : work / 3});
}

void close_gap(Workspace& workspace) {
  Monitor& monitor = workspace.monitor;
  const FactorGraph& graph = workspace.search().graph();
  const bool is_infeasible = monitor.energy() == INFINITY;
  if (exact_obstacle(graph, is_infeasible ? 10 * searchable : searchable) &&
      (!graph.claims.empty() || !is_best_searched(workspace)))
    return;
  monitor.log_step("exact", "exact search, since " + shortfall(monitor));
  // Its bounds are weak where labels compete for seats, and it closes no wide gap on a large graph.
  const bool is_in_reach = (graph.claims.empty() && largest_part(workspace.search()) <= small_part) || is_infeasible ||
                           relative_gap(monitor.energy(), monitor.bound()) < 0.03;
  const double work = is_in_reach ? search_work : search_work / 5;
  const bool has_time = monitor.options().time_limit && graph.claims.empty();
  workspace.exact_search().run(has_time ? INFINITY : monitor.is_patient() || is_infeasible ? 20 * work : work);
}

}  // namespace

void run_planner(Workspace& workspace) {
  workspace.problem.model().is_discrete() ? run_discrete_planner(workspace) : run_newton(workspace);
}

void run_discrete_planner(Workspace& workspace) {
  Monitor& monitor = workspace.monitor;
  const auto within_memory = [&](void (*step)(Workspace&)) {
    try {
      step(workspace);
    } catch (const TooLarge& error) {
      if (step == improve && !monitor.best()) throw;
      monitor.log_step("", "a step was left out: " + error.diagnostics().front().message);
    }
    workspace.flush();
  };
  within_memory(bound_and_solve);
  // Where messages on the grid did not think a gap worth wider numbers, it is not worth a graph either.
  const bool is_on_grid = workspace.conditioned || !grid_obstacle(workspace.problem.model());
  if (is_on_grid && monitor.is_close_enough()) return;
  const bool is_worth_more = label_total(workspace.problem) <= small_problem || monitor.has_target() ||
                             relative_gap(monitor.energy(), monitor.bound()) > large_gap;
  if (!monitor.done() && is_worth_more) within_memory(improve);
  // Beside continuous labels, the discrete ones are found many times over.
  const bool is_final = workspace.problem.model().is_discrete() || monitor.energy() == INFINITY;
  if (!monitor.done() && is_final && label_total(workspace.problem) <= small_problem) within_memory(close_gap);
}

std::vector<std::string> foresee_plan(const Description& model, const Foresight& foresight) {
  if (!model.is_discrete()) return describe_newton(model);
  const bool is_binary =
      std::ranges::all_of(model.fields, [](const FieldDescription& field) { return field.label_count == 2; });
  const bool is_pairwise =
      std::ranges::all_of(model.terms, [](const TermDescription& term) { return term.members.size() <= 2; });
  const std::optional<std::string> obstacle = grid_obstacle(model);
  std::vector<std::string> steps;
  const std::string exact = "exact search, if a gap is left and the problem is small";
  if (is_matching(model))
    return {"fusion: fusion moves over greedy matchings, guided by dual ascent, among the labels that may be optimal",
            exact};
  if (foresight.is_conditioned)
    steps.emplace_back("one solve for each value of the global labels, so that the grid keeps its speed");
  const bool is_cut = is_binary && is_pairwise && foresight.is_submodular;
  const bool is_on_grid = is_cut ? !grid_obstacle(model, GridSolver::cut) : !obstacle;
  const SitesDescription& sites = model.sites[model.fields[0].sites];
  const bool is_image = sites.kind != SitesDescription::Kind::cliques && sites.width == 2;
  if (is_pairwise && !is_on_grid && !is_image) steps.emplace_back("dp, which is exact, if the graph has no cycle");
  if (is_cut) {
    steps.push_back(fmt::format("cut: a minimum cut on {}, which is exact, since the energy is binary and submodular",
                                is_on_grid ? "the grid" : "a graph"));
    if (foresight.is_uniform) return steps;
    steps.back() += " while no weight is negative";
  } else if (obstacle) {
    if (is_binary || foresight.is_submodular || !foresight.are_tables_known)
      steps.emplace_back("cut, which is exact, if the energy is submodular");
    if (is_binary && is_pairwise) steps.emplace_back("qpbo: roof duality, since the energy is binary");
  } else if (foresight.is_submodular) {
    steps.emplace_back("cut, which is exact, if the problem is small, since the pair costs are convex");
  }
  const std::size_t exact_steps = steps.size();
  if (obstacle) {
    steps.push_back(fmt::format("trws: TRW-S on a graph, in doubles, since {}", *obstacle));
  } else if (foresight.strip_shape) {
    steps.push_back(fmt::format("trws: TRW-S on the grid: {}, widened if rounding holds the gap open",
                                describe(*foresight.strip_shape)));
  } else {
    steps.emplace_back("trws: TRW-S, on the grid if each pair cost is a finite table times a weight");
  }
  if (exact_steps > (foresight.is_conditioned ? 1 : 0)) steps.back().insert(0, "failing that, ");
  steps.emplace_back("expansion, dp and fusion moves, if a gap is left");
  steps.push_back(
      obstacle ? "exact search, if the problem is small: before messages and moves, and on the gap that they leave"
               : exact);
  return steps;
}

}  // namespace mrfc
