#include "runtime/solvers/grid/grid_trws.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "runtime/kernel/scalar.h"
#include "runtime/solvers/grid/patchwork.h"
#include "runtime/solvers/grid/pyramid.h"

namespace mrfc {
namespace {

enum class Ending { finished, too_coarse };

class GridRun {
 public:
  GridRun(const FixedCosts& costs, Pyramid& pyramid, Monitor& monitor)
      : costs_(&costs), pyramid_(&pyramid), monitor_(&monitor) {}

  Ending run() {
    // Narrower numbers may have left only the bound to be sharpened.
    if (monitor_->done() || relative_gap(monitor_->energy(), monitor_->bound()) > 1e-3) {
      rush();
      if (may_be_bold()) explore();
    } else {
      descend(3, 0);
      iterate(0);
    }
    prove();
    offer();
    // Wider numbers start afresh at half the speed. After a long run, a gap of twice the default is not worth that.
    const bool is_close = iterations_ > 48 && monitor_->is_close_enough();
    return is_too_coarse() && !monitor_->done() && !is_close ? Ending::too_coarse : Ending::finished;
  }

 private:
  /// A good labeling, as soon as can be. Passes grow less bold as their gains dwindle.
  void rush() {
    constexpr double slow_gain = 5e-4;
    descend(3, 3);
    iterate(1);
    for (int restraint = 2; restraint <= 4 && may_be_bold();) {
      const double before = energy_;
      iterate(restraint);
      if (relative_gap(before, energy_) < slow_gain) ++restraint;
    }
  }

  /// The rush settles some regions on the wrong label for good, so this starts again with more care.
  void explore() {
    const double least_gain = std::max(monitor_->options().gap.value_or(0), 5e-5);
    descend(24, 4);
    std::vector<double> energies{energy_};
    const auto is_gaining = [&] {
      const std::size_t window = std::min<std::size_t>(2 + energies.size() / 3, 12);
      return energies.size() <= window || relative_gap(energies[energies.size() - 1 - window], energy_) > least_gain;
    };
    while (may_be_bold() && is_gaining()) {
      iterate(5);
      energies.push_back(energy_);
    }
  }

  /// Plain TRW-S, for the bound.
  void prove() {
    // Only a target excuses a run from a bound of its own.
    if (monitor_->done()) return monitor_->satisfies(monitor_->energy()) ? void() : pass(true, 0, true);
    StallDetector stall(*monitor_);
    // Labels seldom gain by now, and decoding them is a third of a pass.
    bool has_gained = true;
    do {
      const double before = energy_;
      iterate(0, has_gained || iterations_ % 4 == 0);
      has_gained = energy_ < before;
    } while (!monitor_->done() && !stall.stalled(energy_, bound_) && !is_crawling() && !is_lost_in_rounding());
  }

  /// Called after each iteration. Unless the caller has said when to stop, the last hundredth of a percent can wait.
  bool is_crawling() {
    constexpr int window = 24;
    constexpr double least_gain = 2e-5;
    if (monitor_->options().gap || monitor_->is_patient() || iterations_ % window != 0) return false;
    const double gap = relative_gap(energy_, bound_);
    return std::exchange(last_gap_, gap) - gap < least_gain;
  }

  /// Whether rounding alone would keep the run from its goal.
  bool is_too_coarse() const {
    return loss_ > 0.1 * (energy_ - bound_) + rounding_error(energy_) && !monitor_->satisfies(bound_ + 1.25 * loss_);
  }
  bool is_lost_in_rounding() const { return energy_ <= bound_ || (energy_ - bound_ <= loss_ && is_too_coarse()); }

  /// Bold passes leave time for the bound.
  bool may_be_bold() const {
    const SolveOptions& options = monitor_->options();
    return !monitor_->done() && energy_ > bound_ && (!options.iterations || 2 * iterations_ < *options.iterations) &&
           (!options.time_limit || monitor_->seconds() < 0.8 * *options.time_limit);
  }

  void descend(int iterations, int restraint) {
    pyramid_->descend(iterations, restraint, [&] { return monitor_->out_of_time(); });
  }

  void iterate(int restraint, bool decodes = true) {
    pass(true, restraint, decodes);
    if (!monitor_->done()) pass(false, restraint, decodes);
    ++iterations_;
    if (!rounding_.exact && (is_worth_evaluating() || monitor_->out_of_time())) offer();
    monitor_->end_iteration();
  }

