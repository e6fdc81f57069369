// A grid, and coarser ones in which a block of pixels shares one label.
//
// Messages carry evidence a few pixels in each pass, and a region without texture needs it from far away. The coarse
// levels carry it there cheaply, and the finest starts from their messages (Felzenszwalb and Huttenlocher, 2006). Their
// unary costs are scaled so that the pair costs and the messages mean the same on every level.
#pragma once

#include <deque>

#include "runtime/solvers/grid/strip_grid.h"
#include "runtime/support/memory.h"

namespace mrfc {

class Pyramid {
 public:
  Pyramid(const FixedCosts& costs, const kernel::StripKernels& kernels);

  StripGrid& finest() { return levels_.front(); }
  bool has_coarse_levels() const { return levels_.size() > 1; }
  std::size_t bytes() const;

  /// As StripGrid::fill, for all levels.
  bool fill(const Problem& problem, const std::function<void()>& poll);

  /// Passes messages on each coarse level in turn, for the finest level's next pass to start from. The first coarse
  /// level gets this many iterations, and smaller ones more. It ends early once `is_late`.
  void descend(int iterations, int restraint, const std::function<bool()>& is_late);

 private:
  void add_level(const FixedCosts& costs, const kernel::StripKernels& kernels);

  ZeroedPages memory_;
  std::deque<EdgeWeights> weights_;
  std::deque<StripGrid> levels_;  ///< from the finest
};

}  // namespace mrfc
