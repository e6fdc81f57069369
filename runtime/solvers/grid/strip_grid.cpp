#include "runtime/solvers/grid/strip_grid.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <thread>

#include "runtime/kernel/scalar.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

constexpr int ceil_div(int a, int b) { return (a + b - 1) / b; }

/// Calls `visit` with a value of the type that has this many bytes.
template <class Visitor>
void with_number(int bytes, Visitor visit) {
  bytes == 2 ? visit(short{}) : visit(int{});
}

void wait_until(const std::atomic<int>& counter, int value) {
  while (counter.load(std::memory_order_acquire) < value) std::this_thread::yield();
}

}  // namespace

StripGrid::StripGrid(const GridEnergy& energy, const StripShape& shape, const kernel::StripKernels& kernels)
    : energy_(&energy), shape_(shape), kernels_(&kernels) {
  with_number(shape.number_bytes, [&]<class Number>(Number) {
    const int greatest_message = (kernel::unary_ceiling<Number> - 1) / (2 * shape.directions);
    scale_ = std::exp2(std::ilogb(greatest_message / energy.greatest_cost()));
  });
  choose_layout();
  const std::size_t bytes = place_strips(nullptr);
  require_memory(static_cast<double>(bytes), "the messages of TRW-S");
  memory_ = ZeroedPages(bytes);
  bytes_ = static_cast<std::int64_t>(place_strips(memory_.as<std::byte>()));
}

