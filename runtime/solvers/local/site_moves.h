// Solvers that change one label at a time.
#pragma once

#include <vector>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

/// A labeling that can tell what each label of one variable would cost, all else staying as it is.
class Conditionals {
 public:
  Conditionals(const FactorGraph& graph, const Adjacency& adjacency, std::vector<int> labels);

  const std::vector<int>& labels() const { return labels_; }
  void set(int variable, int label);
  /// From now on, waives the usage costs of the labels in use and forbids the others, but for one or two random
  /// labels of each field, which get the opposite. No single change can pay for a new label, or retire an old one.
  void shake_usage(Random& random);
  /// Up to a constant. Edges to variables that `is_skipped` are left out.
  template <class IsSkipped>
  void costs(int variable, std::span<double> out, IsSkipped is_skipped) const {
    write_own_costs(variable, out);
    for (const int index : adjacency_->edges[variable]) {
      const Edge& edge = graph_->edges[index];
      if (const int other = edge.other(variable); !is_skipped(other))
        graph_->add_costs(edge, variable, labels_[other], out);
    }
  }
  /// Whether variables that share no edge or factor may be weighed and set at once.
  bool is_local() const { return claimants_.empty() && uses_.empty(); }

 private:
  /// All costs but those of edges.
  void write_own_costs(int variable, std::span<double> out) const;

  const FactorGraph* graph_;
  const Adjacency* adjacency_;
  std::vector<int> labels_;
  std::vector<int> usage_of_;                           ///< by variable; empty if there are no usage costs
  std::vector<std::vector<int>> uses_;                  ///< by usage and label, until shaken
  std::vector<std::vector<double>> fixed_usage_costs_;  ///< likewise, once shaken
  std::vector<int> claimants_;                          ///< by seat of a unique field
};

/// The median of what it costs a variable to take its second-best label. It scales with the energy, whatever its
/// units, and a few huge costs do not move it.
double typical_step(const Conditionals& state, const Search& search);

/// Iterated conditional modes (Besag, 1986): one sweep. Returns whether a label changed.
bool sweep_icm(Conditionals& state, const Search& search);

/// Simulated annealing (Geman and Geman, 1984), from `heat` times a typical step in cost down to a temperature at
/// which few labels change. `after_sweep` may return false to end it.
void anneal(Conditionals& state, Search& search, double heat, int sweeps, const std::function<bool()>& after_sweep);

}  // namespace mrfc
