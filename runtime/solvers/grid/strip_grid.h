// A grid energy and its messages in fixed point, in the layout of kernel/strip_abi.h.
//
// Every cost is rounded down, so a lower bound on the stored energy is one on the true energy too.
#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <vector>

#include "runtime/solvers/grid/grid_energy.h"
#include "runtime/solvers/grid/strip_compiler.h"
#include "runtime/support/memory.h"

namespace mrfc {

class StripGrid {
 public:
  StripGrid(const GridEnergy& energy, const StripShape& shape, const kernel::StripKernels& kernels);

  /// Stores all costs. False if a unary cost is NaN or faults, or a site has no finite one.
  /// `poll` may throw to end it.
  bool fill(const Problem& problem, const std::function<void()>& poll);

  struct Outcome {
    double bound;
    double energy;  ///< of the decoded labels, under the stored costs
  };
  Outcome pass(const kernel::Pass& pass);

  /// Keeps the labels that the last pass decoded.
  void keep_labels();
  void read_kept_labels(std::vector<int>& labels) const;

  /// Whether rounding changed no cost.
  bool is_exact() const { return exact_; }
  /// The cost that the least fixed-point step stands for.
  double unit() const { return 1 / scale_; }
  /// The error of a result of this size, from its conversion to a double.
  double rounding(double value) const;
  std::int64_t bytes() const { return bytes_; }

 private:
  struct alignas(64) StripState {
    std::atomic<int> steps_done = 0;
    void* kept_labels = nullptr;
    kernel::UnaryTotals unary;
    kernel::PassTotals totals;
  };

  void choose_layout();
  /// Points the strips into `memory`, and returns the bytes that they take.
  std::size_t place_strips(std::byte* memory);
  template <class Number>
  void fill_tables();
  template <class Number>
  void fill_edges(int strip, int direction, kernel::UnaryTotals& totals) const;
  template <class Number>
  void edge_costs(int direction, double weight, Number* costs, kernel::UnaryTotals& totals) const;
  void sweep_strip(int strip, const kernel::Pass& pass);
  double to_cost(std::int64_t fixed) const;

  const GridEnergy* energy_;
  StripShape shape_;
  const kernel::StripKernels* kernels_;
  double scale_ = 1;
  kernel::StripLayout layout_{};
  int strips_per_plane_ = 0;
  std::vector<kernel::Strip> strips_;
  std::vector<StripState> states_;
  ZeroedPages memory_;
  std::int64_t bytes_ = 0;
  double base_ = 0;
  int granularity_ = 1;  ///< divides every stored cost
  bool exact_ = true;
};

}  // namespace mrfc
