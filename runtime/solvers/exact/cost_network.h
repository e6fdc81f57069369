// A discrete model as plain tables, which exact methods can join, slice and shift costs between.
#pragma once

#include <span>
#include <vector>

#include "runtime/solvers/exact/table.h"
#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// A forbidden entry is infinite.
struct CostNetwork {
  CostNetwork() = default;
  /// With the graph's variables and labels. The graph's constant and its usage costs are left out.
  explicit CostNetwork(const FactorGraph& graph);

  std::vector<int> label_counts;
  std::vector<Table> unaries;  ///< one for each variable
  std::vector<Table> tables;   ///< each of two variables or more
  double constant = 0;
  /// By variable and label, as in the graph. It is empty for a variable that takes no seat.
  std::vector<std::vector<int>> claims;
  int claim_count = 0;

  int variable_count() const { return static_cast<int>(label_counts.size()); }
  int add_variable(std::vector<double> costs, std::vector<int> seats = {});
  /// A table of any scope.
  void add(Table table);
  int claim(int variable, int label) const { return claims[variable].empty() ? none : claims[variable][label]; }
  bool has_claims() const;
  double entries() const;
  /// Infinite where a seat is taken twice.
  double cost(std::span<const int> labels) const;
  Incidence tables_by_variable() const;
};

/// The entries that the graph's network would have.
double network_entries(const FactorGraph& graph);

}  // namespace mrfc
