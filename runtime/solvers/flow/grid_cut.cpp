#include "runtime/solvers/flow/grid_cut.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/kernel/lanes.h"
#include "runtime/kernel/scalar.h"
#include "runtime/solvers/binary_split.h"
#include "runtime/solvers/flow/grid_flow.h"
#include "runtime/support/parallel.h"
#include "runtime/support/vectorized.h"

namespace mrfc {
namespace {

/// A direction that leads out of a grid one site wide has no arcs, and any offset will do.
std::vector<int> offsets_of(const GridEnergy& energy) {
  std::vector<int> offsets;
  for (const GridEdges& edges : energy.directions) offsets.push_back(std::max(edges.slot_offset, 1));
  return offsets;
}

/// Costs become capacities by a power of two that fills their range. 16 bits must hold them exactly. In 64 bits they
/// are rounded down, so that the flow is still a bound.
template <class Capacity>
class GridCut {
 public:
  GridCut(const Problem& problem, const GridEnergy& energy)
      : problem_(&problem),
        energy_(&energy),
        network_(energy.site_count(), offsets_of(energy)),
        totals_(network_.band_count()) {
    double reach = 0;
    for (const GridEdges& edges : energy.directions)
      reach += 2 * edges.greatest_weight * splits_.emplace_back(edges.table, 0).unlike;
    reach = std::max(reach, energy.greatest_cost());
    scale_ = std::ldexp(limit, -std::ilogb(reach) - 1);
  }

  /// Returns whether it has proved the optimum or run out of time.
  bool run(Monitor& monitor) {
    const FlowOutcome outcome = maximize_flow(
        network_, [&](std::int64_t band) { return vectorized([&] { return fill(band); }); },
        [&] { return monitor.out_of_time(); });
    if (outcome == FlowOutcome::not_filled) return false;
    monitor.log_step("cut", fmt::format("a minimum cut on the grid, in {}-bit integers, since the energy is binary and "
                                        "submodular",
                                        8 * sizeof(Capacity)));
    monitor.log_memory(network_.bytes());
    Labeling labeling = blank_labeling(*problem_);
    parallel_ranges(network_.band_count(), [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t band = begin; band < end; ++band) vectorized([&] { read(band, labeling[0].indices.data()); });
    });
    raise_bound(monitor);
    monitor.offer(std::move(labeling));
    monitor.end_iteration();
    return outcome == FlowOutcome::stopped || monitor.energy() <= monitor.proof_level();
  }

 private:
  static constexpr bool is_narrow = sizeof(Capacity) == 2;
  static constexpr double limit = GridNetwork<Capacity>::limit;
  static constexpr int stretch = 512;
  using Sum = std::conditional_t<is_narrow, std::int64_t, __int128>;

  struct Totals {
    long double least = 0;  ///< of each site's two costs
    double magnitude = 0;   ///< of those
    Sum flow = 0;           ///< how much less excess there is than at the start
    bool is_rounded = false;
  };

  /// Up to a stretch of sites in one row.
  struct Run {
    std::array<int, 3> site;
    int first;
    int count;
    double costs[2][stretch];
  };

  [[gnu::always_inline]] bool fill(std::int64_t band) {
    const auto [planes, height, width] = energy_->extent;
    const kernel::Function& unary = problem_->function(problem_->model().grid_unary);
    const int end = std::min(network_.band_start(band + 1), planes * height * width);
    Totals totals;
    Run run;
    for (run.first = network_.band_start(band); run.first < end; run.first += run.count) {
      run.site = {run.first / width / height, run.first / width % height, run.first % width};
      run.count = std::min({stretch, width - run.site[2], end - run.first});
      if (!unary.row(problem_->data(), &run.site[3 - problem_->sites_of(0).width()], run.count, 2, run.costs[0],
                     stretch))
        return false;
      for (int arc = 0; arc < network_.arc_count(); ++arc) totals.is_rounded |= !fill_arcs(run, arc);
      if (!add_least_costs(run, totals)) return false;
      // A site whose own costs outweigh all its pairs is decided, however much they do.
      Capacity* terminals = network_.terminals() + run.first;
      totals.is_rounded |= !convert(terminals, run.count, [&run, scale = scale_](int k) {
        return kernel::max(kernel::min((run.costs[1][k] - run.costs[0][k]) * scale, limit), -limit);
      });
      totals.flow += excess(terminals, run.count);
      if (is_narrow && totals.is_rounded) return false;
    }
    totals_[band] = totals;
    return true;
  }

  /// Returns whether that was exact.
  template <class Value>
  [[gnu::always_inline]] static bool convert(Capacity* __restrict capacities, int count, Value value) {
    std::int64_t is_rounded = 0;
    for (int k = 0; k < count; ++k) {
      const double exact = value(k);
      const auto whole = static_cast<std::conditional_t<is_narrow, int, Capacity>>(exact);
      capacities[k] = static_cast<Capacity>(whole);
      is_rounded |= static_cast<double>(whole) != exact ? -1 : 0;
    }
    return is_rounded == 0;
  }

  [[gnu::always_inline]] static Sum excess(const Capacity* terminals, int count) {
    std::conditional_t<is_narrow, int, Sum> sum = 0;
    for (int k = 0; k < count; ++k) sum += std::max<Capacity>(terminals[k], 0);
    return sum;
  }

