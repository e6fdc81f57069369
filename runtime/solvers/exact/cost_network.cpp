#include "runtime/solvers/exact/cost_network.h"

namespace mrfc {
namespace {

std::vector<int> scope_of(const FactorGraph& graph, const Factor& factor) {
  std::vector<int> scope;
  std::ranges::remove_copy(graph.variables_of(factor), std::back_inserter(scope), none);
  std::ranges::sort(scope);
  scope.erase(std::unique(scope.begin(), scope.end()), scope.end());
  return scope;
}

/// Turns the graph's penalty back into infinity.
void harden(const FactorGraph& graph, Table& table) {
  const double limit = graph.penalty / 2;
  for (double& cost : table.costs) cost = cost < limit ? cost : INFINITY;
}

Table table_of(const FactorGraph& graph, const Edge& edge) {
  const auto [low, high] = std::minmax(edge.first, edge.second);
  const std::size_t columns = graph.label_count(high);
  Table table{{low, high}, std::vector<double>(graph.label_count(low) * columns)};
  for (int row = 0; row < graph.label_count(low); ++row) {
    const std::span costs(&table.costs[row * columns], columns);
    graph.add_costs(edge, high, row, costs);
    const int seat = graph.claim(low, row);
    for (int column = 0; seat != none && column < std::ssize(costs); ++column) {
      if (graph.claim(high, column) == seat) costs[column] = INFINITY;
    }
  }
  harden(graph, table);
  return table;
}

Table table_of(const FactorGraph& graph, const Factor& factor, LabelCounts counts, std::vector<int>& labels) {
  Table table{scope_of(graph, factor), {}};
  table.costs.resize(static_cast<std::size_t>(entries_of(table.scope, counts)));
  const int last = table.scope.back();
  for (std::size_t start = 0; start < table.costs.size(); start += counts[last]) {
    graph.add_costs(factor, labels, last, first_labels(counts[last]), &table.costs[start]);
    for (auto member = table.scope.rbegin() + 1; member != table.scope.rend() && ++labels[*member] == counts[*member];)
      labels[*member++] = 0;
  }
  harden(graph, table);
  return table;
}

}  // namespace

CostNetwork::CostNetwork(const FactorGraph& graph) : claim_count(graph.claim_count) {
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const std::span unary = graph.unary_of(variable);
    std::vector<int> seats;
    for (int label = 0; label < std::ssize(unary) && claim_count > 0; ++label)
      seats.push_back(graph.claim(variable, label));
    add_variable({unary.begin(), unary.end()}, std::move(seats));
  }
  tables.reserve(graph.edges.size() + graph.factors.size());
  for (const Edge& edge : graph.edges) tables.push_back(table_of(graph, edge));
  std::vector<int> labels(variable_count());
  for (const Factor& factor : graph.factors) tables.push_back(table_of(graph, factor, label_counts, labels));
}

int CostNetwork::add_variable(std::vector<double> costs, std::vector<int> seats) {
  const int variable = variable_count();
  label_counts.push_back(static_cast<int>(costs.size()));
  unaries.push_back({{variable}, std::move(costs)});
  if (std::ranges::count(seats, none) == std::ssize(seats)) seats.clear();
  claims.push_back(std::move(seats));
  return variable;
}

void CostNetwork::add(Table table) {
  if (table.scope.empty()) {
    constant += table.costs[0];
  } else if (table.scope.size() == 1) {
    std::vector<double>& own = unaries[table.scope[0]].costs;
    for (std::size_t label = 0; label < own.size(); ++label) own[label] += table.costs[label];
  } else {
    tables.push_back(std::move(table));
  }
}

bool CostNetwork::has_claims() const {
  return std::ranges::any_of(claims, [](const std::vector<int>& seats) { return !seats.empty(); });
}

double CostNetwork::entries() const {
  std::size_t count = 0;
  for (const int labels : label_counts) count += labels;
  for (const Table& table : tables) count += table.costs.size();
  return static_cast<double>(count);
}

double CostNetwork::cost(std::span<const int> labels) const {
  double sum = constant;
  std::vector<bool> is_taken(claim_count);
  for (int variable = 0; variable < variable_count(); ++variable) {
    sum += unaries[variable].costs[labels[variable]];
    const int seat = claim(variable, labels[variable]);
    if (seat == none) continue;
    if (is_taken[seat]) return INFINITY;
    is_taken[seat] = true;
  }
  for (const Table& table : tables) sum += cost_at(table, label_counts, labels);
  return sum;
}

Incidence CostNetwork::tables_by_variable() const {
  return {variable_count(), [&](auto visit) {
            for (int index = 0; index < std::ssize(tables); ++index) {
              for (const int variable : tables[index].scope) visit(variable, index);
            }
          }};
}

double network_entries(const FactorGraph& graph) {
  double entries = static_cast<double>(graph.unary.size()) + graph.pair_entries();
  for (const Factor& factor : graph.factors) {
    double own = 1;
    for (const int variable : scope_of(graph, factor)) own *= graph.label_count(variable);
    entries += own;
  }
  return entries;
}

}  // namespace mrfc
