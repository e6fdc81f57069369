#include "runtime/solvers/graph/factor_graph.h"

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

template <class ValueOf>
double least_of(std::size_t count, const ValueOf& value_of) {
  struct Least {
    void operator+=(Least other) { value = std::min(value, other.value); }
    double value = INFINITY;
  };
  return parallel_sum(count, [&](std::size_t k) { return Least{value_of(k)}; }).value;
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

double FactorGraph::cost_by_member(const Factor& factor, std::span<const int> labels) const {
  if (factor.diagram)
    return softened(outcome_costs[factor.data + outcome_of(*this, factor, [&](std::size_t m) { return labels[m]; })]);
  thread_local std::vector<kernel::Label> given;
  given.clear();
  for (const int label : labels) given.push_back({label});
  double value = 0;
  problem->evaluate_costs(factor.term, {&cliques[factor.data], 0, given.data(), 0, 1}, &value);
  return softened(value);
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
  const int chunk = is_tabulated() ? light_chunk : light_chunk / 8;
  auto sum =
      parallel_sum<long double>(variable_count(), [&](int variable) { return cost(variable, labels[variable]); });
  const auto edge_cost = [&](std::size_t index) {
    const Edge& edge = edges[index];
    return cost(edge, edge.first, labels[edge.first], labels[edge.second]);
  };
  sum += parallel_sum<long double>(edges.size(), edge_cost, chunk);
  sum += parallel_sum<long double>(
      factors.size(), [&](std::size_t index) { return cost(factors[index], labels); }, chunk / 2);
  for (const Usage& usage : usages) {
    std::vector<bool> is_used(usage.costs.size());
    for (const int variable : usage.variables) is_used[labels[variable]] = true;
    for (std::size_t label = 0; label < is_used.size(); ++label)
      sum += is_used[label] ? softened(usage.costs[label]) : 0;
  }
  std::vector<bool> is_taken(claim_count);
  for (int variable = 0; variable < variable_count() && claim_count > 0; ++variable) {
    const int seat = claim(variable, labels[variable]);
    if (seat == none) continue;
    sum += is_taken[seat] ? penalty : 0;
    is_taken[seat] = true;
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
  const auto are_whole = [](std::span<const double> costs) {
    return parallel_all(costs.size(), [&](std::size_t k) { return is_whole(costs[k]); });
  };
  return is_tabulated() && are_whole(unary) && are_whole(outcome_costs) &&
         std::ranges::all_of(usages, are_whole, &Usage::costs) &&
         std::ranges::all_of(tables, are_whole, &PairTable::entries) &&
         parallel_all(edges.size(), [&](std::size_t k) { return is_whole(edges[k].weight); });
}

double FactorGraph::finest_cost() const {
  const auto finest_of = [](std::span<const double> costs) {
    return least_of(costs.size(), [&](std::size_t k) { return costs[k] != 0 ? std::abs(costs[k]) : INFINITY; });
  };
  double finest = std::min(finest_of(unary), finest_of(outcome_costs));
  for (const Usage& usage : usages) finest = std::min(finest, finest_of(usage.costs));
  std::vector<double> by_table;
  for (const PairTable& table : tables) by_table.push_back(finest_of(table.entries()));
  return std::min(finest, least_of(edges.size(), [&](std::size_t k) {
                    return edges[k].table == none ? 0 : edges[k].weight * by_table[edges[k].table];
                  }));
}

double FactorGraph::pair_entries() const {
  return parallel_sum(edges.size(), [&](std::size_t k) {
    return static_cast<double>(label_count(edges[k].first)) * label_count(edges[k].second);
  });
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
    parallel_each(field_start[field + 1] - field_start[field], [&, first = field_start[field]](int slot) {
      labeling[field].indices[slot] = position(first + slot, labels[first + slot]);
    });
  }
  return labeling;
}

std::vector<int> FactorGraph::from_labeling(const Labeling& labeling) const {
  std::vector<int> labels(variable_count());
  for (std::size_t field = 0; field < labeling.size(); ++field) {
    parallel_each(field_start[field + 1] - field_start[field], [&, first = field_start[field]](int slot) {
      labels[first + slot] = std::max(label_at(first + slot, labeling[field].indices[slot]), 0);
    });
  }
  return labels;
}

Adjacency::Adjacency(const FactorGraph& graph)
    : edges(graph.variable_count(), graph.edges.size(),
            [&](int index, auto visit) {
              visit(graph.edges[index].first, index);
              visit(graph.edges[index].second, index);
            }),
      factors(graph.variable_count(), graph.factors.size(), [&](int index, auto visit) {
        const std::span variables = graph.variables_of(graph.factors[index]);
        for (auto member = variables.begin(); member != variables.end(); ++member) {
          if (*member != none && std::find(variables.begin(), member, *member) == member) visit(*member, index);
        }
      }) {}

}  // namespace mrfc
