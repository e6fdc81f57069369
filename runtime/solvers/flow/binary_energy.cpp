#include "runtime/solvers/flow/binary_energy.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/solvers/flow/max_flow.h"
#include "runtime/support/memory.h"

namespace mrfc {

/// The general layout for MaxFlow. A node of the source's tree is 0. With `copies` at 2, node 2v + 1 stands for the
/// negation of node 2v, and every cost is there twice.
class BinaryEnergy::Network {
 public:
  using Node = FlowNode<int>;
  using Capacity = double;

  Network(const BinaryEnergy& energy, int copies)
      : nodes_(energy.unary_.size() * copies), start_(nodes_.size() + 1), arcs_(2 * energy.pairs_.size() * copies) {
    for (int v = 0; v < size(); ++v) {
      const auto [if_zero, if_one] = energy.unary_[v / copies];
      nodes_[v].terminal = v % copies == 0 ? if_one - if_zero : if_zero - if_one;
    }
    const auto for_each_link = [&](auto visit) {
      for (const Pair& pair : energy.pairs_) {
        const int b = pair.b * copies + pair.negated;
        visit(pair.a * copies, b, pair);
        if (copies == 2) visit(b ^ 1, 2 * pair.a + 1, pair);
      }
    };
    for_each_link([&](int from, int to, const Pair&) {
      ++start_[from];
      ++start_[to];
    });
    if (copies == 1) forward_arcs_.reserve(energy.pairs_.size());
    std::partial_sum(start_.begin(), start_.end(), start_.begin());
    for_each_link([&](int from, int to, const Pair& pair) {
      const int out = --start_[from];
      const int back = --start_[to];
      arcs_[out] = {to, back, pair.forward};
      arcs_[back] = {from, out, pair.backward};
      if (copies == 1) forward_arcs_.push_back(out);
    });
  }

  int size() const { return static_cast<int>(nodes_.size()); }
  Node& node(int v) { return nodes_[v].state; }
  double& terminal(int v) { return nodes_[v].terminal; }
  int first_arc(int v) const { return start_[v]; }
  int end_arc(int v) const { return start_[v + 1]; }
  int head(int /*v*/, int arc) const { return arcs_[arc].head; }
  int reverse(int arc) const { return arcs_[arc].reverse; }
  double& residual(int /*v*/, int arc) { return arcs_[arc].residual; }
  /// With one copy: what is left of a pair's forward cost.
  double left_of(std::size_t pair) const { return arcs_[forward_arcs_[pair]].residual; }

 private:
  struct Arc {
    int head;
    int reverse;
    double residual;
  };

  struct Vertex {
    Node state;
    double terminal;
  };

  Paged<Vertex> nodes_;
  Paged<int> start_;
  Paged<Arc> arcs_;
  Paged<int> forward_arcs_;
};

void BinaryEnergy::reset(int variables) {
  unary_.assign(variables, {});
  pairs_.clear();
  constant_ = {};
  is_submodular_ = true;
}

void BinaryEnergy::reserve(std::size_t variables, std::size_t pairs) {
  unary_.reserve(variables);
  pairs_.reserve(pairs);
}

int BinaryEnergy::add_variable() {
  unary_.emplace_back();
  return static_cast<int>(unary_.size()) - 1;
}

void BinaryEnergy::add_pair(int a, int b, std::array<double, 4> costs, float* flow) {
  // Taking out the least of each row and column never subtracts a huge cost from an ordinary one.
  for (const std::size_t row : {0, 1}) {
    const double least = std::min(costs[2 * row], costs[2 * row + 1]);
    unary_[a][row] += least;
    costs[2 * row] -= least;
    costs[2 * row + 1] -= least;
  }
  const double noise = 0x1p-48 * std::ranges::max(costs);
  for (const std::size_t column : {0, 1}) {
    const double least = std::min(costs[column], costs[2 + column]);
    unary_[b][column] += least;
    costs[column] -= least;
    costs[2 + column] -= least;
  }
  // Rounding can make the pairs of a metric look supermodular by a hair. Leaving that out only lowers the bound.
  if (costs[0] + costs[3] > noise) {
    is_submodular_ = false;
    pairs_.push_back({a, b, costs[0], costs[3], true, nullptr});
  } else if (costs[1] + costs[2] > 0) {
    const double sent = flow ? std::clamp<double>(*flow, -costs[2], costs[1]) : 0;
    unary_[a][0] += sent;
    unary_[b][0] -= sent;
    if (flow) *flow = static_cast<float>(sent);
    pairs_.push_back({a, b, costs[1] - sent, costs[2] + sent, false, flow});
  }
}

void BinaryEnergy::add_reward(std::span<const Literal> literals, double reward) {
  if (reward == 0) return;
  constant_ += -reward;
  if (literals.empty()) return;
  // A new variable claims the reward, and forfeits it again for each literal that fails.
  const bool claims = literals[0].value;
  const int claim = add_variable();
  unary_[claim][!claims] += reward;
  for (const Literal& literal : literals) {
    std::array<double, 4> costs{};
    costs[2 * claims + !literal.value] = reward;
    add_pair(claim, literal.variable, costs);
  }
}

void BinaryEnergy::add_function(std::span<const int> variables, std::vector<double> costs) {
  std::vector<Literal> literals;
  const auto all_of = [&](unsigned subset, bool value) -> std::vector<Literal>& {
    literals.clear();
    for (std::size_t k = 0; k < variables.size(); ++k) {
      if (subset >> k & 1) literals.push_back({variables[k], value});
    }
    return literals;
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

Bound BinaryEnergy::minimize(const std::function<bool(std::int64_t)>& should_stop) {
  const int copies = is_submodular_ ? 1 : 2;
  constexpr std::size_t most_pairs = std::numeric_limits<int>::max() / 8;
  if (pairs_.size() > most_pairs) throw TooLarge("the graph to cut has too many arcs");
  require_memory(static_cast<double>(pairs_.size() + unary_.size()) * bytes_per_pair, "the graph to cut");
  Network network(*this, copies);
  Constant bound = constant_;
  for (const auto& [if_zero, if_one] : unary_) bound += std::min(if_zero, if_one);
  MaxFlow search(network, 0, network.size());
  search.plant();
  search.run(should_stop);
  const double flow = search.flow() / copies;
  bound += flow;
  bound.widen(flow);
  values_.resize(unary_.size());
  for (int v = 0; v < std::ssize(values_); ++v) {
    const bool is_one = network.node(v * copies).tree == Tree::sink;
    const bool is_decided = copies == 1 || is_one != (network.node(2 * v + 1).tree == Tree::sink);
    values_[v] = is_decided ? static_cast<std::int8_t>(is_one) : undecided;
  }
  for (std::size_t k = 0; k < pairs_.size() && copies == 1; ++k) {
    if (pairs_[k].flow) *pairs_[k].flow += static_cast<float>(pairs_[k].forward - network.left_of(k));
  }
  return bound.as_bound();
}

}  // namespace mrfc
