#include "runtime/solvers/graph/factor_graph.h"

#include <numeric>
#include <set>

#include "runtime/solvers/graph/min_sum.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

template <class Labels>
int outcome_of(const FactorGraph& graph, const Factor& factor, Labels label_of) {
  int state = 0;
  for (std::size_t m = 0; m < factor.diagram->next.size(); ++m)
    state = factor.diagram->next[m][state * graph.field_labels(factor, m) + label_of(m)];
  return state;
}

}  // namespace

std::span<const int> first_labels(int count) {
  thread_local std::vector<int> labels;
  while (std::ssize(labels) < count) labels.push_back(static_cast<int>(labels.size()));
  return std::span(labels).first(count);
}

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

int FactorGraph::label_at(int variable, int position) const {
  if (positions.empty()) return position < label_count(variable) ? position : none;
  const std::span own(&positions[unary_start[variable]], label_count(variable));
  const auto found = std::ranges::lower_bound(own, position);
  return found != own.end() && *found == position ? static_cast<int>(found - own.begin()) : none;
}

void FactorGraph::add_costs(const Edge& edge, int variable, int other_label, std::span<const int> labels,
                            double* costs) const {
  if (edge.table != none) {
    for (const int label : labels) *costs++ += cost(edge, variable, label, other_label);
    return;
  }
  constexpr std::size_t chunk = 256;
  kernel::Label given[2 * chunk];
  double values[chunk];
  const int held = position(edge.other(variable), other_label);
  const int* own = positions.empty() ? nullptr : &positions[unary_start[variable]];
  for (std::size_t begin = 0; begin < labels.size(); begin += chunk) {
    const auto count = static_cast<int>(std::min(chunk, labels.size() - begin));
    int filled = none;
    for (const int* clique = &pair_cliques[edge.first_clique];; clique += clique[pair_clique::size]) {
      const int member = (variable == edge.second) != (clique[pair_clique::is_reversed] != 0);
      for (int k = 0; k < count && filled != member; ++k) {
        given[2 * k + member].index = own ? own[labels[begin + k]] : labels[begin + k];
        given[2 * k + 1 - member].index = held;
      }
      filled = member;
      problem->evaluate_costs(clique[pair_clique::term], {clique + pair_clique::data, 0, given, 2, count}, values);
      for (int k = 0; k < count; ++k) costs[begin + k] += std::min(values[k], penalty);
      if (clique[pair_clique::size] == 0) break;
    }
  }
}

void FactorGraph::pass_message(const Edge& edge, int sender, double ceiling, const double* in, double* out) const {
  if (edge.table != none)
    return min_sum::pass_message<0>(tables[edge.table], edge.weight, ceiling, sender == edge.first, in, out);
  thread_local std::vector<double> row;
  std::fill_n(out, label_count(edge.other(sender)), INFINITY);
  for (int a = 0; a < label_count(edge.first); ++a) {
    row.assign(label_count(edge.second), 0);
    add_costs(edge, edge.second, a, row);
    if (sender == edge.first) {
      for (std::size_t b = 0; b < row.size(); ++b) out[b] = std::min(out[b], in[a] + std::min(row[b], ceiling));
    } else {
      for (std::size_t b = 0; b < row.size(); ++b) out[a] = std::min(out[a], in[b] + std::min(row[b], ceiling));
    }
  }
}

void FactorGraph::add_costs(const Edge& edge, int variable, int other_label, std::span<double> costs) const {
  if (edge.table == none)
    return add_costs(edge, variable, other_label, first_labels(static_cast<int>(costs.size())), costs.data());
  min_sum::add_line<0>(tables[edge.table], edge.weight, penalty, variable == edge.second, other_label, costs.data());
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
  if (factor.diagram) {
    const int* variables = &members[factor.first_member];
    const auto label_of = [&](std::size_t member) { return variables[member] == none ? 0 : labels[variables[member]]; };
    return softened(outcome_costs[factor.data + outcome_of(*this, factor, label_of)]);
  }
  const int unread = 0;
  double sum = 0;
  add_costs(factor, labels, none, {&unread, 1}, &sum);
  return sum;
}

