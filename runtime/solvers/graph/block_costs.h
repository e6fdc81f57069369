// Evaluating the cliques of a term for a factor graph. Blocks of them are evaluated apart, so threads can share them.
#pragma once

#include <limits>
#include <optional>
#include <vector>

#include "runtime/solvers/graph/deferred_pairs.h"
#include "runtime/solvers/pair_structure.h"

namespace mrfc {

/// What one block adds to the graph. Places in the graph's arrays count from those of the block.
struct BlockCosts {
  /// An edge's table is one of these two, or else in `tables`, from `first_own_table` on.
  enum Table { common_table, negated_table, first_own_table };

  /// Keeps the memory.
  void clear();

  Constant constant;
  double finite_range = 0;     ///< of the factors
  std::vector<int> variables;  ///< that get unary costs
  std::vector<double> unary;   ///< of each in turn
  int lowest_variable = std::numeric_limits<int>::max();
  int highest_variable = none;
  std::vector<Edge> edges;
  std::vector<PairTable> tables;
  bool uses_negated_table = false;
  std::vector<Factor> factors;
  std::vector<int> members;
  std::vector<double> outcome_costs;
  std::vector<int> cliques;
  DeferredPairs deferred;
};

struct TermPlan {
  int term;
  std::optional<PairStructure> structure;
  bool defers_pairs;
};

/// Evaluates the blocks from `first` on, one for each of `costs`. The graph needs only its variables.
void evaluate_blocks(const FactorGraph& graph, const TermPlan& plan, std::int64_t first, std::span<BlockCosts> costs);

double greatest_finite(std::span<const double> costs);

}  // namespace mrfc
