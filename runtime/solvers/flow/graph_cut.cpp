#include "runtime/solvers/flow/graph_cut.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/solvers/flow/fuser.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// A submodular table as a sum of steps: `cost` is paid where the first label is at least `from` and the second is
/// below `to`. Its row and column costs make up the rest.
struct Steps {
  struct Step {
    int from;
    int to;
    double cost;
    bool is_mirrored;  ///< with the two labels swapped
  };
  std::vector<Step> steps;
  std::vector<double> row_costs;
  std::vector<double> column_costs;
};

/// Ishikawa (2003) for a convex function of the distance, and Schlesinger and Flach (2006) for other tables.
Steps steps_of(const PairTable& table) {
  Steps result{{}, std::vector<double>(table.rows()), std::vector<double>(table.columns())};
  const double noise = 0x1p-46 * table.greatest_finite();
  if (table.form() != PairForm::table) {
    // max(0, a - b - k) counts the thresholds t with a >= t + k and b < t.
    for (int k = 0; k + 1 < table.rows() && table(0, k) < INFINITY; ++k) {
      const double bend = table(0, k + 1) - table(0, k) - (k > 0 ? table(0, k) - table(0, k - 1) : 0);
      for (int t = 1; t + k < table.rows() && bend > 0x1p-46 * table(0, k); ++t) {
        result.steps.insert(result.steps.end(), {{t + k, t, bend, false}, {t + k, t, bend, true}});
      }
    }
    return result;
  }
  const int last = table.columns() - 1;
  for (int a = 0; a < table.rows(); ++a) result.row_costs[a] = table(a, last);
  for (int b = 0; b <= last; ++b) result.column_costs[b] = table(0, b) - table(0, last);
  for (int a = 1; a < table.rows(); ++a) {
    for (int b = 1; b <= last; ++b) {
      const double cost = table(a, b - 1) + table(a - 1, b) - table(a, b) - table(a - 1, b - 1);
      if (cost > noise) result.steps.push_back({a, b, cost, false});
    }
  }
  return result;
}

/// One binary variable for each threshold "label >= t".
Bound cut_layers(Search& search, std::vector<int>& labels) {
  const FactorGraph& graph = search.graph();
  require_memory(cut_size(graph) * BinaryEnergy::bytes_per_pair, "the graph to cut");
  std::vector<Steps> steps;
  for (const PairTable& table : graph.tables) steps.push_back(steps_of(table));
  const auto at_least = [&](int variable, int label) {
    return static_cast<int>(graph.unary_start[variable]) - variable + label - 1;
  };
  BinaryEnergy energy;
  energy.reset(static_cast<int>(graph.unary.size()) - graph.variable_count(), cut_size(graph));
  std::vector<double> unary(graph.unary.size());
  std::ranges::transform(graph.unary, unary.begin(), [&](double cost) { return graph.softened(cost); });
  Constant shifts;
  for (const Edge& edge : graph.edges) {
    const Steps& own = steps[edge.table];
    for (const auto& [variable, costs] : {std::pair(edge.first, &own.row_costs), {edge.second, &own.column_costs}}) {
      for (std::size_t label = 0; label < costs->size(); ++label)
        unary[graph.unary_start[variable] + label] += edge.weight * (*costs)[label];
    }
    if (graph.tables[edge.table].form() == PairForm::table)
      shifts.widen(edge.weight * graph.tables[edge.table].greatest());
    for (const Steps::Step& step : own.steps) {
      const auto [high, low] =
          step.is_mirrored ? std::pair(edge.second, edge.first) : std::pair(edge.first, edge.second);
      const int node = at_least(high, step.from);
      energy.part_of(node).add_pair(node, at_least(low, step.to), {0, 0, graph.softened(edge.weight * step.cost), 0});
    }
  }
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const std::span costs(&unary[graph.unary_start[variable]], graph.label_count(variable));
    const double least = std::ranges::min(costs);
    shifts += least;
    const auto last = static_cast<int>(costs.size()) - 1;
    if (last == 0) continue;
    EnergyPart& part = energy.part_of(at_least(variable, 1));
    part.add_unary(at_least(variable, 1), costs[0] - least, 0);
    part.add_unary(at_least(variable, last), 0, costs[last] - least);
    // Thresholds out of order cost more than any labeling.
    const double disorder = 4 * graph.penalty * graph.variable_count();
    for (int label = 1; label < last; ++label) {
      part.add_pair(at_least(variable, label), at_least(variable, label + 1), {0, disorder, costs[label] - least, 0});
    }
  }
  const Bound bound = energy.minimize(INFINITY, [&] { return search.monitor().out_of_time(); });
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    int& label = labels[variable] = 0;
    while (label + 1 < graph.label_count(variable) && energy.value(at_least(variable, label + 1)) == 1) ++label;
  }
  return bound + shifts.as_bound();
}

