#include "runtime/solvers/grid/pyramid.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

kernel::Blocks blocks_of(const StripGrid& fine, bool is_finest) {
  // Blocks of two at first would take a third more memory and time, and save no more than that.
  const int side = is_finest ? 4 : 2;
  GridStep block = fine.extent();
  for (int& length : block) length = std::min(length, side);
  std::ranges::sort(block);
  // The face across the longest axis.
  return {side, static_cast<int>(std::bit_width(unsigned(block[0] * block[1] - 1)))};
}

/// Whether a block with one label pays nothing for its inner edges.
bool favors_equal_labels(const GridEdges& edges) {
  for (int label = 0; label < edges.table.rows(); ++label) {
    if (edges.table.form() == PairForm::table && edges.table(label, label) > 0) return false;
  }
  return true;
}

/// What it costs to part two blocks along one line of edges, given the one through their face. A border would shift
/// to the weakest edge between their centers, but the unary costs do not always let it.
double line_weight(const EdgeWeights& fine, std::int64_t slot, std::int64_t stride, int before, int after) {
  constexpr double share_of_weakest = 0.7;
  double weakest = INFINITY;
  for (int k = -before; k <= after; ++k) weakest = std::min(weakest, fine.weight(slot + k * stride));
  return share_of_weakest * weakest + (1 - share_of_weakest) * fine.weight(slot);
}

/// The mean weight of the lines through the far face of each block.
EdgeWeights block_weights(const EdgeWeights& fine, const GridStep& extent, const GridStep& step, kernel::Blocks shape,
                          const GridStep& blocks) {
  const int side = shape.side;
  EdgeWeights coarse{.greatest_weight = fine.greatest_weight};
  if (fine.is_uniform()) return coarse;
  coarse.weights.resize(std::int64_t{blocks[0]} * blocks[1] * blocks[2]);
  const int face = step[0] ? 0 : step[1] ? 1 : 2;
  const std::int64_t stride = face == 2 ? 1 : std::int64_t{extent[2]} * (face == 0 ? extent[1] : 1);
  parallel_ranges(std::int64_t{blocks[0]} * blocks[1], [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      GridStep block{static_cast<int>(row / blocks[1]), static_cast<int>(row % blocks[1]), 0};
      for (; block[2] < blocks[2]; ++block[2]) {
        GridStep low;
        GridStep high;
        for (int axis = 0; axis < 3; ++axis) {
          low[axis] = std::max(block[axis] * side + (axis == face ? side - 1 : 0), -step[axis]);
          high[axis] = std::min((block[axis] + 1) * side, extent[axis] - std::max(step[axis], 0));
        }
        const int after = std::min(side / 2, extent[face] - 2 - low[face]);
        double sum = 0;
        for (std::int64_t z = low[0]; z < high[0]; ++z) {
          for (std::int64_t y = low[1]; y < high[1]; ++y) {
            for (int x = low[2]; x < high[2]; ++x)
              sum +=
                  line_weight(fine, (z * extent[1] + y) * extent[2] + x, stride, std::min(side / 2, low[face]), after);
          }
        }
        coarse.weights[row * blocks[2] + block[2]] = std::min(sum / (1 << shape.face_shift), fine.greatest_weight);
      }
    }
  });
  return coarse;
}

}  // namespace

Pyramid::Pyramid(const FixedCosts& costs, const kernel::StripKernels& kernels) {
  const GridEnergy& energy = costs.energy();
  std::vector<const EdgeWeights*> weights;
  for (const GridEdges& edges : energy.directions) weights.push_back(&edges);
  levels_.emplace_back(costs, kernels, energy.extent, std::move(weights));
  constexpr int small_enough = 32;
  const bool can_coarsen = std::ranges::all_of(energy.directions, favors_equal_labels);
  while (can_coarsen && std::ranges::max(levels_.back().extent()) > small_enough) add_level(costs, kernels);
  require_memory(static_cast<double>(bytes()), "the messages of TRW-S");
  memory_ = ZeroedPages(bytes());
  auto* next = memory_.as<std::byte>();
  for (StripGrid& level : levels_) level.use(std::exchange(next, next + level.bytes()));
}

void Pyramid::add_level(const FixedCosts& costs, const kernel::StripKernels& kernels) {
  const StripGrid& fine = levels_.back();
  const kernel::Blocks shape = blocks_of(fine, levels_.size() == 1);
  GridStep blocks = fine.extent();
  for (int& length : blocks) length = (length + shape.side - 1) / shape.side;
  std::vector<const EdgeWeights*> weights;
  for (const GridEdges& edges : costs.energy().directions) {
    const EdgeWeights& own = fine.weights(static_cast<int>(weights.size()));
    weights.push_back(&weights_.emplace_back(block_weights(own, fine.extent(), edges.step, shape, blocks)));
  }
  levels_.emplace_back(costs, kernels, blocks, std::move(weights));
}

std::size_t Pyramid::bytes() const {
  std::size_t sum = 0;
  for (const StripGrid& level : levels_) sum += level.bytes();
  return sum;
}

bool Pyramid::fill(const Problem& problem, const std::function<void()>& poll) {
  if (!finest().fill(problem, poll)) return false;
  for (std::size_t level = 1; level < levels_.size(); ++level)
    levels_[level].fill(levels_[level - 1], blocks_of(levels_[level - 1], level == 1));
  return true;
}

void Pyramid::descend(int iterations, int restraint, const std::function<bool()>& is_late) {
  for (int level = static_cast<int>(levels_.size()) - 1; level > 0; --level) {
    int left = iterations * std::min(level, 4);
    do {
      for (const bool forward : {true, false}) levels_[level].pass({forward, restraint, kernel::Decoding::none});
    } while (--left > 0 && !is_late());
    levels_[level - 1].start_from(levels_[level]);
  }
}

}  // namespace mrfc
