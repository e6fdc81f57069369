// The best labeling of a grid, pieced together from those that the passes decode.
//
// Two labelings differ in patches that share no edge, so each patch can be taken or left on its own. Passes err in
// different places, and the best of all their patches is far better than the best pass.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/solvers/grid/fixed_costs.h"

namespace mrfc {

class Patchwork {
 public:
  /// `energy` is that of `labels`, in fixed point.
  Patchwork(const FixedCosts& costs, Paged<int> labels, std::int64_t energy)
      : costs_(&costs), labels_(std::move(labels)), energy_(energy) {}

  /// Takes each patch of changes that does not raise the energy, here and where the change says it is stored.
  /// The lists are worked on in parallel, and how the changes are split among them does not matter.
  void take_gains(std::span<const std::span<const kernel::Change>> lists);

  const Paged<int>& labels() const { return labels_; }
  std::int64_t energy() const { return energy_; }

 private:
  /// A change, in a forest whose trees are the patches.
  struct Node {
    std::int64_t rise;  ///< at a root: of the whole patch
    int parent;
    short from;
    short to;
  };
  using Links = std::vector<std::pair<int, int>>;

  /// Adds the rise of a change's edges, and joins it to its changed neighbors in [begin, end). Lists the others.
  void link(int node, int slot, int begin, int end, Links& later);
  int root(int node);
  void join(int a, int b);

  const FixedCosts* costs_;
  Paged<int> labels_;  ///< while changes are weighed, theirs hold ~node
  std::int64_t energy_;
  Paged<Node> nodes_;
};

}  // namespace mrfc