void FactorGraph::add_costs(const Factor& factor, std::span<const int> labels, int variable,
                            std::span<const int> choices, double* costs) const {
  const std::span variables = variables_of(factor);
  const auto label_of = [&](std::size_t member, int choice) {
    return variables[member] == none ? 0 : variables[member] == variable ? choice : labels[variables[member]];
  };
  if (factor.diagram) {
    for (const int choice : choices) {
      const int outcome = outcome_of(*this, factor, [&](std::size_t member) { return label_of(member, choice); });
      *costs++ += softened(outcome_costs[factor.data + outcome]);
    }
    return;
  }
  thread_local std::vector<kernel::Label> given;
  thread_local std::vector<double> values;
  given.resize(variables.size() * choices.size());
  values.resize(choices.size());
  for (std::size_t k = 0; k < choices.size(); ++k) {
    for (std::size_t m = 0; m < variables.size(); ++m) given[k * variables.size() + m].index = label_of(m, choices[k]);
  }
  problem->evaluate_costs(
      factor.term,
      {&cliques[factor.data], 0, given.data(), static_cast<int>(variables.size()), static_cast<int>(choices.size())},
      values.data());
  for (const double value : values) *costs++ += softened(value);
}

double FactorGraph::cost(std::span<const int> labels) const {
  // A kernel may throw, and the first error must not depend on the threads.
  const bool is_large = is_tabulated() && variable_count() + edges.size() + factors.size() > 50000;
  constexpr int most_parts = 16;
  const int parts = is_large ? most_parts : 1;
  long double sums[most_parts]{};
  const auto add_part = [&](std::int64_t part) {
    const auto share = [&]<class T>(const std::vector<T>& items) {
      return std::span(items.begin() + std::ssize(items) * part / parts,
                       items.begin() + std::ssize(items) * (part + 1) / parts);
    };
    long double sum = 0;
    const auto end = static_cast<int>(variable_count() * (part + 1) / parts);
    for (auto variable = static_cast<int>(variable_count() * part / parts); variable < end; ++variable)
      sum += cost(variable, labels[variable]);
    for (const Edge& edge : share(edges)) sum += cost(edge, edge.first, labels[edge.first], labels[edge.second]);
    for (const Factor& factor : share(factors)) sum += cost(factor, labels);
    sums[part] = sum;
  };
  parallel_ranges(parts, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t part = begin; part < end; ++part) add_part(part);
  });
  long double sum = std::accumulate(sums, sums + parts, 0.0L);
  for (const Usage& usage : usages) {
    std::vector<bool> is_used(usage.costs.size());
    for (const int variable : usage.variables) is_used[labels[variable]] = true;
    for (std::size_t label = 0; label < is_used.size(); ++label)
      sum += is_used[label] ? softened(usage.costs[label]) : 0;
  }
  std::vector<bool> is_taken(claim_count);
  for (int variable = 0; variable < variable_count() && claim_count > 0; ++variable) {
    const int slot = claim(variable, labels[variable]);
    if (slot == none) continue;
    sum += is_taken[slot] ? penalty : 0;
    is_taken[slot] = true;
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
         std::ranges::all_of(outcome_costs, is_whole) && is_tabulated() &&
         std::ranges::all_of(usages, [&](const Usage& usage) { return std::ranges::all_of(usage.costs, is_whole); }) &&
         std::ranges::all_of(tables,
                             [&](const PairTable& table) { return std::ranges::all_of(table.entries(), is_whole); });
}

double FactorGraph::finest_cost() const {
  const auto finest_of = [](std::span<const double> costs) {
    double finest = INFINITY;
    for (const double cost : costs) finest = cost != 0 ? std::min(finest, std::abs(cost)) : finest;
    return finest;
  };
  double finest = std::min(finest_of(unary), finest_of(outcome_costs));
  for (const Usage& usage : usages) finest = std::min(finest, finest_of(usage.costs));
  std::vector<double> by_table;
  for (const PairTable& table : tables) by_table.push_back(finest_of(table.entries()));
  for (const Edge& edge : edges) finest = edge.table == none ? 0 : std::min(finest, edge.weight * by_table[edge.table]);
  return finest;
}

double FactorGraph::pair_entries() const {
  double entries = 0;
  for (const Edge& edge : edges) entries += static_cast<double>(label_count(edge.first)) * label_count(edge.second);
  return entries;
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
  std::size_t total =
      size_of(unary, unary_start, edges, factors, members, outcome_costs, cliques, pair_cliques, claims, positions);
  for (const PairTable& table : tables) total += table.entries().size_bytes();
  return static_cast<std::int64_t>(total);
}

Labeling FactorGraph::to_labeling(std::span<const int> labels) const {
  Labeling labeling = fixed.empty() ? blank_labeling(*problem) : fixed;
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    for (int variable = field_start[field]; variable < field_start[field + 1]; ++variable)
      labeling[field].indices[variable - field_start[field]] = position(variable, labels[variable]);
  }
  return labeling;
}

std::vector<int> FactorGraph::from_labeling(const Labeling& labeling) const {
  std::vector<int> labels(variable_count());
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    for (int variable = field_start[field]; variable < field_start[field + 1]; ++variable) {
      labels[variable] = std::max(label_at(variable, labeling[field].indices[variable - field_start[field]]), 0);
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
