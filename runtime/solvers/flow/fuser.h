// The binary problem in which each variable chooses between two labels (Lempitsky, Rother, Roth and Blake, 2010).
#pragma once

#include <span>
#include <vector>

#include "runtime/solvers/flow/binary_energy.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc {

class Fuser {
 public:
  explicit Fuser(Search& search) : search_(&search), graph_(&search.graph()) {}

  /// `flows` is empty, or has one for each edge: those of a similar problem, which `solve` updates.
  void pose(std::span<const int> zero, std::span<const int> one, std::span<float> flows = {});
  /// The same, but it returns false, with nothing to solve, at the first cost that one cut cannot minimize exactly.
  bool pose_for_cut(std::span<const int> zero, std::span<const int> one);
  /// False where a large clique or a negative usage cost is only approximated.
  bool is_exact() const { return is_exact_; }
  bool is_submodular() const { return energy_.is_submodular(); }

  enum class Effort {
    whole,
    limited,  ///< gives up on roof duality when its flow takes long, as it does where it would decide little
  };
  /// Writes the labels that it can decide. If the problem is exact, returns a bound on its cost.
  Bound solve(std::vector<int>& labels, Effort effort);
  int undecided() const { return undecided_; }

 private:
  void add_costs(std::span<const int> zero, std::span<const int> one, std::span<float> flows, bool needs_cut);
  void add_edge(const Edge& edge, float* flow);
  void add_factor(const Factor& factor);
  void add_large_factor(const Factor& factor, const std::vector<int>& free);
  void add_usage(const Usage& usage);
  void add_unique();
  /// The factor's cost where the free variables that `switches` names take their second label.
  template <class Switches>
  double cost_with(const Factor& factor, const std::vector<int>& free, Switches switches);

  Search* search_;
  const FactorGraph* graph_;
  BinaryEnergy energy_;
  std::vector<int> zero_;
  std::vector<int> one_;
  std::vector<int> node_;  ///< none where a variable has no choice
  std::vector<int> trial_;
  bool is_exact_ = true;
  int undecided_ = 0;
};

}  // namespace mrfc
