// A discrete model as explicit costs: a variable for each slot of each field, and functions of one or more of them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/model/labeling.h"
#include "runtime/solvers/constant.h"
#include "runtime/solvers/pair_table.h"
#include "runtime/support/lists.h"

namespace mrfc {

/// Costs weight * entry(label of `first`, label of `second`). With no table, its cliques are evaluated on demand.
struct Edge {
  int first;
  int second;
  int table;
  int first_clique;  ///< with no table: in `pair_cliques`
  double weight;     ///< positive

  int low() const { return std::min(first, second); }
  int high() const { return std::max(first, second); }
  int other(int variable) const { return variable == first ? second : first; }
};

/// How each of the cliques that make up an edge with no table is laid out. They follow each other.
namespace pair_clique {
constexpr int term = 0;
constexpr int is_reversed = 1;  ///< its first member is the edge's second end
constexpr int size = 2;         ///< of its record, or 0 for the edge's last
constexpr int data = 3;         ///< the clique, as its kernel takes it
}  // namespace pair_clique

/// A clique of three or more variables.
struct Factor {
  int term;
  const Diagram* diagram;  ///< null where only the term's kernel can tell the cost
  std::int64_t first_member;
  /// Where its outcomes start in `outcome_costs`, or, with no diagram, where its clique starts in `cliques`.
  std::int64_t data;
};

/// Costs that are paid once for each label that any of the variables takes.
struct Usage {
  std::vector<int> variables;
  std::vector<double> costs;
};

/// The least cost of each variable, table and diagram is part of the constant, and is stored as 0. A site that does
/// not exist has one label. The `cost` functions give `penalty` in place of infinity, so that a search can count how
/// many constraints it breaks.
struct FactorGraph {
  const Problem* problem = nullptr;
  Labeling fixed;                ///< the labels of continuous fields, which have no variables; empty if there are none
  std::vector<int> field_start;  ///< the variable of each field's slot 0, then the number of variables
  Paged<std::int64_t> unary_start;  ///< for each variable, then the end
  Paged<double> unary;
  std::vector<PairTable> tables;
  Paged<Edge> edges;  ///< in the order of their lower ends
  Paged<Factor> factors;
  Paged<int> members;  ///< of the factors: a variable, or none where the member is not read
  Paged<double> outcome_costs;
  Paged<int> cliques;
  std::vector<int> pair_cliques;
  std::vector<Usage> usages;
  /// `unique`, laid out as `unary`: the seat that a label takes up, or none. No seat may be taken twice. Empty if no
  /// field is unique.
  std::vector<int> claims;
  int claim_count = 0;
  /// Laid out as `unary`: each label's position in its field's set. Empty unless labels were dropped.
  std::vector<int> positions;
  std::vector<bool> has_null;  ///< by variable: whether label 0 is NULL
  int most_labels = 1;
  Constant constant;
  double penalty = INFINITY;  ///< over twice what any feasible labeling costs

  int variable_count() const { return field_start.back(); }
  int label_count(int variable) const { return static_cast<int>(unary_start[variable + 1] - unary_start[variable]); }
  int most_positions() const { return positions.empty() ? most_labels : std::ranges::max(positions) + 1; }
  bool is_pairwise() const { return factors.empty() && usages.empty() && claims.empty(); }
  /// Whether no cost is left to a kernel, so that none is negative and none that is finite nears the penalty.
  bool is_tabulated() const { return cliques.empty() && pair_cliques.empty(); }
  int claim(int variable, int label) const { return claims.empty() ? none : claims[unary_start[variable] + label]; }
  /// What a label pays for its seat, where `prices` has one for each.
  double price(std::span<const double> prices, int variable, int label) const {
    const int seat = claim(variable, label);
    return seat == none ? 0 : prices[seat];
  }
  int position(int variable, int label) const {
    return positions.empty() ? label : positions[unary_start[variable] + label];
  }
  /// The variable's label for a position in its field's set, or none.
  int label_at(int variable, int position) const;
  std::span<const double> unary_of(int variable) const {
    return {&unary[unary_start[variable]], static_cast<std::size_t>(label_count(variable))};
  }
  std::span<const int> variables_of(const Factor& factor) const {
    return {&members[factor.first_member], problem->model().terms[factor.term].members.size()};
  }
  std::span<const double> outcomes_of(const Factor& factor) const {
    return {&outcome_costs[factor.data], factor.diagram->witnesses.size()};
  }
  /// The labels of a member, which is the row length of its level of the diagram.
  int field_labels(const Factor& factor, std::size_t member) const {
    if (const int variable = members[factor.first_member + member]; variable != none) return label_count(variable);
    return static_cast<int>(
        problem->model().fields[problem->model().terms[factor.term].members[member].field].label_count);
  }

