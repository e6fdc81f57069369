#include "runtime/probability/marginals/ports.h"

#include <algorithm>
#include <numeric>

#include "runtime/probability/weights.h"
#include "runtime/solvers/exact/table.h"

namespace mrfc {
namespace {

struct OfCosts {
  static constexpr double zero = INFINITY;
  static constexpr double one = 0;
  static double plus(double a, double b) { return SumProduct::either(a, b); }
  static double times(double a, double b) { return a + b; }
};

/// What has no probability adds nothing to a mean, even at an infinite cost.
struct OfMeans {
  static constexpr double zero = 0;
  static constexpr double one = 1;
  static double plus(double a, double b) { return a + b; }
  static double times(double a, double b) { return a == 0 || b == 0 ? 0 : a * b; }
};

/// Sums over the paths of a diagram, from its start and from its outcomes up to the member that has `variable`.
template <class Algebra>
void along_diagram(const FactorGraph& graph, const Factor& factor, int variable, double scale, const double* inputs,
                   std::span<double> out) {
  const std::span variables = graph.variables_of(factor);
  const std::size_t target = std::ranges::find(variables, variable) - variables.begin();
  const auto labels_of = [&](std::size_t member) {
    return variables[member] == none ? 0 : graph.label_count(variables[member]);
  };
  const auto states_of = [&](std::size_t member) {
    return factor.diagram->next[member].size() / graph.field_labels(factor, member);
  };
  const auto for_each_transition = [&](std::size_t member, const double* input, auto visit) {
    const int* next = factor.diagram->next[member].data();
    for (std::size_t state = 0; state < states_of(member); ++state, next += graph.field_labels(factor, member)) {
      if (variables[member] == none) visit(state, 0, Algebra::one, next[0]);
      for (int label = 0; label < labels_of(member); ++label) visit(state, label, input[label], next[label]);
    }
  };
  thread_local std::vector<double> scratch[3];
  auto& [before, after, further] = scratch;
  before = {Algebra::one};
  for (std::size_t member = 0; member < target; inputs += labels_of(member++)) {
    further.assign(states_of(member + 1), Algebra::zero);
    for_each_transition(member, inputs, [&](std::size_t state, int, double input, int next) {
      further[next] = Algebra::plus(further[next], Algebra::times(before[state], input));
    });
    before.swap(further);
  }
  for (std::size_t member = target; member < variables.size(); ++member) inputs += labels_of(member);
  after.clear();
  for (const double cost : graph.outcomes_of(factor)) after.push_back(scale * cost);
  for (std::size_t member = variables.size() - 1; member > target; --member) {
    further.assign(states_of(member), Algebra::zero);
    for_each_transition(member, inputs -= labels_of(member), [&](std::size_t state, int, double input, int next) {
      further[state] = Algebra::plus(further[state], Algebra::times(after[next], input));
    });
    after.swap(further);
  }
  std::ranges::fill(out, Algebra::zero);
  for_each_transition(target, inputs - labels_of(target), [&](std::size_t state, int label, double, int next) {
    out[label] = Algebra::plus(out[label], Algebra::times(before[state], after[next]));
  });
}

/// The edge's cost for each label of `variable`, with infinity where the graph has its penalty.
std::span<double> hard_costs(const FactorGraph& graph, const Edge& edge, int variable, int other_label) {
  thread_local std::vector<double> costs;
  costs.assign(graph.label_count(variable), 0);
  graph.add_costs(edge, variable, other_label, costs);
  for (double& cost : costs) cost = graph.is_feasible(cost) ? cost : INFINITY;
  return costs;
}

/// out[b] = sum over a of in[a] * exp(-weight * entry), as `min_sum::pass_message` does for the minimum.
void pass_weights(const PairTable& table, double weight, bool from_rows, std::span<const double> in,
                  std::span<double> out) {
  thread_local std::vector<double> shared;
  std::vector<double>& factors = shared;
  const bool is_banded = table.form() != PairForm::table;
  factors.resize(is_banded ? table.reach() + 1 : table.entries().size());
  for (std::size_t k = 0; k < factors.size(); ++k)
    factors[k] = weight * (is_banded ? table.at_distance(static_cast<int>(k)) : table.entries()[k]);
  to_weights(factors, 0, factors.data());
  if (is_banded) {
    const double everywhere = factors.back() * std::reduce(in.begin(), in.end());
    for (std::size_t b = 0; b < out.size(); ++b) out[b] = everywhere + (factors[0] - factors.back()) * in[b];
    for (std::size_t distance = 1; distance + 1 < factors.size(); ++distance) {
      const double excess = factors[distance] - factors.back();
      for (std::size_t b = distance; b < out.size(); ++b) out[b] += excess * in[b - distance];
      for (std::size_t b = distance; b < out.size(); ++b) out[b - distance] += excess * in[b];
    }
    return;
  }
  std::ranges::fill(out, 0);
  for (int row = 0; row < table.rows(); ++row) {
    const double* own = &factors[std::int64_t{row} * table.columns()];
    if (!from_rows) out[row] = std::transform_reduce(in.begin(), in.end(), own, 0.0);
    for (std::size_t b = 0; b < out.size() && from_rows; ++b) out[b] += in[row] * own[b];
  }
}

/// The same as `pass_weights` for a table that is not general, in costs, where `is_wanted`.
template <class IsWanted>
void pass_costs_in_band(const PairTable& table, double weight, std::span<const double> in, std::span<double> out,
                        IsWanted is_wanted) {
  const double cap = weight * table.greatest();
  std::vector<double> excess;  // by distance: the cost of the weight that it has over the cap's
  for (int distance = 0; distance < table.reach(); ++distance) {
    const double cost = weight * table.at_distance(distance);
    excess.push_back(cost < cap ? cost - std::log(-std::expm1(cost - cap)) : INFINITY);
  }
  std::vector<double> terms(in.size());
  const double everywhere = to_probabilities(in, terms.data()) + cap;
  for (int b = 0; b < std::ssize(out); ++b) {
    if (!is_wanted(b)) continue;
    const int first = std::max(b - table.reach() + 1, 0);
    terms.resize(std::min<int>(b + table.reach(), static_cast<int>(in.size())) - first);
    for (int k = 0; k < std::ssize(terms); ++k) terms[k] = in[first + k] + excess[std::abs(first + k - b)];
    const double least = std::min(everywhere, *std::min_element(terms.begin(), terms.end()));
    constexpr double negligible = 40;
    double sum = 0;
    terms.push_back(everywhere);
    for (const double term : terms) sum += term == least ? 1 : term < least + negligible ? std::exp(least - term) : 0;
    out[b] = sum == 1 ? least : least - std::log(sum);
  }
}

void sum_along_edge(const FactorGraph& graph, const Edge& edge, int sender, double scale, std::span<const double> in,
                    std::span<double> out) {
  const double least = std::ranges::min(in);
  thread_local std::vector<double> shared;
  std::vector<double>& weights = shared;
  weights.resize(in.size() + out.size());
  const std::span sums = std::span(weights).last(out.size());
  std::ranges::fill(sums, 0);
  if (edge.table != none && least < INFINITY) {
    to_weights(in, least, weights.data());
    pass_weights(graph.tables[edge.table], scale * edge.weight, sender == edge.first,
                 std::span(weights).first(in.size()), sums);
    to_costs(sums, least, out.data());
  }
  // Weights that underflow could matter to a sum this small, so it is done again in costs.
  static constexpr double tiny = 1e-280;
  const auto is_tiny = [&](int b) { return sums[b] <= tiny; };
  if (std::ranges::min(sums) > tiny) return;
  if (edge.table != none && graph.tables[edge.table].form() != PairForm::table)
    return pass_costs_in_band(graph.tables[edge.table], scale * edge.weight, in, out, is_tiny);
  for (int b = 0; b < std::ssize(out); ++b) {
    if (!is_tiny(b)) continue;
    const std::span costs = hard_costs(graph, edge, sender, b);
    for (std::size_t a = 0; a < in.size(); ++a) costs[a] = scale * costs[a] + in[a];
    out[b] = to_probabilities(costs, costs.data());
  }
}

}  // namespace

std::optional<std::string> message_obstacle(const FactorGraph& graph) {
  if (!graph.claims.empty() || !graph.usages.empty()) return "'unique' and 'usage_cost' tie all sites together";
  for (const Factor& factor : graph.factors) {
    const std::string& name = graph.problem->model().terms[factor.term].name;
    if (!factor.diagram) return "the cliques of '" + name + "' are too large";
    const std::span variables = graph.variables_of(factor);
    if (std::ranges::any_of(
            variables, [&](int variable) { return variable != none && std::ranges::count(variables, variable) > 1; }))
      return "a clique of '" + name + "' has one site in two places";
  }
  return std::nullopt;
}

Ports::Ports(const FactorGraph& graph) : graph_(&graph), by_variable_(list()) {}

Incidence Ports::list() {
  const auto add = [&](std::span<const int> variables) {
    std::ranges::remove_copy(variables, std::back_inserter(variables_), none);
    functions_.resize(variables_.size(), function_count());
    first_ports_.push_back(port_count());
  };
  for (const Edge& edge : graph_->edges) add({{edge.first, edge.second}});
  for (const Factor& factor : graph_->factors) add(graph_->variables_of(factor));
  return {graph_->variable_count(), [&](auto visit) {
            for (int port = 0; port < port_count(); ++port) visit(variables_[port], port);
          }};
}

void Ports::sum_out(int port, double scale, const double* inputs, std::span<double> out) const {
  const std::size_t function = functions_[port];
  if (function >= graph_->edges.size())
    return along_diagram<OfCosts>(*graph_, graph_->factors[function - graph_->edges.size()], variables_[port], scale,
                                  inputs, out);
  const Edge& edge = graph_->edges[function];
  const int sender = edge.other(variables_[port]);
  sum_along_edge(*graph_, edge, sender, scale,
                 {inputs + (sender == edge.first ? 0 : out.size()), graph_->unary_of(sender).size()}, out);
}

void Ports::expect(int port, const double* inputs, std::span<double> out) const {
  const std::size_t function = functions_[port];
  if (function >= graph_->edges.size())
    return along_diagram<OfMeans>(*graph_, graph_->factors[function - graph_->edges.size()], variables_[port], 1,
                                  inputs, out);
  const Edge& edge = graph_->edges[function];
  const int sender = edge.other(variables_[port]);
  const double* shares = inputs + (sender == edge.first ? 0 : out.size());
  const PairTable* table = edge.table == none ? nullptr : &graph_->tables[edge.table];
  if (table && table->form() == PairForm::potts && table->greatest() < INFINITY) {
    for (std::size_t b = 0; b < out.size(); ++b) out[b] = edge.weight * table->greatest() * (1 - shares[b]);
    return;
  }
  std::ranges::fill(out, 0);
  for (int a = 0; a < graph_->label_count(sender); ++a) {
    if (shares[a] == 0) continue;
    const std::span costs = hard_costs(*graph_, edge, variables_[port], a);
    for (std::size_t b = 0; b < out.size(); ++b) out[b] += shares[a] * costs[b];
  }
}

}  // namespace mrfc
