#include "runtime/solvers/flow/fuser.h"

#include <algorithm>

namespace mrfc {

class Fuser::FactorPoser {
 public:
  FactorPoser(Fuser& fuser, EnergyPart& part) : fuser_(&fuser), graph_(fuser.graph_), part_(&part) {}

  void add(const Factor& factor) {
    free_.clear();
    places_.clear();
    for (const int variable : graph_->variables_of(factor)) {
      const int node = variable == none ? none : fuser_->node_of(variable);
      places_.push_back(std::ranges::find(free_, node) - free_.begin());
      if (node != none && places_.back() == free_.size()) free_.push_back(node);
    }
    constexpr std::size_t most_tabulated = 6;
    if (free_.size() > most_tabulated) return add_large(factor);
    costs_.resize(std::size_t{1} << free_.size());
    for (std::size_t choice = 0; choice < costs_.size(); ++choice)
      costs_[choice] = cost_with(factor, [&](std::size_t k) { return choice >> k & 1; });
    part_->add_function(free_, costs_);
  }

 private:
  /// Where the free variables that `switches` names take their second label. The others have but one.
  template <class Switches>
  double cost_with(const Factor& factor, Switches switches) {
    const std::span variables = graph_->variables_of(factor);
    const Choice& choice = fuser_->choice_;
    labels_.resize(variables.size());
    for (std::size_t m = 0; m < variables.size(); ++m)
      labels_[m] = variables[m] == none ? 0 : (switches(places_[m]) ? choice.one : choice.zero)[variables[m]];
    return graph_->cost_by_member(factor, labels_);
  }

  /// As if every mixed choice cost the same, which holds for the P^n Potts model (Kohli, Kumar and Torr, 2007).
  void add_large(const Factor& factor) {
    const double all_zero = cost_with(factor, [](std::size_t) { return false; });
    const double all_one = cost_with(factor, [](std::size_t) { return true; });
    const double mixed = std::max({all_zero, all_one, cost_with(factor, [](std::size_t k) { return k % 2; })});
    if (fuser_->is_exact_ && !graph_->mixed_choices_cost(factor, fuser_->choice_.zero, fuser_->choice_.one, mixed))
      fuser_->is_exact_ = false;
    part_->add_constant(mixed);
    for (const bool value : {false, true}) {
      std::vector<EnergyPart::Literal> literals;
      for (const int node : free_) literals.push_back({node, value});
      part_->add_reward(literals, mixed - (value ? all_one : all_zero));
    }
  }

