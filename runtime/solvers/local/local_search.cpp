#include "runtime/solvers/local/local_search.h"

#include <algorithm>

#include "runtime/solvers/local/site_moves.h"
#include "runtime/solvers/local/tree_moves.h"

namespace mrfc {

namespace {

void descend(Descent& descent, Monitor& monitor, std::initializer_list<Move> moves, double least_gain = 0) {
  std::vector<Move> useful = moves;
  while (!useful.empty() && !monitor.done()) {
    const double before = monitor.energy();
    std::erase_if(useful, [&](Move move) { return !(descent.*move)(); });
    monitor.end_iteration();
    if (before < INFINITY && relative_gap(before, monitor.energy()) < least_gain) return;
  }
}

/// Moves the labels to another local minimum.
void shake(Search& search, int sweeps, std::vector<int>& labels) {
  Conditionals state(search.graph(), search.adjacency(), labels);
  state.shake_usage(search.random());
  // Some stay near. Others start afresh, and cool too fast to end where the rest do.
  const double boldness = search.random().share();
  anneal(state, search, 0.5 * std::pow(40, boldness), boldness > 0.7 ? 1 + search.random().below(4) : sweeps,
         [&] { return !search.monitor().out_of_time(); });
  Descent descent(search, state.labels());
  descent.icm();
  descent.trees();
  descent.expansion();
  labels = descent.labels();
}

}  // namespace

void descend(Search& search, std::initializer_list<Move> moves, double least_gain) {
  Descent descent(search, search.start());
  descend(descent, search.monitor(), moves, least_gain);
}

void descend_with_restarts(Search& search, std::initializer_list<Move> moves) {
  descend(search, moves);
  const FactorGraph& graph = search.graph();
  constexpr double affordable_work = 2e6;
  const auto restarts =
      static_cast<int>(std::min<double>(graph.most_labels, affordable_work / graph.sweep_work() / graph.most_labels));
  for (int label = 0; label < restarts && !search.monitor().done(); ++label) {
    std::vector<int> uniform(graph.variable_count());
    for (int variable = 0; variable < graph.variable_count(); ++variable)
      uniform[variable] = std::min(label, graph.label_count(variable) - 1);
    const std::vector<int> best = search.start();
    Descent descent(search, uniform);
    descend(descent, search.monitor(), moves);
    if (descent.fuse(best)) descend(descent, search.monitor(), moves);
  }
}

void run_annealing(Search& search) {
  Monitor& monitor = search.monitor();
  const double affordable =
      std::clamp((search.graph().pair_cliques.empty() ? 1e9 : 3e8) / search.graph().sweep_work(), 100.0, 3000.0);
  const int sweeps = monitor.options().iterations.value_or(static_cast<int>(affordable));
  Conditionals state(search.graph(), search.adjacency(), search.start());
  constexpr double heat = 0.7;
  anneal(state, search, heat, sweeps, [&] {
    search.submit(state.labels());
    monitor.end_iteration();
    return !monitor.done();
  });
  while (sweep_icm(state, search) && !monitor.out_of_time()) continue;
  search.submit(state.labels());
  descend(search, {&Descent::icm});
}

std::vector<int> break_fewest(Search& search) {
  const FactorGraph& graph = search.graph();
  std::vector<int> labels = search.start();
  constexpr int patience = 10;
  constexpr int most_rounds = 100;
  double least = search.best_cost();
  for (int round = 0, failures = 0; round < most_rounds && failures < patience && !search.monitor().out_of_time();
       ++round) {
    Conditionals state(
        graph, search.adjacency(),
        graph.pair_cliques.empty() ? move_on_forest(search, grow_forest(search, search.random()), labels) : labels);
    sweep_icm(state, search);
    const double cost = graph.cost(state.labels());
    failures = graph.is_feasible(least - cost) ? failures + 1 : 0;
    if (cost > least) continue;
    least = cost;
    labels = state.labels();
  }
  return labels;
}

void run_fusion(Search& search, const FusionLimits& limits) {
  Monitor& monitor = search.monitor();
  const double sweep_work = search.graph().sweep_work();
  // The moves that follow a cooling cost about as much as this many sweeps.
  constexpr double moves_in_sweeps = 100;
  const auto sweeps = static_cast<int>(std::clamp(limits.work / sweep_work / (2 * limits.failures), 10.0, 200.0));
  const double round_work = (sweeps + moves_in_sweeps) * sweep_work;
  const double most_failures = std::min<double>(limits.failures, limits.idle_work / round_work);
  Descent best(search, search.start());
  int round = 0;
  int failures = 0;
  const auto goes_on = [&] { return failures < most_failures && round * round_work < limits.work && !monitor.done(); };
  while (goes_on()) {
    // Several proposals start from the same labels, so that threads can share them.
    constexpr double most_at_once = 4;
    const double certain = std::min({most_failures - failures, limits.work / round_work - round, most_at_once});
    std::vector<Search> branches;
    while (static_cast<double>(branches.size()) < certain) branches.push_back(search.branch());
    std::vector<std::vector<int>> proposals(branches.size(), best.labels());
    const auto take = [&](int k) {
      const double before = best.cost();
      // Where roof duality decides little, the better of the two is still not lost.
      best.accept(proposals[k]);
      best.fuse(proposals[k]);
      failures = before - best.cost() > 1e-6 * std::abs(before) ? 0 : failures + 1;
      ++round;
      monitor.end_iteration();
      return goes_on();
    };
    parallel_attempts(
        static_cast<int>(branches.size()), [&](int k) { shake(branches[k], sweeps, proposals[k]); }, take);
  }
}

}  // namespace mrfc
