#include "runtime/solvers/grid/fixed_costs.h"

#include <cmath>

#include "runtime/support/vectorized.h"

namespace mrfc {

FixedCosts::FixedCosts(const GridEnergy& energy, const StripShape& shape) : energy_(&energy), shape_(shape) {
  with_number(shape.number_bytes, [&]<class Number>(Number) {
    const int greatest_message = (kernel::unary_ceiling<Number> - 1) / (2 * shape.directions);
    scale_ = std::exp2(std::ilogb(greatest_message / energy.greatest_cost()));
  });
  for (const GridEdges& edges : energy.directions)
    directions_.push_back(shape.form == PairForm::table ? round_table(edges) : round_form(edges.table));
}

FixedCosts::Direction FixedCosts::round_table(const GridEdges& edges) const {
  const double cap = edges.table.greatest() * scale_;
  Direction direction{{{cap, cap, cap, 1}}};
  direction.table.resize(2 * edges.table.entries().size() * shape_.number_bytes + 16);
  with_number(shape_.number_bytes, [&]<class Number>(Number) {
    auto* out = reinterpret_cast<Number*>(direction.table.data());
    for (const bool is_transposed : {false, true}) {
      for (int from = 0; from < shape_.labels; ++from) {
        for (int to = 0; to < shape_.labels; ++to) {
          const double entry = is_transposed ? edges.table(to, from) : edges.table(from, to);
          const double scaled = entry * edges.greatest_weight * scale_;
          *out++ = static_cast<Number>(2 * std::floor(scaled));
          direction.is_table_exact &= scaled == std::floor(scaled);
        }
      }
    }
  });
  return direction;
}

FixedCosts::Direction FixedCosts::round_form(const PairTable& table) const {
  const bool is_linear = shape_.form == PairForm::linear;
  Direction direction;
  for (int distance = 0; distance <= table.reach(); ++distance) {
    const double exact = distance == 0 ? 0 : table.at_distance(distance) * scale_;
    direction.rules.push_back(is_linear || shape_.form == PairForm::quadratic
                                  ? Rule{exact, table.greatest() * scale_, table.at_distance(1) * scale_,
                                         is_linear ? distance : distance * distance}
                                  : Rule{exact, exact, exact, 1});
  }
  return direction;
}

std::uint32_t FixedCosts::share(int direction, double weight) const {
  if (weight == 0) return 0;
  const double top_bit = shape_.number_bytes == 2 ? 0x1p15 : 0x1p31;
  return static_cast<std::uint32_t>(weight / energy_->directions[direction].greatest_weight * top_bit);
}

int FixedCosts::table_cost(int direction, double weight, int earlier_label, int later_label) const {
  std::uint64_t entry = 0;
  with_number(shape_.number_bytes, [&]<class Number>(Number) {
    entry = static_cast<const Number*>(table(direction))[earlier_label * shape_.labels + later_label];
  });
  return static_cast<int>(entry * share(direction, weight) >> (8 * shape_.number_bytes));
}

void FixedCosts::write_edges(int direction, std::span<const double> weights, std::byte* out, std::ptrdiff_t stride,
                             kernel::Rounding& rounding) const {
  const std::vector<Rule>& rules = directions_[direction].rules;
  const bool is_table = shape_.form == PairForm::table;
  const int lanes = shape_.lanes();
  std::vector<int> numbers(weights.size());
  for (int k = 0; k <= shape_.coefficients; ++k, out += shape_.vector_bytes) {
    if (is_table && k > 0) {
      rounding.bits |= 1;
      rounding.exact &= directions_[direction].is_table_exact;
      for (std::size_t edge = 0; edge < weights.size(); ++edge) {
        numbers[edge] = static_cast<int>(share(direction, weights[edge]));
        rounding.exact &= weights[edge] == 0 || weights[edge] == energy_->directions[direction].greatest_weight;
      }
    } else {
      const Rule rule = k > 0 && k < std::ssize(rules) ? rules[k] : rules.back();
      vectorized([&rounding, rule, weights, costs = numbers.data()] {
        int bits = 0;
        int rounded = 0;
        for (std::size_t edge = 0, count = weights.size(); edge < count; ++edge) {
          const int cost = costs[edge] = rule.cost(weights[edge]);
          bits |= cost;
          rounded |= cost != weights[edge] * rule.exact;
        }
        rounding.bits |= bits;
        rounding.exact &= !rounded;
      });
    }
    with_number(shape_.number_bytes, [&]<class Number>(Number) {
      for (std::ptrdiff_t vector = 0; vector * lanes < std::ssize(numbers); ++vector)
        std::copy_n(&numbers[vector * lanes], lanes, reinterpret_cast<Number*>(out + vector * stride));
    });
  }
}

}  // namespace mrfc
