// The binary problem in which each variable chooses between two labels (Lempitsky, Rother, Roth and Blake, 2010).
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "runtime/solvers/flow/binary_energy.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc {

class Fuser {
 public:
  explicit Fuser(Search& search) : search_(&search), graph_(&search.graph()) {}

  /// The labels must last until `solve` returns.
  struct Choice {
    std::span<const int> zero;
    std::span<const int> one;
    /// Empty, or one for each edge: those of a similar problem, which `solve` updates.
    std::span<float> flows;
    /// Posing stops, with nothing to solve, at the first cost that one cut cannot minimize exactly.
    bool needs_cut = false;
  };
  void pose(const Choice& choice);
  /// False where a large clique or a negative usage cost is only approximated.
  bool is_exact() const { return is_exact_; }
  bool is_one_cut() const { return is_exact_ && energy_.is_submodular(); }

  enum class Effort {
    whole,
    limited,  ///< gives up on roof duality when its flow takes long, as it does where it would decide little
  };
  /// Writes the labels that it can decide. If the problem is exact, returns a bound on its cost.
  Bound solve(std::vector<int>& labels, Effort effort);
  int undecided() const { return undecided_; }

 private:
  class FactorPoser;

  /// None where a variable has no choice.
  int node_of(int variable) const { return nodes_[variable + 1] > nodes_[variable] ? nodes_[variable] : none; }
  void pose_part(int index);
  void add_edge(EnergyPart& part, std::size_t index) const;
  void add_usage(const Usage& usage);
  void add_unique();

  Search* search_;
  const FactorGraph* graph_;
  Choice choice_;
  BinaryEnergy energy_;
  Paged<int> nodes_;  ///< by variable: how many before it have a choice
  std::atomic<bool> is_exact_ = true;
  int undecided_ = 0;
};

}  // namespace mrfc
