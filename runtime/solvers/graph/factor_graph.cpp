#include "runtime/solvers/graph/factor_graph.h"

#include <set>

namespace mrfc {

double take_least(std::span<double> costs) {
  const double least = std::ranges::min(costs);
  for (double& cost : costs) cost = least < INFINITY ? cost - least : 0;
  return least;
}

int FactorGraph::most_labels() const {
  int most = 1;
  for (int variable = 0; variable < variable_count(); ++variable) most = std::max(most, label_count(variable));
  return most;
}

void FactorGraph::add_costs(const Edge& edge, int variable, int other_label, std::span<double> costs) const {
  const PairTable& table = tables[edge.table];
  const bool is_row = variable == edge.second || table.form() != PairForm::table;
  const std::int64_t stride = is_row ? 1 : table.columns();
  const double* entry = &table.entries()[is_row ? std::int64_t{other_label} * table.columns() : other_label];
  for (std::int64_t label = 0; label < std::ssize(costs); ++label)
    costs[label] += std::min(edge.weight * entry[label * stride], penalty);
}

double FactorGraph::least_usage_cost() const {
  double sum = 0;
  for (const Usage& usage : usages) {
    for (const double cost : usage.costs) sum += std::min(cost, 0.0);
    sum += std::max(softened(std::ranges::min(usage.costs)), 0.0);
  }
  return sum;
}

double FactorGraph::cost(const Factor& factor, std::span<const int> labels) const {
  const std::span variables = variables_of(factor);
  const auto label_of = [&](std::size_t member) { return variables[member] == none ? 0 : labels[variables[member]]; };
  if (factor.diagram) {
    int state = 0;
    for (std::size_t m = 0; m < variables.size(); ++m)
      state = factor.diagram->next[m][state * field_labels(factor, m) + label_of(m)];
    return softened(outcome_costs[factor.data + state]);
  }
  thread_local std::vector<kernel::Label> given;
  given.resize(variables.size());
  for (std::size_t m = 0; m < variables.size(); ++m) given[m].index = label_of(m);
  double value = 0;
  problem->evaluate_costs(factor.term, {&cliques[factor.data], 0, given.data(), 0, 1}, &value);
  return softened(value);
}

double FactorGraph::cost(std::span<const int> labels) const {
  long double sum = 0;
  for (int variable = 0; variable < variable_count(); ++variable) sum += cost(variable, labels[variable]);
  for (const Edge& edge : edges) sum += cost(edge, edge.first, labels[edge.first], labels[edge.second]);
  for (const Factor& factor : factors) sum += cost(factor, labels);
  for (const Usage& usage : usages) {
    std::vector<bool> is_used(usage.costs.size());
    for (const int variable : usage.variables) is_used[labels[variable]] = true;
    for (std::size_t label = 0; label < is_used.size(); ++label)
      sum += is_used[label] ? softened(usage.costs[label]) : 0;
  }
  return static_cast<double>(sum);
}

bool FactorGraph::mixed_choices_cost(const Factor& factor, std::span<const int> zero, std::span<const int> one,
                                     double cost) const {
  if (!factor.diagram) return false;
  // The states that can be reached, each with a bit for having chosen from `zero` and one for `one`.
  std::set<std::pair<int, int>> reached{{0, 0}};
  const std::span variables = variables_of(factor);
  for (std::size_t m = 0; m < variables.size(); ++m) {
    const int variable = variables[m];
    const bool is_free = variable != none && zero[variable] != one[variable];
    std::set<std::pair<int, int>> further;
    for (const auto& [state, chosen] : reached) {
      const int* next = &factor.diagram->next[m][std::int64_t{state} * field_labels(factor, m)];
      further.emplace(next[variable == none ? 0 : zero[variable]], chosen | (is_free ? 1 : 0));
      if (is_free) further.emplace(next[one[variable]], chosen | 2);
    }
    reached = std::move(further);
  }
  return std::ranges::all_of(
      reached, [&](const auto& end) { return end.second != 3 || softened(outcomes_of(factor)[end.first]) == cost; });
}

bool FactorGraph::has_whole_costs() const {
  const auto is_whole = [](double cost) { return cost == std::floor(cost); };
  return std::ranges::all_of(unary, is_whole) && std::ranges::all_of(edges, is_whole, &Edge::weight) &&
         std::ranges::all_of(outcome_costs, is_whole) && cliques.empty() &&
         std::ranges::all_of(usages, [&](const Usage& usage) { return std::ranges::all_of(usage.costs, is_whole); }) &&
         std::ranges::all_of(tables,
                             [&](const PairTable& table) { return std::ranges::all_of(table.entries(), is_whole); });
}

double FactorGraph::sweep_work() const {
  auto work = static_cast<double>(unary.size());
  for (const Edge& edge : edges) work += label_count(edge.first) + label_count(edge.second);
  for (const Factor& factor : factors) {
    const std::size_t arity = variables_of(factor).size();
    for (std::size_t m = 0; m < arity; ++m) work += static_cast<double>(2 * arity) * field_labels(factor, m);
  }
  return work;
}

std::int64_t FactorGraph::bytes() const {
  const auto size_of = [](const auto&... items) { return (std::span(items).size_bytes() + ...); };
  std::size_t total = size_of(unary, unary_start, edges, factors, members, outcome_costs, cliques);
  for (const PairTable& table : tables) total += table.entries().size_bytes();
  return static_cast<std::int64_t>(total);
}

Labeling FactorGraph::to_labeling(std::span<const int> labels) const {
  Labeling labeling = fixed.empty() ? blank_labeling(*problem) : fixed;
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    std::copy(labels.begin() + field_start[field], labels.begin() + field_start[field + 1],
              labeling[field].indices.begin());
  }
  return labeling;
}

std::vector<int> FactorGraph::from_labeling(const Labeling& labeling) const {
  std::vector<int> labels(variable_count());
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    for (int variable = field_start[field]; variable < field_start[field + 1]; ++variable) {
      labels[variable] = std::min(labeling[field].indices[variable - field_start[field]], label_count(variable) - 1);
    }
  }
  return labels;
}

Adjacency::Adjacency(const FactorGraph& graph)
    : edges(graph.variable_count(),
            [&](auto visit) {
              for (int index = 0; index < std::ssize(graph.edges); ++index) {
                visit(graph.edges[index].first, index);
                visit(graph.edges[index].second, index);
              }
            }),
      factors(graph.variable_count(), [&](auto visit) {
        for (int index = 0; index < std::ssize(graph.factors); ++index) {
          const std::span variables = graph.variables_of(graph.factors[index]);
          for (auto member = variables.begin(); member != variables.end(); ++member) {
            if (*member != none && std::find(variables.begin(), member, *member) == member) visit(*member, index);
          }
        }
      }) {}

}  // namespace mrfc
