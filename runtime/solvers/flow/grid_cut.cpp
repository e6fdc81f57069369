#include "runtime/solvers/flow/grid_cut.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "runtime/kernel/scalar.h"
#include "runtime/solvers/flow/max_flow.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// A table as costs on its ends, and a cost that is paid half for each way in which they may differ.
struct Split {
  explicit Split(const PairTable& table)
      : base(table(0, 0)),
        differ(std::max((table(0, 1) + table(1, 0) - table(0, 0) - table(1, 1)) / 2, 0.0)),
        earlier_one(table(1, 0) - base - differ),
        later_one(table(0, 1) - base - differ) {}

  double base;
  double differ;
  double earlier_one;
  double later_one;
};

enum class Filling { done, not_whole, unusable };

/// Arc 2d runs along direction d, and arc 2d + 1 against it. An arc that would leave the grid has no capacity.
template <class Capacity, int Directions>
class GridNetwork {
 public:
  struct Node : FlowNode<Capacity, std::uint8_t> {
    std::array<Capacity, std::size_t{2} * Directions> residual;
  };

  explicit GridNetwork(const GridEnergy& energy) : energy_(&energy), size_(static_cast<int>(energy.site_count())) {
    for (std::size_t d = 0; d < Directions; ++d) {
      offsets_[2 * d] = energy.directions[d].slot_offset;
      offsets_[2 * d + 1] = -offsets_[2 * d];
    }
    const int margin = std::ranges::max(offsets_);
    bytes_ = (std::int64_t{size_} + std::int64_t{2} * margin) * std::int64_t{sizeof(Node)};
    require_memory(static_cast<double>(bytes_), "the graph to cut");
    memory_ = ZeroedPages(bytes_);
    nodes_ = memory_.as<Node>() + margin;
  }

  int size() const { return size_; }
  Node& node(int v) { return nodes_[v]; }
  static std::uint8_t first_arc(int /*v*/) { return 0; }
  static std::uint8_t end_arc(int /*v*/) { return 2 * Directions; }
  int head(int v, std::uint8_t arc) const { return v + offsets_[arc]; }
  static std::uint8_t reverse(std::uint8_t arc) { return arc ^ 1; }
  Capacity& residual(int v, std::uint8_t arc) { return nodes_[v].residual[arc]; }
  std::int64_t bytes() const { return bytes_; }

  /// Adds to `constant` what the capacities leave out.
  Filling fill(const Problem& problem, Constant& constant) {
    const auto [planes, height, width] = energy_->extent;
    const kernel::Function& unary = problem.function(problem.model().grid_unary);
    std::vector<double> costs(std::size_t{2} * width);
    std::vector<double> reach(width);
    for (int row = 0; row < planes * height; ++row) {
      const std::array site{row / height, row % height, 0};
      if (!unary.row(problem.data(), &site[3 - problem.sites_of(0).width()], width, 2, costs.data(), width))
        return Filling::unusable;
      std::ranges::fill(reach, 0);
      bool is_whole = true;
      for (int arc = 0; arc < 2 * Directions; ++arc) is_whole &= add_arcs(site, arc, costs.data(), reach.data());
      double least_sum = 0;
      double magnitude = 0;
      for (int x = 0; x < width; ++x) {
        const double least = kernel::min(costs[x], costs[width + x]);
        least_sum += least;
        magnitude += std::abs(least);
        // A site whose own costs outweigh all its pairs is decided, however much they do.
        const double terminal = std::clamp(costs[width + x] - costs[x], -2 * reach[x] - 1, 2 * reach[x] + 1);
        if (!std::isfinite(least)) return Filling::unusable;
        is_whole &= store(nodes_[row * width + x].terminal, terminal);
      }
      if (!is_whole) return Filling::not_whole;
      constant += least_sum;
      if (!std::is_integral_v<Capacity> || least_sum != std::floor(least_sum)) constant.widen(magnitude);
    }
    return Filling::done;
  }

 private:
  static bool store(Capacity& capacity, double value) {
    capacity = static_cast<Capacity>(value);
    return capacity == value;
  }

