#include "runtime/solvers/local/site_moves.h"

#include <algorithm>

namespace mrfc {
namespace {

/// Calls `visit` for each variable, until the time is up.
template <class Visit>
void for_each_variable(const Conditionals& state, const Monitor& monitor, Visit visit) {
  constexpr int turns_between_polls = 128;
  for (int variable = 0; variable < std::ssize(state.labels()); ++variable) {
    if ((variable + 1) % turns_between_polls == 0 && monitor.out_of_time()) return;
    visit(variable);
  }
}

int draw(std::span<double> costs, double temperature, Random& random) {
  constexpr double never = 20;  // e^-20
  const double least = std::ranges::min(costs);
  double total = 0;
  for (double& cost : costs) {
    const double excess = (cost - least) / temperature;
    cost = total += excess < never ? std::exp(-excess) : 0;
  }
  return static_cast<int>(std::upper_bound(costs.begin(), costs.end() - 1, random.share() * total) - costs.begin());
}

}  // namespace

Conditionals::Conditionals(const FactorGraph& graph, const Adjacency& adjacency, std::vector<int> labels)
    : graph_(&graph),
      adjacency_(&adjacency),
      labels_(std::move(labels)),
      claimants_(graph.claim_count),
      scratch_(graph_->most_labels) {
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (const int slot = graph.claim(variable, labels_[variable]); slot != none) ++claimants_[slot];
  }
  if (!graph_->usages.empty()) usage_of_.assign(labels_.size(), none);
  for (const Usage& usage : graph_->usages) {
    std::vector<int>& uses = uses_.emplace_back(usage.costs.size());
    for (const int variable : usage.variables) {
      usage_of_[variable] = static_cast<int>(uses_.size()) - 1;
      ++uses[labels_[variable]];
    }
  }
}

void Conditionals::set(int variable, int label) {
  if (!usage_of_.empty() && usage_of_[variable] != none) {
    --uses_[usage_of_[variable]][labels_[variable]];
    ++uses_[usage_of_[variable]][label];
  }
  if (const int slot = graph_->claim(variable, labels_[variable]); slot != none) --claimants_[slot];
  if (const int slot = graph_->claim(variable, label); slot != none) ++claimants_[slot];
  labels_[variable] = label;
}

void Conditionals::shake_usage(Random& random) {
  for (const std::vector<int>& uses : uses_) {
    std::vector<double>& costs = fixed_usage_costs_.emplace_back();
    for (const int count : uses) costs.push_back(count > 0 ? 0 : graph_->penalty);
    for (int flips = 1 + random.below(2); flips > 0; --flips) {
      double& cost = costs[random.below(costs.size())];
      cost = graph_->penalty - cost;
    }
  }
}

void Conditionals::write_own_costs(int variable, std::span<double> out) {
  const auto count = static_cast<int>(out.size());
  const int own = labels_[variable];
  for (int label = 0; label < count; ++label) out[label] = graph_->cost(variable, label);
  for (const int factor : adjacency_->factors[variable])
    graph_->add_costs(graph_->factors[factor], labels_, variable, first_labels(count), out.data());
  for (int label = 0; label < count && !claimants_.empty(); ++label) {
    const int slot = graph_->claim(variable, label);
    if (slot != none && claimants_[slot] > (label == own ? 1 : 0)) out[label] += graph_->penalty;
  }
  if (usage_of_.empty() || usage_of_[variable] == none) return;
  const int usage = usage_of_[variable];
  for (int label = 0; label < count; ++label) {
    if (!fixed_usage_costs_.empty()) {
      out[label] += fixed_usage_costs_[usage][label];
    } else if (uses_[usage][label] == (label == own ? 1 : 0)) {
      out[label] += graph_->softened(graph_->usages[usage].costs[label]);
    }
  }
}

std::span<double> Conditionals::costs(int variable) {
  const std::span out(scratch_.data(), graph_->label_count(variable));
  costs(variable, out, [](int) { return false; });
  return out;
}

double typical_step(Conditionals& state, const Search& search) {
  std::vector<double> steps;
  for_each_variable(state, search.monitor(), [&](int variable) {
    const std::span costs = state.costs(variable);
    const double least = std::ranges::min(costs);
    double step = INFINITY;
    for (const double cost : costs) step = cost > least ? std::min(step, cost - least) : step;
    if (search.graph().is_feasible(step)) steps.push_back(step);
  });
  if (steps.empty()) return search.graph().penalty;
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  return steps[steps.size() / 2];
}

bool sweep_icm(Conditionals& state, const Monitor& monitor) {
  bool changed = false;
  for_each_variable(state, monitor, [&](int variable) {
    const std::span costs = state.costs(variable);
    const auto best = std::ranges::min_element(costs);
    if (!improves(*best, costs[state.labels()[variable]])) return;
    state.set(variable, static_cast<int>(best - costs.begin()));
    changed = true;
  });
  return changed;
}

void anneal(Conditionals& state, Search& search, double heat, int sweeps, const std::function<bool()>& after_sweep) {
  sweep_icm(state, search.monitor());
  const double hottest = heat * typical_step(state, search);
  const double cooling = 0.02 / heat;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const double temperature = hottest * std::pow(cooling, (sweep + 1.0) / sweeps);
    for_each_variable(state, search.monitor(), [&](int variable) {
      state.set(variable, draw(state.costs(variable), temperature, search.random()));
    });
    if (!after_sweep()) return;
  }
}

}  // namespace mrfc
