#include "runtime/solvers/grid/strip_grid.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <thread>
#include <utility>

#include "runtime/kernel/scalar.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// About the work of one pixel's update, where a Potts message takes 1 for each label.
int pixel_work(const StripShape& shape) {
  const int for_a_label = shape.form == PairForm::table ? 1 + shape.labels / 3 : 1 + shape.coefficients / 3;
  return shape.directions * shape.labels * for_a_label;
}

/// Another strip's progress. It is read again only when that matters, since the other core holds its cache line.
class Leader {
 public:
  explicit Leader(const std::atomic<int>* steps_done) : steps_done_(steps_done) {}

  void wait_for(int steps) {
    while (steps_done_ && seen_ < steps && (seen_ = steps_done_->load(std::memory_order_acquire)) < steps)
      std::this_thread::yield();
  }

 private:
  const std::atomic<int>* steps_done_;  ///< or null
  int seen_ = 0;
};

}  // namespace

StripGrid::StripGrid(const FixedCosts& costs, const kernel::StripKernels& kernels, GridStep extent,
                     std::vector<const EdgeWeights*> weights)
    : costs_(&costs), shape_(costs.shape()), kernels_(&kernels), extent_(extent), weights_(std::move(weights)) {
  choose_layout();
  bytes_ = place_strips(nullptr);
}

void StripGrid::choose_layout() {
  const auto [planes, height, width] = extent_;
  const int lanes = shape_.lanes();
  const bool shear =
      std::ranges::any_of(costs_->energy().directions, [](const GridEdges& edges) { return edges.step[2] < 0; });
  // Tall bands cross between lanes less often. Short ones waste less to shear, and give threads more strips to share.
  constexpr double least_to_share = 3e5;
  const int threads = planes > 1 || 1.0 * height * width * pixel_work(shape_) < least_to_share ? 1 : thread_count();
  double least_work = INFINITY;
  for (int band = 1; band <= kernel::max_band; ++band) {
    const int strips = ceil_div(height, lanes * band);
    const int lag = lanes + (shear ? lanes * band : 0);
    const int steps = width + lag - 1 - shear;
    const double work = (ceil_div(strips, threads) * steps + (std::min(strips, threads) - 1) * lag) * (band + 0.3);
    if (work >= least_work) continue;
    least_work = work;
    strips_per_plane_ = strips;
    layout_ = {.height = height, .width = width, .band = band, .shear = shear, .steps = steps, .lag = lag};
  }
  for (int d = 0; d < shape_.directions; ++d) {
    const GridEdges& edges = costs_->energy().directions[d];
    layout_.directions[d] = {edges.step[0], edges.step[1], edges.step[2] + shear * edges.step[1], edges.table.reach(),
                             costs_->table(d)};
  }
  strips_.resize(std::int64_t{planes} * strips_per_plane_);
  states_ = std::vector<StripState>(strips_.size());
}

std::size_t StripGrid::place_strips(std::byte* memory) {
  const std::size_t vector = shape_.vector_bytes;
  const std::size_t record = shape_.record() * vector;
  std::size_t used = 0;
  const auto at = [&](std::size_t offset) { return memory ? memory + offset : nullptr; };
  const auto take = [&](std::size_t bytes) {
    return std::exchange(used, used + (bytes + vector - 1) / vector * vector);
  };
  layout_.no_edge = at(take(record));
  const std::size_t band = layout_.band;
  const std::size_t padded_steps = std::size_t{kernel::step_padding} * ceil_div(layout_.steps, kernel::step_padding);
  for (int index = 0; index < std::ssize(strips_); ++index) {
    kernel::Strip& strip = strips_[index];
    const int within_plane = index % strips_per_plane_;
    strip.plane = index / strips_per_plane_;
    strip.first_row = within_plane * shape_.lanes() * layout_.band;
    strip.above = within_plane > 0 ? &strip - 1 : nullptr;
    strip.below = within_plane + 1 < strips_per_plane_ ? &strip + 1 : nullptr;
    strip.unary = at(take(padded_steps * band * shape_.labels * vector));
    strip.labels = at(take(layout_.steps * band * vector));
    for (int d = 0; d < shape_.directions; ++d) {
      const kernel::Direction& direction = layout_.directions[d];
      const std::size_t per_step = (band + direction.rows) * record;
      if (direction.planes) {
        strip.behind[d] =
            strip.plane > 0 ? strips_[index - strips_per_plane_].ahead[d] : at(take(layout_.steps * per_step));
      } else {
        strip.behind[d] = at(take(direction.steps * per_step + direction.rows * record));
      }
      strip.ahead[d] = at(take(layout_.steps * per_step));
    }
  }
  return used;
}

StripGrid::RowStart StripGrid::row_start(int plane, int row) const {
  const kernel::Strip& strip = strips_[plane * strips_per_plane_ + row / (shape_.lanes() * layout_.band)];
  row -= strip.first_row;
  const int lane = row / layout_.band;
  return {&strip, lane + layout_.shear * row, row % layout_.band, lane};
}