bool is_binary(const FactorGraph& graph) { return graph.most_labels <= 2; }

/// Each variable chooses between its first label and its last.
class BinaryProblem {
 public:
  BinaryProblem(Search& search, bool needs_cut) : fuser(search), first_(search.graph().variable_count()) {
    last_.resize_for_overwrite(first_.size());
    parallel_each(search.graph().variable_count(),
                  [&](int variable) { last_[variable] = search.graph().label_count(variable) - 1; });
    fuser.pose({.zero = first_, .one = last_, .needs_cut = needs_cut});
  }

  Fuser fuser;

 private:
  Paged<int> first_;
  Paged<int> last_;
};

void conclude(Search& search, Bound bound, const std::vector<int>& labels) {
  search.raise_bound(bound);
  search.submit(labels);
  search.monitor().end_iteration();
}

constexpr const char* not_submodular = "the energy is not submodular";
constexpr const char* not_pairwise = "a large clique or a negative 'usage_cost' has no exact pairwise form";

}  // namespace

std::optional<std::string> qpbo_obstacle(Search& search) {
  const FactorGraph& graph = search.graph();
  if (!is_binary(graph)) return "some sites have more than two labels";
  if (graph.factors.empty() && graph.usages.empty()) return std::nullopt;
  return BinaryProblem(search, false).fuser.is_exact() ? std::nullopt : std::optional(not_pairwise);
}

std::optional<std::string> cut_obstacle(Search& search) {
  const FactorGraph& graph = search.graph();
  if (is_binary(graph)) {
    const BinaryProblem problem(search, true);
    if (problem.fuser.is_one_cut()) return std::nullopt;
    return problem.fuser.is_exact() ? not_submodular : not_pairwise;
  }
  if (!graph.is_pairwise())
    return "with more than two labels, it needs a pairwise energy with no 'usage_cost' or 'unique'";
  if (!graph.is_tabulated()) return "its pair costs are too large to tabulate";
  std::vector<bool> is_checked(graph.tables.size());
  for (const Edge& edge : graph.edges) {
    if (is_checked[edge.table]) continue;
    is_checked[edge.table] = true;
    const PairTable& table = graph.tables[edge.table];
    if (!table.is_submodular() || (table.greatest() == INFINITY && table.form() == PairForm::table)) {
      return fmt::format("{}: with more than two labels, pair costs must be convex in their difference",
                         not_submodular);
    }
  }
  return std::nullopt;
}

double cut_size(const FactorGraph& graph) {
  if (!graph.pair_cliques.empty()) return INFINITY;
  return static_cast<double>(graph.unary.size()) + parallel_sum(graph.edges.size(), [&](std::size_t index) {
           const PairTable& table = graph.tables[graph.edges[index].table];
           return static_cast<double>(table.rows()) * (table.form() <= PairForm::linear ? 2 : table.columns());
         });
}

bool try_graph_cut(Search& search) {
  if (!is_binary(search.graph())) {
    if (cut_obstacle(search)) return false;
    run_graph_cut(search);
    return true;
  }
  BinaryProblem problem(search, true);
  if (!problem.fuser.is_one_cut()) return false;
  std::vector<int> labels(search.graph().variable_count());
  conclude(search, problem.fuser.solve(labels, Fuser::Effort::whole), labels);
  return true;
}

int run_graph_cut(Search& search, Fuser::Effort effort) {
  std::vector<int> labels = search.start();
  if (!is_binary(search.graph())) {
    conclude(search, cut_layers(search, labels), labels);
    return 0;
  }
  BinaryProblem problem(search, false);
  conclude(search, problem.fuser.solve(labels, effort), labels);
  return problem.fuser.undecided();
}

}  // namespace mrfc
