#include "runtime/solvers/local/site_moves.h"

#include <algorithm>
#include <atomic>

namespace mrfc {
namespace {

/// Calls `visit(part, variable, costs)` for each variable, until the time is up. Parts may run at once.
template <class Visit>
void sweep(const Conditionals& state, const Search& search, const Visit& visit) {
  constexpr int turns_between_polls = 128;
  const VisitOrder& order = search.order();
  const auto sweep_part = [&](int part, int /*end*/) {
    std::vector<double> scratch(search.graph().most_labels);
    for (int turn = 0; const int variable : order.part(part)) {
      if (++turn % turns_between_polls == 0 && search.monitor().out_of_time()) return;
      const std::span costs(scratch.data(), search.graph().label_count(variable));
      state.costs(variable, costs, [](int) { return false; });
      visit(part, variable, costs);
    }
  };
  const int at_once = state.is_local() ? order.part_count() - 1 : 0;
  parallel_chunks(at_once, 1, sweep_part);
  for (int part = at_once; part < order.part_count(); ++part) sweep_part(part, part + 1);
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
    : graph_(&graph), adjacency_(&adjacency), labels_(std::move(labels)), claimants_(graph.claim_count) {
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (const int seat = graph.claim(variable, labels_[variable]); seat != none) ++claimants_[seat];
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
  if (!uses_.empty() && usage_of_[variable] != none) {
    --uses_[usage_of_[variable]][labels_[variable]];
    ++uses_[usage_of_[variable]][label];
  }
  if (const int seat = graph_->claim(variable, labels_[variable]); seat != none) --claimants_[seat];
  if (const int seat = graph_->claim(variable, label); seat != none) ++claimants_[seat];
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
  uses_.clear();
}

void Conditionals::write_own_costs(int variable, std::span<double> out) const {
  const auto count = static_cast<int>(out.size());
  const int own = labels_[variable];
  for (int label = 0; label < count; ++label) out[label] = graph_->cost(variable, label);
  for (const int factor : adjacency_->factors[variable])
    graph_->add_costs(graph_->factors[factor], labels_, variable, first_labels(count), out.data());
  for (int label = 0; label < count && !claimants_.empty(); ++label) {
    const int seat = graph_->claim(variable, label);
    if (seat != none && claimants_[seat] > (label == own ? 1 : 0)) out[label] += graph_->penalty;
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

double typical_step(const Conditionals& state, const Search& search) {
  std::vector<double> steps(state.labels().size(), INFINITY);
  sweep(state, search, [&](int, int variable, std::span<const double> costs) {
    const double least = std::ranges::min(costs);
    for (const double cost : costs)
      steps[variable] = cost > least ? std::min(steps[variable], cost - least) : steps[variable];
  });
  std::erase_if(steps, [&](double step) { return !search.graph().is_feasible(step); });
  if (steps.empty()) return search.graph().penalty;
  std::ranges::nth_element(steps, steps.begin() + std::ssize(steps) / 2);
  return steps[steps.size() / 2];
}

bool sweep_icm(Conditionals& state, const Search& search) {
  std::atomic<bool> changed = false;
  sweep(state, search, [&](int, int variable, std::span<const double> costs) {
    const auto best = std::ranges::min_element(costs);
    if (!improves(*best, costs[state.labels()[variable]])) return;
    state.set(variable, static_cast<int>(best - costs.begin()));
    if (!changed) changed = true;
  });
  return changed;
}

void anneal(Conditionals& state, Search& search, double heat, int sweeps, const std::function<bool()>& after_sweep) {
  sweep_icm(state, search);
  const double hottest = heat * typical_step(state, search);
  const double cooling = 0.02 / heat;
  std::vector<Random> randoms;
  while (std::ssize(randoms) < search.order().part_count()) randoms.push_back(search.random().split());
  for (int done = 0; done < sweeps; ++done) {
    const double temperature = hottest * std::pow(cooling, (done + 1.0) / sweeps);
    sweep(state, search, [&](int part, int variable, std::span<double> costs) {
      state.set(variable, draw(costs, temperature, randoms[part]));
    });
    if (!after_sweep()) return;
  }
}

}  // namespace mrfc