  /// The true energy takes as long as a pass or two, so where it differs from the stored one it is sampled.
  bool is_worth_evaluating() const {
    constexpr double least_gain = 3e-4;
    return std::has_single_bit(unsigned(iterations_)) && (!monitor_->has_target() || iterations_ > 4) &&
           (iterations_ > 8 || relative_gap(monitor_->energy(), energy_ + loss_) > least_gain);
  }

  void pass(bool forward, int restraint, bool decodes) {
    using kernel::Decoding;
    StripGrid& grid = pyramid_->finest();
    const Decoding decoding = !best_ ? Decoding::first : decodes ? Decoding::changes : Decoding::none;
    const kernel::PassTotals totals = grid.pass({forward, restraint, decoding});
    if (best_) {
      best_->take_gains(grid.changes());
    } else {
      best_.emplace(*costs_, grid.stored_labels(), totals.energy);
      rounding_ = grid.rounding();
      monitor_->log_step("trws", fmt::format("TRW-S on the grid{}: {}, costs {}",
                                             pyramid_->has_coarse_levels() ? ", from coarse to fine" : "",
                                             describe(costs_->shape()), rounding_.exact ? "exact" : "rounded down"));
    }
    // No stored cost is negative, and every stored energy is a multiple of the grain, so the bound rounds up to one.
    const kernel::Int bound = restraint == 0 ? std::max<kernel::Int>(totals.bound, 0) : 0;
    const kernel::Int grain = 1 << std::countr_zero(rounding_.bits | 1U << (8 * costs_->shape().number_bytes - 2));
    bound_ = std::max(bound_, to_cost(bound + kernel::mod(-bound, grain)));
    monitor_->raise_bound({bound_, rounding_error(bound_)});
    const double energy = to_cost(best_->energy());
    is_offered_ &= energy == energy_;
    energy_ = energy;
    if (rounding_.exact && !is_offered_) {
      monitor_->expect(energy_);
    } else if (monitor_->satisfies(energy_ + loss_)) {
      offer();
    }
  }

  void offer() {
    if (std::exchange(is_offered_, true)) return;
    Labeling labeling(1);
    labeling[0].indices = best_->labels();
    loss_ = std::max(monitor_->offer(std::move(labeling)) - energy_, 0.0);
  }

  double to_cost(std::int64_t fixed) const {
    return (rounding_.base + static_cast<double>(fixed)) / costs_->scale() + costs_->energy().constant.value();
  }

  /// Of a result of this size, from its conversion to a double.
  double rounding_error(double value) const {
    const double scale = costs_->scale();
    const double of_constant = costs_->energy().constant.rounding();
    const double magnitude = rounding_.magnitude + std::abs(value) * scale;
    if (rounding_.exact && scale >= 1 && magnitude < 0x1p52 * kernel::base_grain<short> && of_constant == 0) return 0;
    return of_constant + summation_error * magnitude / scale;
  }

  const FixedCosts* costs_;
  Pyramid* pyramid_;
  Monitor* monitor_;
  std::optional<Patchwork> best_;
  kernel::Rounding rounding_;
  double energy_ = INFINITY;  ///< of the best labels, under the stored costs
  double bound_ = -INFINITY;
  double loss_ = 0;  ///< how much higher the true energy was when last evaluated
  double last_gap_ = INFINITY;
  bool is_offered_ = false;
  int iterations_ = 0;
};

}  // namespace

std::optional<std::string> run_grid_trws(const Problem& problem, const GridEnergy& energy, StripCompiler& compiler,
                                         Monitor& monitor) {
  const Precision narrowest = monitor.options().precision;
  if (narrowest == Precision::float64) return "doubles were asked for";
  std::vector<const PairTable*> tables;
  for (const GridEdges& edges : energy.directions) tables.push_back(&edges.table);

  for (int bytes = narrowest == Precision::int16 ? 2 : 4; bytes <= 4; bytes *= 2) {
    const StripShape shape = compiler.available(choose_strip_shape(tables, bytes, compiler.vector_bytes()));
    const FixedCosts costs(energy, shape);
    Pyramid pyramid(costs, compiler.compile(shape));
    if (!pyramid.fill(problem, [&] { monitor.abandon_setup_if_late(); })) return "some site has no usable cost";
    monitor.log_memory(static_cast<std::int64_t>(pyramid.bytes()));
    if (GridRun(costs, pyramid, monitor).run() == Ending::finished) return std::nullopt;
  }
  return "32-bit fixed point is too coarse for these costs";
}

}  // namespace mrfc