  /// One arc of each site, whose share of the pair's cost goes to the run. Returns whether that was exact.
  [[gnu::always_inline]] bool fill_arcs(Run& run, int arc) {
    const GridEdges& edges = energy_->directions[arc / 2];
    const BinarySplit& split = splits_[arc / 2];
    const bool is_earlier = arc % 2 == 0;
    const int sign = is_earlier ? 1 : -1;
    for (const int axis : {0, 1}) {
      if (!kernel::in_range(run.site[axis] + sign * edges.step[axis], energy_->extent[axis])) return true;
    }
    const int column = run.site[2] + sign * edges.step[2];
    const int begin = std::max(0, -column);
    const int count = std::min(run.count, energy_->extent[2] - column) - begin;
    if (count <= 0) return true;
    const int earlier = run.first + begin - (is_earlier ? 0 : edges.slot_offset);
    const double if_zero = is_earlier ? split.base : 0;
    const double if_one = if_zero + (is_earlier ? split.first : split.second);
    for (int k = 0; k < count && (if_zero != 0 || if_one != 0); ++k) {
      run.costs[0][begin + k] += edges.weight(earlier + k) * if_zero;
      run.costs[1][begin + k] += edges.weight(earlier + k) * if_one;
    }
    Capacity* residuals = network_.residuals(arc) + run.first + begin;
    const double factor = split.unlike * scale_;
    if (!edges.weights.empty())
      return convert(residuals, count,
                     [factor, weights = &edges.weights[earlier]](int k) { return weights[k] * factor; });
    Capacity capacity = 0;
    const bool is_exact = convert(&capacity, 1, [&](int) { return edges.greatest_weight * factor; });
    if (!edges.mask) {
      std::fill_n(residuals, count, capacity);
      return is_exact;
    }
    const std::uint8_t* tails = edges.mask + earlier;
    const std::uint8_t* heads = tails + edges.slot_offset;
    for (int k = 0; k < count; ++k) residuals[k] = (tails[k] & heads[k]) != 0 ? capacity : 0;
    return is_exact;
  }

  /// Returns false if a cost is NaN, or a site has no finite one.
  [[gnu::always_inline]] static bool add_least_costs(Run& run, Totals& totals) {
    using namespace kernel;
    using Pack = Lanes<double, 4>;
    for (int k = run.count; k % 4 != 0; ++k) run.costs[0][k] = run.costs[1][k] = 0;
    Pack sums{};
    Pack magnitudes{};
    for (int k = 0; k < run.count; k += 4) {
      const auto if_zero = load<Pack>(run.costs[0] + k);
      const auto if_one = load<Pack>(run.costs[1] + k);
      // NOLINTNEXTLINE(misc-redundant-expression): a NaN on either side must come through
      const Pack least = if_zero == if_zero ? lane_min(if_zero, if_one) : if_zero;
      sums += least;
      magnitudes += lane_abs(least);
    }
    totals.least += lane_sum<double>(sums);
    totals.magnitude += lane_sum<double>(magnitudes);
    return std::isfinite(totals.magnitude);
  }

  [[gnu::always_inline]] void read(std::int64_t band, int* labels) {
    const auto end = static_cast<int>(std::min<std::int64_t>(network_.band_start(band + 1), energy_->site_count()));
    for (int first = network_.band_start(band); first < end; first += stretch) {
      const int count = std::min(stretch, end - first);
      const auto* nodes = &network_.node(first);
      MRFC_INDEPENDENT
      for (int k = 0; k < count; ++k) labels[first + k] = nodes[k].tree == Tree::sink;
      totals_[band].flow -= excess(network_.terminals() + first, count);
    }
  }

  void raise_bound(Monitor& monitor) const {
    Constant constant = energy_->constant;
    Sum flow = 0;
    bool is_rounded = false;
    for (const Totals& totals : totals_) {
      const auto least = static_cast<double>(totals.least);
      constant += least;
      if (!is_narrow || !is_whole(least)) constant.widen(totals.magnitude);
      flow += totals.flow;
      is_rounded |= totals.is_rounded;
    }
    constant += static_cast<double>(flow) / scale_;
    const Bound bound = constant.as_bound();
    monitor.raise_bound(bound);
    // Rounding took up to a unit off each arc of the cut. That is forgiven only where doubles would lose as much.
    const double arcs = static_cast<double>(energy_->site_count()) * static_cast<double>(splits_.size() + 1);
    if (is_rounded)
      monitor.raise_bound(-INFINITY, bound.value - bound.rounding +
                                         std::min(arcs / scale_ + 2 * bound.rounding, 1e-10 * std::abs(bound.value)));
  }

  const Problem* problem_;
  const GridEnergy* energy_;
  GridNetwork<Capacity> network_;
  std::vector<Totals> totals_;       ///< by band
  std::vector<BinarySplit> splits_;  ///< by direction
  double scale_;
};

}  // namespace

bool is_binary_submodular(const GridEnergy& energy) {
  return energy.labels == 2 && std::ranges::all_of(energy.directions, [](const GridEdges& edges) {
           // Splitting a table that holds a huge cost would swamp the ordinary ones.
           const bool is_balanced = edges.table.form() == PairForm::potts || edges.greatest_cost() < 1e6;
           return edges.table.is_submodular() && is_balanced;
         });
}

bool run_grid_cut(const Problem& problem, const GridEnergy& energy, Monitor& monitor) {
  if (GridCut<std::int16_t>(problem, energy).run(monitor)) return true;
  return GridCut<std::int64_t>(problem, energy).run(monitor);
}

}  // namespace mrfc
