// A grid's pair costs in fixed point.
//
// Every cost is rounded down, so a lower bound on the stored energy is one on the true energy too.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <span>
#include <vector>

#include "runtime/solvers/grid/grid_energy.h"
#include "runtime/solvers/grid/strip_compiler.h"

namespace mrfc {

/// Calls `visit` with a value of the type that has this many bytes.
template <class Visitor>
void with_number(int bytes, Visitor visit) {
  bytes == 2 ? visit(short{}) : visit(int{});
}

class FixedCosts {
 public:
  FixedCosts(const GridEnergy& energy, const StripShape& shape);

  const GridEnergy& energy() const { return *energy_; }
  const StripShape& shape() const { return shape_; }
  /// A power of two.
  double scale() const { return scale_; }
  /// See kernel::Direction.
  const void* table(int direction) const { return directions_[direction].table.data(); }

  /// Writes the cap and the coefficients of vectors of edges, `stride` bytes apart. Each lane has a weight.
  void write_edges(int direction, std::span<const double> weights, std::byte* out, std::ptrdiff_t stride,
                   kernel::Rounding& rounding) const;

  /// What the kernels take an edge to cost.
  int cost(int direction, double weight, int earlier_label, int later_label) const {
    if (shape_.form == PairForm::table) return table_cost(direction, weight, earlier_label, later_label);
    const std::vector<Rule>& rules = directions_[direction].rules;
    return rules[std::min<std::size_t>(std::abs(earlier_label - later_label), rules.size() - 1)].cost(weight);
  }

 private:
  /// The cost at one distance between labels. Kernels compute the linear and quadratic forms from the rounded step.
  struct Rule {
    double exact;
    double cap;
    double step;
    int steps;

    int cost(double weight) const {
      return std::min(static_cast<int>(weight * cap), static_cast<int>(weight * step) * steps);
    }
  };

  struct Direction {
    std::vector<Rule> rules;  ///< by distance. The last holds from there on
    std::vector<std::byte> table;
    bool is_table_exact = true;
  };

  Direction round_table(const GridEdges& edges) const;
  Direction round_form(const PairTable& table) const;
  /// A weight as the table form holds it.
  std::uint32_t share(int direction, double weight) const;
  int table_cost(int direction, double weight, int earlier_label, int later_label) const;

  const GridEnergy* energy_;
  StripShape shape_;
  double scale_ = 1;
  std::vector<Direction> directions_;
};

}  // namespace mrfc