std::byte* StripGrid::record(const kernel::Strip& strip, int direction, int step, int j) const {
  const std::int64_t index = std::int64_t{step} * (layout_.band + layout_.directions[direction].rows) + j;
  return static_cast<std::byte*>(strip.ahead[direction]) + index * shape_.record() * shape_.vector_bytes;
}

bool StripGrid::fill(const Problem& problem, const std::function<void()>& poll) {
  layout_.rank = problem.sites_of(0).width();
  const kernel::UnarySource source{&problem.data(), &problem.function(problem.model().grid_unary), costs_->scale()};
  std::atomic<bool> usable = true;
  parallel_in_order(static_cast<int>(strips_.size()), true, [&](int index) {
    poll();
    const ZeroedPages scratch((sizeof(double) + shape_.vector_bytes) * kernel::fill_steps * shape_.labels);
    for (int step = 0; step < layout_.steps && usable; step += kernel::fill_steps) {
      if (!kernels_->fill(layout_, strips_[index], source, step, scratch.as<void>(), states_[index].rounding))
        usable = false;
    }
  });
  return usable;
}

void StripGrid::fill(const StripGrid& fine, kernel::Blocks blocks) {
  blocks_ = blocks;
  for (int plane = 0; plane < extent_[0]; ++plane) {
    for (int row = 0; row < layout_.height; ++row) {
      const auto [strip, step, j, lane] = row_start(plane, row);
      const int lane_bytes = lane * shape_.number_bytes;
      const std::int64_t cell = std::int64_t{step} * layout_.band + j;
      kernel::CoarseRow& start = rows_.emplace_back();
      start.unary = static_cast<std::byte*>(strip->unary) + cell * shape_.labels * shape_.vector_bytes + lane_bytes;
      for (int d = 0; d < shape_.directions; ++d) start.messages[d] = record(*strip, d, step, j) + lane_bytes;
    }
  }
  // A block lies in one strip of each of its planes, and those go to one thread.
  const int across = fine.strips_per_plane_;
  parallel_in_order(extent_[0] * across, true, [&](int index) {
    const int first_plane = index / across * blocks.side;
    for (int plane = first_plane; plane < std::min(first_plane + blocks.side, fine.extent_[0]); ++plane)
      kernels_->coarsen(fine.layout_, fine.strips_[plane * across + index % across], as_coarse());
  });
  parallel_in_order(static_cast<int>(strips_.size()), true,
                    [&](int index) { kernels_->normalize(layout_, strips_[index]); });
}

void StripGrid::fill_edges(int index, int direction, int begin, int end) {
  const kernel::Strip& strip = strips_[index];
  const EdgeWeights& edges = *weights_[direction];
  const auto [planes, rows, columns] = costs_->energy().directions[direction].step;
  if (strip.plane + planes >= extent_[0]) return;
  const int lanes = shape_.lanes();
  const int lane_shift = 1 + layout_.shear * layout_.band;
  const int first_column = std::max(0, -columns);
  const int end_column = layout_.width - std::max(0, columns);
  std::vector<double> weights;
  for (int j = 0; j < layout_.band; ++j) {
    const int column = begin - layout_.shear * j;
    const bool are_alike =
        edges.is_uniform() && column - (lanes - 1) * lane_shift >= first_column && column + end - begin <= end_column;
    const int steps = are_alike ? 1 : end - begin;
    weights.assign(std::int64_t{steps} * lanes, 0);
    for (int lane = 0; lane < lanes; ++lane) {
      const int row = strip.first_row + lane * layout_.band + j;
      if (row + rows >= layout_.height) break;
      const int own = column - lane * lane_shift;
      const std::int64_t slot = (std::int64_t{strip.plane} * layout_.height + row) * layout_.width + own;
      const int last = std::min(steps, end_column - own);
      for (int k = std::max(first_column - own, 0); k < last; ++k) weights[k * lanes + lane] = edges.weight(slot + k);
    }
    const auto costs_at = [&](int k) {
      return record(strip, direction, begin + k, j) + (shape_.labels + kernel::edge_cap) * shape_.vector_bytes;
    };
    costs_->write_edges(direction, weights, costs_at(0), costs_at(1) - costs_at(0), states_[index].rounding);
    for (int k = steps; k < end - begin; ++k)
      std::memcpy(costs_at(k), costs_at(0), static_cast<std::size_t>(1 + shape_.coefficients) * shape_.vector_bytes);
  }
}

void StripGrid::prepare(int index, int begin, int end) {
  const int block_steps = start_ ? 2 * start_->blocks_.side + layout_.shear * layout_.band : 0;
  const int needed = std::min(end + block_steps, layout_.steps);
  if (int& done = states_[index].steps_with_edges; done < needed) {
    for (int d = 0; d < shape_.directions; ++d) fill_edges(index, d, done, needed);
    done = needed;
  }
  if (start_) kernels_->refine(layout_, strips_[index], start_->as_coarse(), begin, end);
}