  Fuser* fuser_;
  const FactorGraph* graph_;
  EnergyPart* part_;
  std::vector<int> free_;            ///< the nodes of the factor
  std::vector<std::size_t> places_;  ///< by member: among those
  std::vector<int> labels_;
  std::vector<double> costs_;
};

void Fuser::pose(const Choice& choice) {
  choice_ = choice;
  is_exact_ = true;
  nodes_.assign(1, 0);
  append_ends(nodes_, graph_->variable_count(),
              [&](int variable) { return choice.zero[variable] != choice.one[variable]; });
  const auto cliques = static_cast<double>(graph_->edges.size() + graph_->members.size());
  energy_.reset(nodes_.back(), graph_->is_tabulated() ? cliques : 4 * cliques);
  parallel_chunks(energy_.part_count(), 1, [&](int index, int) { pose_part(index); });
  for (const Usage& usage : graph_->usages) add_usage(usage);
  if (!graph_->claims.empty()) add_unique();
}

/// A part takes the variables around its nodes, the edges that start there, and an equal share of the factors.
void Fuser::pose_part(int index) {
  EnergyPart& part = energy_.part(index);
  const int parts = energy_.part_count();
  const auto first_variable = [&](int of) {
    if (of == parts) return graph_->variable_count();
    return static_cast<int>(std::ranges::lower_bound(nodes_, energy_.part(of).begin()) - nodes_.begin());
  };
  const auto first_edge = [&](int variable) -> std::size_t {
    return std::ranges::lower_bound(graph_->edges, variable, {}, &Edge::low) - graph_->edges.begin();
  };
  const auto goes_on = [&] { return !choice_.needs_cut || (is_exact_ && part.is_submodular()); };
  const int begin = first_variable(index);
  const int end = first_variable(index + 1);
  for (int variable = begin; variable < end; ++variable) {
    const double if_zero = graph_->cost(variable, choice_.zero[variable]);
    node_of(variable) == none
        ? part.add_constant(if_zero)
        : part.add_unary(node_of(variable), if_zero, graph_->cost(variable, choice_.one[variable]));
  }
  const std::size_t end_edge = first_edge(end);
  if (part.end() - part.begin() > (end - begin) / 2) part.reserve(end_edge - first_edge(begin));
  for (std::size_t edge = first_edge(begin); edge < end_edge && goes_on(); ++edge) add_edge(part, edge);
  FactorPoser poser(*this, part);
  const std::size_t factors = graph_->factors.size();
  for (std::size_t factor = factors * index / parts; factor < factors * (index + 1) / parts && goes_on(); ++factor)
    poser.add(graph_->factors[factor]);
}

void Fuser::add_edge(EnergyPart& part, std::size_t index) const {
  const Edge& edge = graph_->edges[index];
  const auto& [zero, one, flows, needs_cut] = choice_;
  const auto cost = [&](std::span<const int> first, std::span<const int> second) {
    return graph_->cost(edge, edge.first, first[edge.first], second[edge.second]);
  };
  const int a = node_of(edge.first);
  const int b = node_of(edge.second);
  if (a != none && b != none) {
    part.add_pair(a, b, {cost(zero, zero), cost(zero, one), cost(one, zero), cost(one, one)},
                  flows.empty() ? nullptr : &flows[index]);
  } else if (a != none || b != none) {
    part.add_unary(std::max(a, b), cost(zero, zero), cost(one, one));
  } else {
    part.add_constant(cost(zero, zero));
  }
}

/// A label's cost is saved where no variable chooses it (Delong, Osokin, Isack and Boykov, 2012).
void Fuser::add_usage(const Usage& usage) {
  EnergyPart& part = energy_.part(0);
  std::vector<std::vector<EnergyPart::Literal>> avoided(usage.costs.size());
  std::vector<bool> is_taken(usage.costs.size());
  for (const int variable : usage.variables) {
    if (node_of(variable) == none) {
      is_taken[choice_.zero[variable]] = true;
      continue;
    }
    avoided[choice_.zero[variable]].push_back({node_of(variable), true});
    avoided[choice_.one[variable]].push_back({node_of(variable), false});
  }
  for (std::size_t label = 0; label < usage.costs.size(); ++label) {
    const double cost = graph_->softened(usage.costs[label]);
    part.add_constant(cost);
    if (is_taken[label]) continue;
    if (cost < 0) is_exact_ = false;
    part.add_reward(avoided[label], std::max(cost, 0.0));
  }
}

/// A seat's claimants form a chain, along which one literal at a time says that the seat is taken.
void Fuser::add_unique() {
  EnergyPart& part = energy_.part(0);
  using Literal = EnergyPart::Literal;
  const auto forbid_both = [&](Literal a, Literal b) {
    std::array<double, 4> costs{};
    costs[2 * a.value + b.value] = graph_->penalty;
    part.add_pair(a.variable, b.variable, costs);
  };
  std::vector<std::vector<Literal>> claimants(graph_->claim_count);
  std::vector<bool> is_taken(graph_->claim_count);
  for (int variable = 0; variable < graph_->variable_count(); ++variable) {
    const int seat = graph_->claim(variable, choice_.zero[variable]);
    if (node_of(variable) != none) {
      if (seat != none) claimants[seat].push_back({node_of(variable), false});
      if (const int other = graph_->claim(variable, choice_.one[variable]); other != none)
        claimants[other].push_back({node_of(variable), true});
    } else if (seat != none) {
      if (is_taken[seat]) part.add_constant(graph_->penalty);
      is_taken[seat] = true;
    }
  }
  for (int seat = 0; seat < graph_->claim_count; ++seat) {
    const std::vector<Literal>& own = claimants[seat];
    if (is_taken[seat]) {
      for (const auto& [node, value] : own)
        part.add_unary(node, value ? 0 : graph_->penalty, value ? graph_->penalty : 0);
      continue;
    }
    Literal earlier{};
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (k > 0) forbid_both(earlier, own[k]);
      if (k == 0 || k + 1 == own.size()) {
        earlier = own[k];
        continue;
      }
      const int either = part.add_variable();
      forbid_both(earlier, {either, false});
      forbid_both(own[k], {either, false});
      earlier = {either, true};
    }
  }
}

Bound Fuser::solve(std::vector<int>& labels, Effort effort) {
  const bool is_limited = effort == Effort::limited && !energy_.is_submodular();
  const Bound bound = energy_.minimize(is_limited ? 8 : INFINITY, [&] { return search_->monitor().out_of_time(); });
  undecided_ = parallel_sum(graph_->variable_count(), [&](int variable) {
    const int value = node_of(variable) == none ? 0 : energy_.value(node_of(variable));
    if (value == BinaryEnergy::undecided) return 1;
    labels[variable] = (value ? choice_.one : choice_.zero)[variable];
    return 0;
  });
  return is_exact_ ? bound : Bound();
}

}  // namespace mrfc
