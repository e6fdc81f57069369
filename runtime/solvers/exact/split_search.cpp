#include "runtime/solvers/exact/split_search.h"

#include <algorithm>
#include <unordered_map>

namespace mrfc {
namespace {

struct Subgraph {
  std::vector<int> variables;
  FactorGraph graph;
};

/// With no constant.
Subgraph subgraph_of(const FactorGraph& whole, GraphComponents::Share share) {
  Subgraph part{.graph = {.problem = whole.problem, .most_labels = whole.most_labels, .penalty = whole.penalty}};
  FactorGraph& graph = part.graph;
  std::vector<int> numbers(whole.variable_count());
  graph.unary_start.push_back(0);
  for (int variable = share.begin; variable < whole.variable_count(); ++variable) {
    if (!share.contains(variable)) continue;
    numbers[variable] = static_cast<int>(part.variables.size());
    part.variables.push_back(variable);
    std::ranges::copy(whole.unary_of(variable), std::back_inserter(graph.unary));
    graph.unary_start.push_back(std::ssize(graph.unary));
  }
  graph.field_start = {0, static_cast<int>(part.variables.size())};
  graph.has_null.resize(part.variables.size());
  std::unordered_map<int, int> tables;
  for (const Edge& edge : whole.edges) {
    if (!share.contains(edge.first)) continue;
    const auto [table, is_new] = tables.try_emplace(edge.table, tables.size());
    if (is_new) graph.tables.push_back(whole.tables[edge.table]);
    graph.edges.push_back({numbers[edge.first], numbers[edge.second], table->second, none, edge.weight});
  }
  for (const Factor& factor : whole.factors) {
    const std::span variables = whole.variables_of(factor);
    if (!share.contains(std::ranges::max(variables))) continue;
    graph.factors.push_back({factor.term, factor.diagram, std::ssize(graph.members), std::ssize(graph.outcome_costs)});
    for (const int variable : variables) graph.members.push_back(variable == none ? none : numbers[variable]);
    std::ranges::copy(whole.outcomes_of(factor), std::back_inserter(graph.outcome_costs));
  }
  return part;
}

}  // namespace

SplitSearch::SplitSearch(Search& search) : search_(&search) {
  constexpr int most_groups = 8;
  const FactorGraph& graph = search.graph();
  const bool may_split = graph.is_tabulated() && graph.claims.empty() && graph.usages.empty() &&
                         search.components().largest() <= graph.variable_count() / 2;
  const auto shares = may_split ? search.components().shares(most_groups) : std::vector<GraphComponents::Share>();
  if (shares.size() < 2) {
    whole_.emplace(search);
    return;
  }
  search.monitor().log_memory(graph.bytes() + static_cast<std::int64_t>(sizeof(double) * network_entries(graph)));
  for (auto& [variables, part] :
       map_chunks(shares.size(), 1, [&](std::size_t k, std::size_t) { return subgraph_of(graph, shares[k]); }))
    groups_.push_back({std::move(variables), search.branch(std::move(part))});
}

void SplitSearch::run_round(double work) {
  std::vector<int> labels = search_->start();
  parallel_tasks(std::ssize(groups_), [&](std::int64_t index) {
    auto& [variables, search, exact] = groups_[index];
    std::vector<int> own;
    for (const int variable : variables) own.push_back(labels[variable]);
    search.submit(own);
    if (!exact && !search.monitor().out_of_time()) exact.emplace(search);
    if (exact) exact->run(work);
    for (std::size_t k = 0; k < variables.size(); ++k) labels[variables[k]] = search.start()[k];
  });
  Bound bound{0, 0};
  for (const Group& group : groups_) bound = bound + group.search.bound();
  bound.rounding += bound.value < INFINITY && !search_->has_whole_costs() ? summation_error * bound.value : 0;
  search_->submit(labels);
  search_->raise_bound(bound);
  search_->monitor().end_iteration();
}

void SplitSearch::run(double work) {
  if (whole_) return whole_->run(work);
  const double for_each = work / static_cast<double>(groups_.size());
  const auto is_open = [](const Group& group) { return !group.exact || !group.exact->is_over(); };
  // In rounds, so that a hard group does not hold up the others.
  while (allowed_ < for_each && !search_->monitor().done() && std::ranges::any_of(groups_, is_open)) {
    constexpr double first_round = 1e7;
    run_round(allowed_ = std::min(std::max(4 * allowed_, first_round), for_each));
  }
}

}  // namespace mrfc
