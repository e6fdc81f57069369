// Local search by large moves. A move is kept only if it lowers the true cost, whatever the energy is like.
#pragma once

#include <vector>

#include "runtime/solvers/flow/fuser.h"

namespace mrfc {

/// One labeling on its way down. Each method makes one round of moves, and returns whether the cost fell.
class Descent {
 public:
  Descent(Search& search, const std::vector<int>& labels) : Descent(search, labels, search.submit(labels)) {}
  /// For labels whose cost is known.
  Descent(Search& search, std::vector<int> labels, double cost);

  const std::vector<int>& labels() const { return labels_; }
  double cost() const { return cost_; }

  bool icm();
  /// Exact moves on a few random forests.
  bool trees();
  /// Offers each label to all variables at once (Boykov, Veksler and Zabih, 2001).
  bool expansion();
  /// Lets the variables that have either of two labels trade them, for each two labels (the same paper).
  bool swap();
  /// Offers each variable its label in `proposal`.
  bool fuse(const std::vector<int>& proposal);

  /// Takes these labels if they cost less.
  bool accept(const std::vector<int>& labels);

 private:
  bool choose(const std::vector<int>& zero, const std::vector<int>& one, std::span<float> flows = {});

  Search* search_;
  const FactorGraph* graph_;
  Fuser fuser_;
  std::vector<int> labels_;
  double cost_;
  Paged<float> flows_;         ///< [label][edge], from the label's last expansion
  int failed_expansions_ = 0;  ///< since the labels last changed
};

}  // namespace mrfc