  /// One arc of each site in a row. Its end's share of the pair cost goes to `costs`, and its capacity to `reach`.
  bool add_arcs(const std::array<int, 3>& site, int arc, double* costs, double* reach) {
    const GridEdges& edges = energy_->directions[arc / 2];
    const Split split(edges.table);
    const bool is_earlier = arc % 2 == 0;
    const int sign = is_earlier ? 1 : -1;
    const int width = energy_->extent[2];
    for (const int axis : {0, 1}) {
      if (!kernel::in_range(site[axis] + sign * edges.step[axis], energy_->extent[axis])) return true;
    }
    const int first = (site[0] * energy_->extent[1] + site[1]) * width;
    const double if_zero = is_earlier ? split.base : 0;
    const double if_one = if_zero + (is_earlier ? split.earlier_one : split.later_one);

    const int earlier = first + (is_earlier ? 0 : offsets_[arc]);
    bool is_whole = true;
    for (int x = std::max(0, -sign * edges.step[2]), end = width - std::max(0, sign * edges.step[2]); x < end; ++x) {
      const double weight = edges.weight(earlier + x);
      costs[x] += weight * if_zero;
      costs[width + x] += weight * if_one;
      reach[x] += weight * split.differ;
      is_whole &= store(nodes_[first + x].residual[arc], weight * split.differ);
    }
    return is_whole;
  }

  const GridEnergy* energy_;
  int size_;
  std::array<int, std::size_t{2} * Directions> offsets_{};
  std::int64_t bytes_ = 0;
  ZeroedPages memory_;
  Node* nodes_ = nullptr;
};

template <class Capacity, int Directions>
Filling cut(const Problem& problem, const GridEnergy& energy, Monitor& monitor) {
  if (4 * Directions * energy.greatest_cost() + 1 >= std::numeric_limits<Capacity>::max()) return Filling::not_whole;
  Constant bound = energy.constant;
  std::vector<bool> is_one(energy.site_count());
  {
    GridNetwork<Capacity, Directions> network(energy);
    if (const Filling filling = network.fill(problem, bound); filling != Filling::done) return filling;
    monitor.log_step("cut",
                     fmt::format("a minimum cut on the grid, in {}-bit {}, since the energy is binary and submodular",
                                 8 * sizeof(Capacity), std::is_integral_v<Capacity> ? "integers" : "reals"));
    monitor.log_memory(network.bytes());
    bound += MaxFlow(network).run([&](std::int64_t) { return monitor.out_of_time(); });
    for (int v = 0; v < network.size(); ++v) is_one[v] = network.node(v).tree == Tree::sink;
  }
  Labeling labeling = blank_labeling(problem);
  std::copy(is_one.begin(), is_one.end(), labeling[0].indices.begin());
  monitor.raise_bound(bound.as_bound());
  monitor.offer(std::move(labeling));
  monitor.end_iteration();
  return Filling::done;
}

template <int Directions>
bool cut_in_narrowest(const Problem& problem, const GridEnergy& energy, Monitor& monitor) {
  Filling filling = cut<std::int16_t, Directions>(problem, energy, monitor);
  if (filling == Filling::not_whole) filling = cut<double, Directions>(problem, energy, monitor);
  return filling == Filling::done;
}

}  // namespace

bool is_binary_submodular(const GridEnergy& energy) {
  return energy.labels == 2 && std::ranges::all_of(energy.directions, [](const GridEdges& edges) {
           // Splitting a table that holds a huge cost would swamp the ordinary ones.
           const bool is_balanced = edges.table.form() == PairForm::potts || edges.greatest_cost() < 1e6;
           return edges.table.is_submodular() && is_balanced;
         });
}

bool run_grid_cut(const Problem& problem, const GridEnergy& energy, Monitor& monitor) {
  static_assert(kernel::max_directions == 4);
  constexpr std::array by_directions{cut_in_narrowest<2>, cut_in_narrowest<3>, cut_in_narrowest<4>};
  return by_directions.at(energy.directions.size() - 2)(problem, energy, monitor);
}

}  // namespace mrfc
