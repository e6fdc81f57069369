#include "runtime/solvers/flow/fuser.h"

#include <algorithm>
#include <limits>

namespace mrfc {

void Fuser::pose(std::span<const int> zero, std::span<const int> one, std::span<float> flows) {
  add_costs(zero, one, flows, false);
}

bool Fuser::pose_for_cut(std::span<const int> zero, std::span<const int> one) {
  add_costs(zero, one, {}, true);
  return is_exact_ && is_submodular();
}

void Fuser::add_costs(std::span<const int> zero, std::span<const int> one, std::span<float> flows, bool needs_cut) {
  const auto goes_on = [&] { return !needs_cut || (is_exact_ && is_submodular()); };
  zero_.assign(zero.begin(), zero.end());
  one_.assign(one.begin(), one.end());
  trial_ = zero_;
  node_.resize(zero.size());
  is_exact_ = true;
  energy_.reset(0);
  energy_.reserve(graph_->variable_count(), graph_->edges.size());
  for (int variable = 0; variable < graph_->variable_count(); ++variable) {
    const double if_zero = graph_->cost(variable, zero[variable]);
    const int node = node_[variable] = zero[variable] == one[variable] ? none : energy_.add_variable();
    node == none ? energy_.add_constant(if_zero)
                 : energy_.add_unary(node, if_zero, graph_->cost(variable, one[variable]));
  }
  for (std::size_t index = 0; index < graph_->edges.size() && goes_on(); ++index)
    add_edge(graph_->edges[index], flows.empty() ? nullptr : &flows[index]);
  for (auto factor = graph_->factors.begin(); factor != graph_->factors.end() && goes_on(); ++factor)
    add_factor(*factor);
  for (const Usage& usage : graph_->usages) add_usage(usage);
  if (!graph_->claims.empty()) add_unique();
}

void Fuser::add_edge(const Edge& edge, float* flow) {
  const int a = edge.first;
  const int b = edge.second;
  const auto cost = [&](const std::vector<int>& first, const std::vector<int>& second) {
    return graph_->cost(edge, a, first[a], second[b]);
  };
  if (node_[a] != none && node_[b] != none) {
    energy_.add_pair(node_[a], node_[b], {cost(zero_, zero_), cost(zero_, one_), cost(one_, zero_), cost(one_, one_)},
                     flow);
  } else if (node_[a] != none || node_[b] != none) {
    energy_.add_unary(std::max(node_[a], node_[b]), cost(zero_, zero_), cost(one_, one_));
  } else {
    energy_.add_constant(cost(zero_, zero_));
  }
}

template <class Switches>
double Fuser::cost_with(const Factor& factor, const std::vector<int>& free, Switches switches) {
  for (std::size_t k = 0; k < free.size(); ++k) trial_[free[k]] = (switches(k) ? one_ : zero_)[free[k]];
  return graph_->cost(factor, trial_);
}

void Fuser::add_factor(const Factor& factor) {
  std::vector<int> free;
  for (const int variable : graph_->variables_of(factor)) {
    if (variable != none && node_[variable] != none && std::ranges::count(free, variable) == 0)
      free.push_back(variable);
  }
  constexpr std::size_t most_tabulated = 6;
  if (free.size() > most_tabulated) return add_large_factor(factor, free);
  std::vector<double> costs(std::size_t{1} << free.size());
  for (std::size_t choice = 0; choice < costs.size(); ++choice) {
    costs[choice] = cost_with(factor, free, [&](std::size_t k) { return choice >> k & 1; });
  }
  for (int& variable : free) variable = node_[variable];
  energy_.add_function(free, std::move(costs));
}

/// As if every mixed choice cost the same, which holds for the P^n Potts model (Kohli, Kumar and Torr, 2007).
void Fuser::add_large_factor(const Factor& factor, const std::vector<int>& free) {
  const double all_zero = cost_with(factor, free, [](std::size_t) { return false; });
  const double all_one = cost_with(factor, free, [](std::size_t) { return true; });
  const double mixed = std::max({all_zero, all_one, cost_with(factor, free, [](std::size_t k) { return k % 2; })});
  is_exact_ = is_exact_ && graph_->mixed_choices_cost(factor, zero_, one_, mixed);
  energy_.add_constant(mixed);
  for (const bool value : {false, true}) {
    std::vector<BinaryEnergy::Literal> literals;
    for (const int variable : free) literals.push_back({node_[variable], value});
    energy_.add_reward(literals, mixed - (value ? all_one : all_zero));
  }
}

/// A label's cost is saved where no variable chooses it (Delong, Osokin, Isack and Boykov, 2012).
void Fuser::add_usage(const Usage& usage) {
  std::vector<std::vector<BinaryEnergy::Literal>> avoided(usage.costs.size());
  std::vector<bool> is_taken(usage.costs.size());
  for (const int variable : usage.variables) {
    if (node_[variable] == none) {
      is_taken[zero_[variable]] = true;
      continue;
    }
    avoided[zero_[variable]].push_back({node_[variable], true});
    avoided[one_[variable]].push_back({node_[variable], false});
  }
  for (std::size_t label = 0; label < usage.costs.size(); ++label) {
    const double cost = graph_->softened(usage.costs[label]);
    energy_.add_constant(cost);
    if (is_taken[label]) continue;
    is_exact_ &= cost >= 0;
    energy_.add_reward(avoided[label], std::max(cost, 0.0));
  }
}

/// A slot's claimants form a chain, along which one literal at a time says that the slot is taken.
void Fuser::add_unique() {
  using Literal = BinaryEnergy::Literal;
  const auto forbid_both = [&](Literal a, Literal b) {
    std::array<double, 4> costs{};
    costs[2 * a.value + b.value] = graph_->penalty;
    energy_.add_pair(a.variable, b.variable, costs);
  };
  std::vector<std::vector<Literal>> claimants(graph_->claim_count);
  std::vector<bool> is_taken(graph_->claim_count);
  for (int variable = 0; variable < graph_->variable_count(); ++variable) {
    const int slot = graph_->claim(variable, zero_[variable]);
    if (node_[variable] != none) {
      if (slot != none) claimants[slot].push_back({node_[variable], false});
      if (const int other = graph_->claim(variable, one_[variable]); other != none)
        claimants[other].push_back({node_[variable], true});
    } else if (slot != none) {
      if (is_taken[slot]) energy_.add_constant(graph_->penalty);
      is_taken[slot] = true;
    }
  }
  for (int slot = 0; slot < graph_->claim_count; ++slot) {
    const std::vector<Literal>& own = claimants[slot];
    if (is_taken[slot]) {
      for (const auto& [node, value] : own)
        energy_.add_unary(node, value ? 0 : graph_->penalty, value ? graph_->penalty : 0);
      continue;
    }
    Literal earlier{};
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (k > 0) forbid_both(earlier, own[k]);
      if (k == 0 || k + 1 == own.size()) {
        earlier = own[k];
        continue;
      }
      const int either = energy_.add_variable();
      forbid_both(earlier, {either, false});
      forbid_both(own[k], {either, false});
      earlier = {either, true};
    }
  }
}

Bound Fuser::solve(std::vector<int>& labels, Effort effort) {
  const bool is_limited = effort == Effort::limited && !is_submodular();
  const std::int64_t most_steps =
      is_limited ? 100000 + 8 * energy_.variable_count() : std::numeric_limits<std::int64_t>::max();
  const Bound bound =
      energy_.minimize([&](std::int64_t steps) { return steps > most_steps || search_->monitor().out_of_time(); });
  undecided_ = 0;
  for (std::size_t variable = 0; variable < labels.size(); ++variable) {
    const int value = node_[variable] == none ? 0 : energy_.value(node_[variable]);
    undecided_ += value == BinaryEnergy::undecided;
    if (value != BinaryEnergy::undecided) labels[variable] = (value ? one_ : zero_)[variable];
  }
  return is_exact_ ? bound : Bound();
}

}  // namespace mrfc
