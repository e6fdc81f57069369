// One level of a grid's costs and messages, in the layout of kernel/strip_abi.h.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

#include "runtime/solvers/grid/fixed_costs.h"

namespace mrfc {

class StripGrid {
 public:
  /// `weights` has those of each direction, for a grid of this extent.
  StripGrid(const FixedCosts& costs, const kernel::StripKernels& kernels, GridStep extent,
            std::vector<const EdgeWeights*> weights);
  StripGrid(const StripGrid&) = delete;

  std::size_t bytes() const { return bytes_; }
  /// Gives it its bytes, all zero and aligned for a vector.
  void use(std::byte* memory) { place_strips(memory); }

  /// Stores the problem's unary costs. False if one is NaN or faults, or a site has no finite one.
  /// `poll` may throw to end it.
  bool fill(const Problem& problem, const std::function<void()>& poll);
  /// Stores the unary costs of blocks of a finer level.
  void fill(const StripGrid& fine, kernel::Blocks blocks);

  /// The next pass, which must go forward, starts from the messages of a level that was filled from this one.
  void start_from(const StripGrid& coarse) { start_ = &coarse; }
  /// The sums of the pass, in fixed point and without the bases.
  kernel::PassTotals pass(const kernel::Pass& pass);

  /// The labels that the last pass would change, in lists for the threads to share.
  std::vector<std::span<const kernel::Change>> changes() const;
  Paged<int> stored_labels() const;

  /// Complete after the first pass.
  kernel::Rounding rounding() const;
  const GridStep& extent() const { return extent_; }
  const EdgeWeights& weights(int direction) const { return *weights_[direction]; }

 private:
  struct alignas(64) StripState {
    std::atomic<int> steps_done = 0;
    alignas(64) int steps_with_edges = 0;
    kernel::Rounding rounding;
    kernel::PassTotals totals;
    std::vector<kernel::Change> changes;
    std::size_t change_count = 0;
  };

  /// Where a row of the image has its first pixel.
  struct RowStart {
    const kernel::Strip* strip;
    int step;
    int j;
    int lane;
  };

  void choose_layout();
  /// Points the strips into `memory`, and returns the bytes that they take.
  std::size_t place_strips(std::byte* memory);
  RowStart row_start(int plane, int row) const;
  std::byte* record(const kernel::Strip& strip, int direction, int step, int j) const;
  kernel::CoarseLevel as_coarse() const { return {blocks_, &layout_, rows_.data()}; }
  void fill_edges(int strip, int direction, int begin, int end);
  /// Sets up what the steps [begin, end) need just before they are swept, so that it is still in the cache.
  void prepare(int strip, int begin, int end);
  void sweep_strip(int strip, const kernel::Pass& pass);

  const FixedCosts* costs_;
  StripShape shape_;
  const kernel::StripKernels* kernels_;
  GridStep extent_;
  std::vector<const EdgeWeights*> weights_;
  kernel::StripLayout layout_{};
  int strips_per_plane_ = 0;
  std::vector<kernel::Strip> strips_;
  std::vector<StripState> states_;
  std::size_t bytes_ = 0;
  const StripGrid* start_ = nullptr;
  kernel::Blocks blocks_{};              ///< of the finer level, that its pixels stand for
  std::vector<kernel::CoarseRow> rows_;  ///< for the finer level
};

}  // namespace mrfc
