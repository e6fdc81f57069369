#include "runtime/solvers/suite.h"

#include <fmt/format.h>

#include "runtime/solvers/conditioning.h"
#include "runtime/solvers/continuous/continuous.h"
#include "runtime/solvers/exact/split_search.h"
#include "runtime/solvers/flow/graph_cut.h"
#include "runtime/solvers/flow/grid_cut.h"
#include "runtime/solvers/graph/message_passing.h"
#include "runtime/solvers/graph/tabulate.h"
#include "runtime/solvers/grid/grid_trws.h"
#include "runtime/solvers/local/local_search.h"
#include "runtime/solvers/local/relaxation_labeling.h"
#include "runtime/solvers/matching/fusion.h"
#include "runtime/solvers/planner.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

std::optional<std::string> obstacle_to_cut(Workspace& workspace) {
  return workspace.grid_to_cut() ? std::nullopt : cut_obstacle(workspace.search());
}

std::optional<std::string> obstacle_to_qpbo(Workspace& workspace) {
  return workspace.grid_to_cut() ? std::nullopt : qpbo_obstacle(workspace.search());
}

std::optional<std::string> obstacle_to_exact(Workspace& workspace) {
  constexpr double most_entries = 1 << 27;
  return exact_obstacle(workspace.search().graph(), most_entries);
}

void log_graph_cut(Monitor& monitor) {
  monitor.log_step("cut", "a minimum cut on a graph, since the energy is submodular");
}

void run_exact(Workspace& workspace) {
  workspace.monitor.log_step("exact", "exact search");
  const SolveOptions& options = workspace.monitor.options();
  constexpr double about_a_minute = 3e10;
  workspace.exact_search().run(options.time_limit || options.iterations ? INFINITY : about_a_minute);
}

void run_bp(Workspace& workspace) {
  workspace.monitor.log_step("bp", "min-sum belief propagation");
  pass_messages(workspace.search(), Messages::plain);
}

void run_whole_qpbo(Workspace& workspace) { run_qpbo(workspace, Fuser::Effort::whole); }

void run_expansion(Workspace& workspace) {
  workspace.monitor.log_step("expansion", "expansion moves");
  descend_with_restarts(workspace.search(), {&Descent::expansion});
}

void run_swap(Workspace& workspace) {
  workspace.monitor.log_step("swap", "swap moves");
  descend_with_restarts(workspace.search(), {&Descent::swap});
}

void run_icm(Workspace& workspace) {
  workspace.monitor.log_step("icm", "iterated conditional modes");
  descend(workspace.search(), {&Descent::icm});
}

void run_anneal(Workspace& workspace) {
  workspace.monitor.log_step("anneal", "simulated annealing");
  run_annealing(workspace.search());
}

void run_relaxation(Workspace& workspace) {
  workspace.monitor.log_step("relaxation", "relaxation labeling");
  relax_labels(workspace.search());
}

void run_fusion_moves(Workspace& workspace) {
  if (is_matching(workspace.problem.model())) return run_matching(workspace);
  workspace.monitor.log_step("fusion", "fusion moves with annealed proposals");
  run_fusion(workspace.search(), {.failures = 20, .work = 5e9});
}

constexpr Solver suite[] = {
    {"auto", run_planner},
    {"trws", run_trws},
    {"bp", run_bp},
    {"dp", run_dp},
    {"cut", run_cut, obstacle_to_cut},
    {"qpbo", run_whole_qpbo, obstacle_to_qpbo},
    {"expansion", run_expansion},
    {"swap", run_swap},
    {"fusion", run_fusion_moves},
    {"icm", run_icm},
    {"anneal", run_anneal},
    {"relaxation", run_relaxation},
    {"exact", run_exact, obstacle_to_exact},
    {"newton", run_newton},
};

}  // namespace

std::span<const Solver> solver_suite() { return suite; }

std::optional<std::string> obstacle_to(const Solver& solver, Workspace& workspace) {
  if (solver.run == run_planner) return std::nullopt;
  const bool is_discrete = workspace.problem.model().is_discrete();
  if (is_discrete == (solver.run == run_newton))
    return is_discrete ? "all labels are discrete" : "some labels are continuous";
  return solver.obstacle ? solver.obstacle(workspace) : std::nullopt;
}

void run_trws(Workspace& workspace) {
  if (workspace.conditioned) return solve_conditioned(workspace, run_trws);
  const GridEnergy* grid = workspace.grid();
  const auto obstacle =
      grid ? run_grid_trws(workspace.problem, *grid, workspace.compiler, workspace.monitor) : workspace.why_no_grid();
  if (!obstacle) return;
  workspace.monitor.log_step("trws", fmt::format("TRW-S on a graph, in doubles, since {}", *obstacle));
  pass_messages(workspace.search(), Messages::tree_reweighted);
}

void run_cut(Workspace& workspace) {
  if (workspace.grid_to_cut() && run_grid_cut(workspace.problem, *workspace.grid_to_cut(), workspace.monitor)) return;
  log_graph_cut(workspace.monitor);
  run_graph_cut(workspace.search());
}

bool try_cut(Workspace& workspace) {
  if (!try_graph_cut(workspace.search())) return false;
  log_graph_cut(workspace.monitor);
  return true;
}

void run_qpbo(Workspace& workspace, Fuser::Effort effort) {
  Search& search = workspace.search();
  Descent(search, search.start()).icm();
  const int undecided = run_graph_cut(search, effort);
  workspace.monitor.log_step("qpbo", fmt::format("roof duality, since the energy is binary; it left {} undecided",
                                                 counted(undecided, "label")));
  if (undecided > 0) descend(search, {&Descent::icm});
}

void run_matching(Workspace& workspace) {
  workspace.monitor.log_step("fusion", "fusion moves over greedy matchings, guided by dual ascent");
  fuse_matchings(workspace.search(), workspace.monitor.is_patient() ? 5 : 1);
}

void run_dp(Workspace& workspace) {
  Search& search = workspace.search();
  if (search.components().is_forest()) {
    workspace.monitor.log_step("dp", "dynamic programming, since the graph has no cycle");
    pass_messages(search, Messages::tree_reweighted);
  } else {
    workspace.monitor.log_step("dp", "exact moves on trees");
    descend(search, {&Descent::trees});
  }
}

}  // namespace mrfc