void StripGrid::choose_layout() {
  const auto [planes, height, width] = energy_->extent;
  const int lanes = shape_.lanes();
  const bool shear = std::ranges::any_of(energy_->directions, [](const GridEdges& edges) { return edges.step[2] < 0; });
  // Tall bands cross between lanes less often. Short ones waste less to shear, and give threads more strips to share.
  const int threads = planes > 1 ? 1 : thread_count();
  double least_work = INFINITY;
  for (int band = 1; band <= 24; ++band) {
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
    const GridEdges& edges = energy_->directions[d];
    layout_.directions[d] = {edges.step[0], edges.step[1], edges.step[2] + shear * edges.step[1], edges.table.reach()};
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
  for (int d = 0; d < shape_.directions && shape_.form == PairForm::table; ++d) {
    layout_.directions[d].table = at(take(energy_->directions[d].table.entries().size() * shape_.number_bytes));
  }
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
    states_[index].kept_labels = at(take(layout_.steps * band * vector));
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

template <class Number>
void StripGrid::fill_tables() {
  for (int d = 0; d < shape_.directions; ++d) {
    const GridEdges& edges = energy_->directions[d];
    auto* out = static_cast<Number*>(const_cast<void*>(layout_.directions[d].table));
    for (const double entry : edges.table.entries()) {
      const double scaled = entry * edges.greatest_weight * scale_;
      *out++ = static_cast<Number>(2 * std::floor(scaled));
      exact_ &= scaled == std::floor(scaled);
    }
  }
}

/// The cap and the coefficients of one edge.
template <class Number>
void StripGrid::edge_costs(int direction, double weight, Number* costs, kernel::UnaryTotals& totals) const {
  const GridEdges& edges = energy_->directions[direction];
  const auto fixed = [&](double entry) {
    const double scaled = weight * entry * scale_;
    const auto number = static_cast<Number>(scaled);
    totals.exact &= number == scaled;
    totals.bits |= number;
    return number;
  };
  costs[0] = fixed(edges.table.greatest());
  if (shape_.form == PairForm::table) {
    const double share = weight > 0 ? weight / edges.greatest_weight : 0;
    costs[1] = static_cast<Number>(static_cast<std::int64_t>(share * 2 * kernel::unary_ceiling<Number>));
    totals.exact &= share == 0 || share == 1;
    totals.bits |= 1;
    return;
  }
  for (int distance = 1; distance <= shape_.coefficients; ++distance)
    costs[distance] = fixed(edges.table.at_distance(distance));
  if (shape_.form != PairForm::linear && shape_.form != PairForm::quadratic) return;
  // Decoding computes these forms from the rounded step, so the messages must too.
  const auto from_step = [&](std::int64_t distance) {
    const std::int64_t steps = shape_.form == PairForm::linear ? distance : distance * distance;
    return static_cast<Number>(std::min<std::int64_t>(costs[0], costs[1] * steps));
  };
  costs[0] = from_step(edges.table.reach());
  for (int distance = 2; distance <= shape_.coefficients; ++distance) costs[distance] = from_step(distance);
}

template <class Number>
void StripGrid::fill_edges(int index, int direction, kernel::UnaryTotals& totals) const {
  const kernel::Strip& strip = strips_[index];
  const GridEdges& edges = energy_->directions[direction];
  const auto [planes, rows, columns] = edges.step;
  if (strip.plane + planes >= energy_->extent[0]) return;
  const int lanes = shape_.lanes();
  const int band = layout_.band;
  const int lane_shift = 1 + layout_.shear * band;
  const int first_column = std::max(0, -columns);
  const int last_column = layout_.width - 1 - std::max(0, columns);
  const std::int64_t plane_start = std::int64_t{strip.plane} * layout_.height * layout_.width;
  std::vector<Number> costs(1 + shape_.coefficients);
  if (edges.is_uniform()) edge_costs(direction, edges.greatest_weight, costs.data(), totals);
  for (int step = 0; step < layout_.steps; ++step) {
    for (int j = 0; j < band; ++j) {
      const std::int64_t record = std::int64_t{step} * (band + rows) + j;
      Number* out = static_cast<Number*>(strip.ahead[direction]) +
                    (record * shape_.record() + shape_.labels + kernel::edge_cap) * lanes;
      // The lanes whose edge has both ends on the grid.
      const int column = step - layout_.shear * j;
      const int begin = column > last_column ? ceil_div(column - last_column, lane_shift) : 0;
      const int end = std::min({lanes, column < first_column ? 0 : (column - first_column) / lane_shift + 1,
                                ceil_div(std::max(layout_.height - rows - strip.first_row - j, 0), band)});
      if (edges.is_uniform()) {
        for (std::size_t k = 0; k < costs.size(); ++k) std::fill_n(out + k * lanes + begin, end - begin, costs[k]);
        continue;
      }
      for (int lane = begin; lane < end; ++lane) {
        const std::int64_t row = strip.first_row + lane * band + j;
        edge_costs(direction, edges.weight(plane_start + row * layout_.width + (column - lane * lane_shift)),
                   costs.data(), totals);
        for (std::size_t k = 0; k < costs.size(); ++k) out[k * lanes + lane] = costs[k];
      }
    }
  }
}

bool StripGrid::fill(const Problem& problem, const std::function<void()>& poll) {
  layout_.rank = problem.sites_of(0).width();
  const kernel::UnarySource source{&problem.data(), &problem.function(problem.model().grid_unary), scale_};
  std::atomic<bool> usable = true;
  parallel_in_order(static_cast<int>(strips_.size()), true, [&](int index) {
    poll();
    const ZeroedPages scratch((sizeof(double) + shape_.vector_bytes) * kernel::fill_steps * shape_.labels);
    kernel::UnaryTotals& totals = states_[index].unary;
    for (int step = 0; step < layout_.steps && usable; step += kernel::fill_steps) {
      if (!kernels_->fill(layout_, strips_[index], source, step, scratch.as<void>(), totals)) usable = false;
    }
    with_number(shape_.number_bytes, [&]<class Number>(Number) {
      for (int d = 0; d < shape_.directions; ++d) fill_edges<Number>(index, d, totals);
    });
  });
  if (shape_.form == PairForm::table)
    with_number(shape_.number_bytes, [&]<class Number>(Number) { fill_tables<Number>(); });
  unsigned bits = 1U << (8 * shape_.number_bytes - 2);
  for (const StripState& state : states_) {
    base_ += state.unary.base;
    bits |= state.unary.bits;
    exact_ &= state.unary.exact;
  }
  granularity_ = 1 << std::countr_zero(bits);
  return usable;
}

void StripGrid::sweep_strip(int index, const kernel::Pass& pass) {
  constexpr int steps_between_signals = 16;
  const kernel::Strip& strip = strips_[index];
  StripState& state = states_[index];
  const int sign = pass.forward ? 1 : -1;
  const bool follows_strip = (pass.forward ? strip.above : strip.below) != nullptr;
  const bool follows_plane = kernel::in_range(strip.plane - sign, energy_->extent[0]);
  const int steps = layout_.steps;
  for (int done = 0; done < steps;) {
    const int next = std::min(done + steps_between_signals, steps);
    if (follows_strip) wait_until(states_[index - sign].steps_done, std::min(next + layout_.lag, steps));
    if (follows_plane) wait_until(states_[index - sign * strips_per_plane_].steps_done, next);
    kernels_->sweep(layout_, strip, pass, pass.forward ? done : steps - next, pass.forward ? next : steps - done,
                    state.totals);
    state.steps_done.store(done = next, std::memory_order_release);
  }
}

double StripGrid::to_cost(std::int64_t fixed) const {
  return (base_ + static_cast<double>(fixed)) / scale_ + energy_->constant.value();
}

double StripGrid::rounding(double value) const {
  const double magnitude = std::abs(base_) + std::abs(value) * scale_;
  if (exact_ && scale_ >= 1 && magnitude < 0x1p52 && energy_->constant.rounding() == 0) return 0;
  return energy_->constant.rounding() + summation_error * magnitude / scale_;
}

StripGrid::Outcome StripGrid::pass(const kernel::Pass& pass) {
  for (StripState& state : states_) {
    state.steps_done = 0;
    state.totals = {};
  }
  parallel_in_order(static_cast<int>(strips_.size()), pass.forward, [&](int index) { sweep_strip(index, pass); });
  kernel::PassTotals sum;
  for (const StripState& state : states_) {
    sum.bound += state.totals.bound;
    sum.energy += state.totals.energy;
  }
  // Every stored energy is a multiple of the granularity, so the bound rounds up to one.
  return {to_cost(sum.bound + kernel::mod(-sum.bound, kernel::Int{granularity_})), to_cost(sum.energy)};
}

void StripGrid::keep_labels() {
  for (std::size_t index = 0; index < strips_.size(); ++index)
    std::swap(strips_[index].labels, states_[index].kept_labels);
}

void StripGrid::read_kept_labels(std::vector<int>& labels) const {
  const int lanes = shape_.lanes();
  const int band = layout_.band;
  const std::int64_t width = layout_.width;
  parallel_ranges(std::ssize(strips_), [&](std::int64_t begin, std::int64_t end) {
    with_number(shape_.number_bytes, [&]<class Number>(Number) {
      for (std::int64_t index = begin; index < end; ++index) {
        const kernel::Strip& strip = strips_[index];
        const int rows = std::min(lanes * band, layout_.height - strip.first_row);
        for (int j = 0; j < band; ++j) {
          for (int row = j, lane = 0; row < rows; row += band, ++lane) {
            const std::int64_t first_cell = std::int64_t{lane + layout_.shear * row} * band + j;
            const Number* in = static_cast<const Number*>(states_[index].kept_labels) + first_cell * lanes + lane;
            int* out = &labels[(std::int64_t{strip.plane} * layout_.height + strip.first_row + row) * width];
            for (std::int64_t x = 0; x < width; ++x) out[x] = in[x * band * lanes];
          }
        }
      }
    });
  });
}

}  // namespace mrfc
