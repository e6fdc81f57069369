#include "runtime/solvers/flow/energy_part.h"

#include <algorithm>
#include <bit>

namespace mrfc {

void EnergyPart::reset(int begin, int end, int count) {
  begin_ = begin;
  end_ = end;
  count_ = count;
  unary_.assign(end - begin, {});
  pairs_.clear();
  seams_.clear();
  spills_.clear();
  constant_ = {};
  is_submodular_ = true;
}

int EnergyPart::add_variable() {
  unary_.push_back({});
  return count_ + static_cast<int>(unary_.size()) - 1 - (end_ - begin_);
}

void EnergyPart::add_pair(int a, int b, std::array<double, 4> costs, float* flow) {
  // Taking out the least of each row and column never subtracts a huge cost from an ordinary one.
  const double rows[] = {std::min(costs[0], costs[1]), std::min(costs[2], costs[3])};
  costs = {costs[0] - rows[0], costs[1] - rows[0], costs[2] - rows[1], costs[3] - rows[1]};
  const double noise = 0x1p-48 * std::ranges::max(costs);
  const double columns[] = {std::min(costs[0], costs[2]), std::min(costs[1], costs[3])};
  costs = {costs[0] - columns[0], costs[1] - columns[1], costs[2] - columns[0], costs[3] - columns[1]};
  Paged<Pair>& list = owns(a) && owns(b) ? pairs_ : seams_;
  double sent = 0;
  // Rounding can make the pairs of a metric look supermodular by a hair. Leaving that out only lowers the bound.
  if (costs[0] + costs[3] > noise) {
    is_submodular_ = false;
    list.push_back({.a = a, .b = b, .forward = costs[0], .backward = costs[3], .negated = true});
  } else if (costs[1] + costs[2] > 0) {
    if (flow) *flow = static_cast<float>(sent = std::clamp<double>(*flow, -costs[2], costs[1]));
    list.push_back({a, b, costs[1] - sent, costs[2] + sent, flow});
  }
  add_unary(a, rows[0] + sent, rows[1]);
  add_unary(b, columns[0] - sent, columns[1]);
}

void EnergyPart::add_reward(std::span<const Literal> literals, double reward) {
  if (reward == 0) return;
  constant_ += -reward;
  if (literals.empty()) return;
  // A new variable claims the reward, and forfeits it again for each literal that fails.
  const bool claims = literals[0].value;
  const int claim = add_variable();
  unary_[place_of(claim)][!claims] += reward;
  for (const Literal& literal : literals) {
    std::array<double, 4> costs{};
    costs[2 * claims + !literal.value] = reward;
    add_pair(claim, literal.variable, costs);
  }
}

void EnergyPart::add_function(std::span<const int> variables, std::span<double> costs) {
  const auto all_of = [&](unsigned subset, bool value) -> std::vector<Literal>& {
    literals_.clear();
    for (std::size_t k = 0; k < variables.size(); ++k) {
      if (subset >> k & 1) literals_.push_back({variables[k], value});
    }
    return literals_;
  };
  const auto full = static_cast<unsigned>(costs.size() - 1);
  const auto is_mixed_cost = [&](double cost) { return cost == costs[1]; };
  if (variables.size() > 2 && std::all_of(costs.begin() + 1, costs.end() - 1, is_mixed_cost) &&
      costs[1] >= std::max(costs[0], costs[full])) {
    constant_ += costs[1];
    add_reward(all_of(full, false), costs[1] - costs[0]);
    add_reward(all_of(full, true), costs[1] - costs[full]);
    return;
  }
  if (variables.size() == 1) return add_unary(variables[0], costs[0], costs[1]);
  if (variables.size() == 2) return add_pair(variables[1], variables[0], {costs[0], costs[1], costs[2], costs[3]});
  // To the coefficients of a polynomial, whose terms are then taken from the longest down.
  constant_.widen(static_cast<double>(costs.size()) * std::max(std::ranges::max(costs), -std::ranges::min(costs)));
  for (unsigned bit = 1; bit <= full; bit *= 2) {
    for (unsigned subset = bit; subset <= full; subset = (subset + 1) | bit) costs[subset] -= costs[subset ^ bit];
  }
  for (unsigned subset = full; subset > 0; --subset) {
    const double coefficient = costs[subset];
    std::vector<Literal>& term = all_of(subset, true);
    if (term.size() == 1) {
      add_unary(term[0].variable, 0, coefficient);
    } else if (term.size() == 2) {
      add_pair(term[0].variable, term[1].variable, {0, 0, 0, coefficient});
    } else if (coefficient <= 0) {
      add_reward(term, -coefficient);
    } else {
      // x y z = x y - x y (1 - z)
      costs[subset ^ std::bit_floor(subset)] += coefficient;
      term.back().value = false;
      add_reward(term, coefficient);
    }
  }
  constant_ += costs[0];
}

}  // namespace mrfc