void StripGrid::sweep_strip(int index, const kernel::Pass& pass) {
  // The next strip waits for a whole batch of steps, so on a narrow grid a batch only just hides the cost of a signal.
  constexpr int most_steps = 16;
  constexpr int work_between_signals = 4096;
  const int steps_between_signals = std::clamp(
      std::max(work_between_signals / (layout_.band * pixel_work(shape_)), layout_.steps / 64), 2, most_steps);
  const kernel::Strip& strip = strips_[index];
  StripState& state = states_[index];
  const int sign = pass.forward ? 1 : -1;
  Leader beside((pass.forward ? strip.above : strip.below) ? &states_[index - sign].steps_done : nullptr);
  Leader behind(kernel::in_range(strip.plane - sign, extent_[0]) ? &states_[index - sign * strips_per_plane_].steps_done
                                                                 : nullptr);
  const int steps = layout_.steps;
  const std::size_t room =
      pass.decoding == kernel::Decoding::changes ? steps_between_signals * layout_.band * shape_.lanes() : 0;
  for (int done = 0, prepared = 0; done < steps;) {
    const int next = std::min(done + steps_between_signals, steps);
    if (pass.forward && prepared < next) {
      const int begin = std::exchange(prepared, std::min(prepared + most_steps, steps));
      prepare(index, begin, prepared);
    }
    if (state.changes.size() < state.change_count + room) state.changes.resize(state.change_count + room);
    state.totals.next_change = state.changes.data() + state.change_count;
    beside.wait_for(std::min(next + layout_.lag + kernel::steps_prefetched, steps));
    behind.wait_for(next);
    kernels_->sweep[pass.forward](layout_, strip, pass, pass.forward ? done : steps - next,
                                  pass.forward ? next : steps - done, state.totals);
    state.change_count = state.totals.next_change - state.changes.data();
    state.steps_done.store(done = next, std::memory_order_release);
  }
}

kernel::PassTotals StripGrid::pass(const kernel::Pass& pass) {
  for (StripState& state : states_) {
    state.steps_done = 0;
    state.totals = {};
    state.change_count = 0;
  }
  parallel_in_order(static_cast<int>(strips_.size()), pass.forward, [&](int index) {
    try {
      sweep_strip(index, pass);
    } catch (...) {
      // The next strip would wait for ever.
      states_[index].steps_done = layout_.steps;
      throw;
    }
  });
  start_ = nullptr;
  kernel::PassTotals sum;
  for (const StripState& state : states_) {
    sum.bound += state.totals.bound;
    sum.energy += state.totals.energy;
  }
  return sum;
}

std::vector<std::span<const kernel::Change>> StripGrid::changes() const {
  std::vector<std::span<const kernel::Change>> lists;
  for (const StripState& state : states_) {
    // One strip may have most of them.
    const std::size_t pieces = std::clamp<std::size_t>(state.change_count / 1024, 1, thread_count());
    for (std::size_t piece = 0; piece < pieces; ++piece) {
      const kernel::Change* all = state.changes.data();
      lists.emplace_back(all + state.change_count * piece / pieces, all + state.change_count * (piece + 1) / pieces);
    }
  }
  return lists;
}

kernel::Rounding StripGrid::rounding() const {
  kernel::Rounding sum;
  for (const StripState& state : states_) {
    sum.base += state.rounding.base;
    sum.magnitude += state.rounding.magnitude;
    sum.bits |= state.rounding.bits;
    sum.exact &= state.rounding.exact;
  }
  return sum;
}

Paged<int> StripGrid::stored_labels() const {
  const std::int64_t width = layout_.width;
  const std::int64_t lanes = shape_.lanes();
  Paged<int> labels;
  labels.resize_for_overwrite(width * layout_.height * extent_[0]);
  parallel_ranges(std::ssize(strips_), [&](std::int64_t begin, std::int64_t end) {
    with_number(shape_.number_bytes, [&]<class Number>(Number) {
      for (const kernel::Strip& strip : std::span(strips_).subspan(begin, end - begin)) {
        const auto last_row = std::min<std::int64_t>(strip.first_row + lanes * layout_.band, layout_.height);
        // The rows of one j share their cache lines.
        for (int j = 0; j < layout_.band; ++j) {
          for (int row = strip.first_row + j; row < last_row; row += layout_.band) {
            const RowStart start = row_start(strip.plane, row);
            const Number* in =
                static_cast<const Number*>(strip.labels) + (start.step * layout_.band + j) * lanes + start.lane;
            int* out = &labels[(std::int64_t{strip.plane} * layout_.height + row) * width];
            for (std::int64_t x = 0; x < width; ++x) out[x] = in[x * layout_.band * lanes];
          }
        }
      }
    });
  });
  return labels;
}

}  // namespace mrfc
