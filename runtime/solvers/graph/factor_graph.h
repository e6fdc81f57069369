// A discrete model as explicit costs: a variable for each slot of each field, and tables on pairs of them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "runtime/model/labeling.h"
#include "runtime/solvers/constant.h"
#include "runtime/solvers/pair_table.h"

namespace mrfc {

/// Costs weight * entry(label of `first`, label of `second`).
struct Edge {
  int first;
  int second;
  int table;
  double weight;  ///< positive

  int other(int variable) const { return variable == first ? second : first; }
};

/// No stored cost is negative: the least of each table is part of the constant. A site that does not exist has one
/// label.
struct FactorGraph {
  std::vector<int> field_start;           ///< the variable of each field's slot 0, then the number of variables
  std::vector<std::int64_t> unary_start;  ///< for each variable, then the end
  std::vector<double> unary;
  std::vector<PairTable> tables;
  std::vector<Edge> edges;
  Constant constant;

  int variable_count() const { return field_start.back(); }
  int label_count(int variable) const { return static_cast<int>(unary_start[variable + 1] - unary_start[variable]); }
  std::span<const double> unary_of(int variable) const {
    return {&unary[unary_start[variable]], static_cast<std::size_t>(label_count(variable))};
  }
  /// The cost of an edge where `variable`, one of its ends, takes `label` and the other end takes `other_label`.
  double cost(const Edge& edge, int variable, int label, int other_label) const {
    const PairTable& table = tables[edge.table];
    return edge.weight * (variable == edge.first ? table(label, other_label) : table(other_label, label));
  }

  /// The energy of one label for each variable, less the constant.
  double cost(std::span<const int> labels) const;
  /// Whether every stored cost is a whole number or infinite.
  bool has_whole_costs() const;
  std::int64_t bytes() const;
  Labeling to_labeling(std::span<const int> labels) const;
};

/// The edges at each variable.
class Adjacency {
 public:
  explicit Adjacency(const FactorGraph& graph);

  std::span<const int> operator[](int variable) const {
    return {edges_.data() + start_[variable], edges_.data() + start_[variable + 1]};
  }

 private:
  std::vector<std::int64_t> start_;
  std::vector<int> edges_;
};

}  // namespace mrfc