  double softened(double cost) const { return cost < INFINITY ? cost : penalty; }
  double cost(int variable, int label) const { return softened(unary[unary_start[variable] + label]); }
  /// Where `variable`, one of the edge's ends, takes `label` and the other end takes `other_label`.
  double cost(const Edge& edge, int variable, int label, int other_label) const {
    if (edge.table == none) {
      double sum = 0;
      add_costs(edge, variable, other_label, {&label, 1}, &sum);
      return sum;
    }
    const PairTable& table = tables[edge.table];
    return softened(edge.weight * (variable == edge.first ? table(label, other_label) : table(other_label, label)));
  }
  /// Adds that cost for each label of `variable`.
  void add_costs(const Edge& edge, int variable, int other_label, std::span<double> costs) const;
  /// Or for some of them.
  void add_costs(const Edge& edge, int variable, int other_label, std::span<const int> labels, double* costs) const;
  /// For a loop that is at `turn` in this list of edges: fetches the later ones, which lie scattered in memory.
  void prefetch(std::span<const int> list, std::size_t turn) const {
    if (pair_cliques.empty() || turn + 8 >= list.size()) return;
    __builtin_prefetch(&edges[list[turn + 8]]);
    const int* clique = &pair_cliques[std::max(edges[list[turn + 4]].first_clique, 0)];
    __builtin_prefetch(clique);
    __builtin_prefetch(reinterpret_cast<const char*>(clique) + 48);
  }
  /// out[b] = min over a of (in[a] + min(cost, ceiling)), where `sender` takes a and the other end takes b.
  void pass_message(const Edge& edge, int sender, double ceiling, const double* in, double* out) const;
  /// `labels` has one for every variable.
  double cost(const Factor& factor, std::span<const int> labels) const;
  /// The same, where `labels` has one for each member.
  double cost_by_member(const Factor& factor, std::span<const int> labels) const;
  /// Adds the cost for each of `choices` in place of the variable's own label.
  void add_costs(const Factor& factor, std::span<const int> labels, int variable, std::span<const int> choices,
                 double* costs) const;
  /// The energy less the constant.
  double cost(std::span<const int> labels) const;
  bool is_feasible(double cost) const { return cost < penalty / 2; }

  /// Whether the factor is known to have this cost wherever its variables take some labels of `zero` and some of `one`.
  bool mixed_choices_cost(const Factor& factor, std::span<const int> zero, std::span<const int> one, double cost) const;
  /// What the usage costs come to at the least.
  double least_usage_cost() const;
  /// Whether every stored cost is a whole number or infinite.
  bool has_whole_costs() const;
  /// The least stored cost above 0, or infinity.
  double finest_cost() const;
  /// The entries of all pair costs, as if each edge had a table of its own.
  double pair_entries() const;
  /// About the steps that it takes to weigh every label of every variable once.
  double sweep_work() const;
  std::int64_t bytes() const;

  Labeling to_labeling(std::span<const int> labels) const;
  std::vector<int> from_labeling(const Labeling& labeling) const;
};

/// 0, 1, ..., count - 1, until the next call.
std::span<const int> first_labels(int count);

/// Subtracts the least cost from each, and returns it. If that is infinite, all become 0.
double take_least(std::span<double> costs);

/// The edges and the factors at each variable.
struct Adjacency {
  explicit Adjacency(const FactorGraph& graph);

  Incidence edges;
  Incidence factors;
};

}  // namespace mrfc
