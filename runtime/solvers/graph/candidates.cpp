#include "runtime/solvers/graph/candidates.h"

#include <algorithm>
#include <cmath>

#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

using Candidates = std::vector<std::vector<int>>;

/// Weighs every label of a field's sites, one site at a time.
class LabelSieve {
 public:
  LabelSieve(const Problem& problem, int field)
      : problem_(&problem), field_(&problem.model().fields[field]), labels_(field_->label_count) {
    for (int label = 0; label < std::ssize(labels_); ++label) labels_[label].index = label;
    for (int index = 0; index < std::ssize(problem.model().terms); ++index) {
      const TermDescription& term = problem.model().terms[index];
      if (term.domain.kind == Domain::Kind::sites && term.members.size() == 1 && term.members[0].field == field &&
          term.members[0].is_own())
        terms_.push_back(index);
    }
  }

  void sift(const CliqueBlock& sites, Candidates& allowed, const std::function<void()>& poll) const {
    std::vector<std::vector<int>> members(terms_.size(), std::vector<int>(sites.count));
    kernel::Fault fault;
    for (std::size_t t = 0; t < terms_.size(); ++t)
      function_of(t).members(problem_->data(), sites.batch(), members[t].data(), fault);
    const bool are_members_known = !fault.raised;
    std::vector<double> costs(labels_.size());
    std::vector<double> sums;
    for (int k = 0; k < sites.count; ++k) {
      poll();
      const auto slot = static_cast<int>(sites.numbers[k]);
      const auto count = static_cast<int>(field_->labels_at(slot));
      sums.assign(count, 0);
      fault = {};
      for (std::size_t t = 0; t < terms_.size() && are_members_known; ++t) {
        if (members[t][k] != slot) continue;
        function_of(t).evaluate(problem_->data(), {sites[k], 0, labels_.data(), 1, count}, costs.data(), fault);
        for (int label = 0; label < count; ++label) sums[label] += costs[label];
      }
      // A label that is at fault stays, so that tabulating it names the place.
      for (int label = 0; label < count; ++label) {
        if (sums[label] != INFINITY || fault.raised || (label == 0 && field_->nullable)) allowed[slot].push_back(label);
      }
    }
  }

 private:
  const kernel::Function& function_of(std::size_t t) const {
    return problem_->function(problem_->model().terms[terms_[t]].function);
  }

  const Problem* problem_;
  const FieldDescription* field_;
  std::vector<kernel::Label> labels_;
  std::vector<int> terms_;  ///< that read only a site's own label
};

std::vector<bool> find_pinned(const FactorGraph& graph) {
  std::vector<bool> is_pinned(graph.variable_count());
  for (const Edge& edge : graph.edges) {
    if (edge.table != none) is_pinned[edge.first] = is_pinned[edge.second] = true;
  }
  for (const int variable : graph.members) {
    if (variable != none) is_pinned[variable] = true;
  }
  for (const Usage& usage : graph.usages) {
    for (const int variable : usage.variables) is_pinned[variable] = true;
  }
  return is_pinned;
}

/// Keeps the candidates that may beat NULL, and returns the evaluations that it took. Switching from any other one to
/// NULL frees a seat, and lowers the cost under every choice of the neighbors' candidates.
double keep_contenders(const FactorGraph& graph, std::span<const int> edges, int variable, Candidates& candidates) {
  const std::span unary = graph.unary_of(variable);
  std::vector<int> doubted;
  std::vector<double> excess(unary.size());
  double magnitude = 0;
  for (const int label : candidates[variable]) {
    excess[label] = unary[label] - unary[0];
    if (excess[label] > 0) doubted.push_back(label);
  }
  double work = 0;
  std::vector<double> if_null;
  std::vector<double> costs;
  for (auto index = edges.begin(); index != edges.end() && !doubted.empty(); ++index) {
    const Edge& edge = graph.edges[*index];
    const int other = edge.other(variable);
    const std::vector<int>& theirs = candidates[other];
    if_null.assign(theirs.size(), 0);
    graph.add_costs(edge, other, 0, theirs, if_null.data());
    const auto [least, greatest] = std::ranges::minmax(if_null);
    if (greatest == INFINITY) return work;
    magnitude += std::abs(least) + std::abs(greatest);
    work += static_cast<double>(doubted.size() * theirs.size());
    std::erase_if(doubted, [&](int label) {
      costs.assign(theirs.size(), 0);
      graph.add_costs(edge, other, label, theirs, costs.data());
      for (std::size_t k = 0; k < costs.size(); ++k) costs[k] -= if_null[k];
      return (excess[label] += std::ranges::min(costs)) <= 0;
    });
  }
  std::erase_if(candidates[variable], [&](int label) {
    const double rounding = summation_error * (magnitude + std::abs(unary[label]) + std::abs(unary[0]));
    return excess[label] > rounding && std::ranges::binary_search(doubted, label);
  });
  return work;
}

void keep_only(FactorGraph& graph, const Candidates& candidates) {
  Paged<std::int64_t> starts(1);
  Paged<double> unary;
  std::vector<int> claims;
  std::vector<int> positions;
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    for (const int label : candidates[variable]) {
      unary.push_back(graph.unary_of(variable)[label]);
      positions.push_back(graph.position(variable, label));
      if (!graph.claims.empty()) claims.push_back(graph.claim(variable, label));
    }
    starts.push_back(std::ssize(unary));
  }
  if (unary.size() < graph.unary.size()) graph.positions = std::move(positions);
  graph.unary_start = std::move(starts);
  graph.unary = std::move(unary);
  graph.claims = std::move(claims);
}

}  // namespace

std::vector<std::vector<int>> allowed_labels(const Problem& problem, int field, const std::function<void()>& poll) {
  const LabelSieve sieve(problem, field);
  const CliqueSet sites(problem.sites_of(field));
  Candidates allowed(sites.size());
  const double most_in_block =
      static_cast<double>(std::min<std::int64_t>(CliqueSet::block_size, sites.size()) * sizeof(int)) *
      static_cast<double>(problem.model().fields[field].label_count);
  parallel_chunks(sites.block_count(), 1, [&](std::int64_t begin, std::int64_t end) {
    sites.for_blocks(begin, end, [&](const CliqueBlock& block) {
      require_memory(most_in_block, "the lists of labels");
      sieve.sift(block, allowed, poll);
    });
  });
  for (std::vector<int>& labels : allowed) {
    if (labels.empty()) labels = {0};
  }
  return allowed;
}

void drop_hopeless_labels(FactorGraph& graph, const std::function<void()>& poll) {
  const std::vector<bool> is_pinned = find_pinned(graph);
  Candidates candidates(graph.variable_count());
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    const std::span unary = graph.unary_of(variable);
    for (int label = 0; label < std::ssize(unary); ++label) {
      const bool is_null = label == 0 && graph.has_null[variable];
      if (is_pinned[variable] || is_null || unary[label] < INFINITY) candidates[variable].push_back(label);
    }
    if (candidates[variable].empty()) candidates[variable] = {0};
  }
  const Adjacency adjacency(graph);
  // The search for proofs goes on for as long as it pays.
  constexpr double work_for_a_label = 3000;
  double credit = 2e6;
  for (int variable = 0; variable < graph.variable_count() && credit > 0; ++variable) {
    if (is_pinned[variable] || !graph.has_null[variable] || graph.unary_of(variable)[0] == INFINITY) continue;
    poll();
    const std::size_t before = candidates[variable].size();
    credit -= keep_contenders(graph, adjacency.edges[variable], variable, candidates);
    credit += work_for_a_label * static_cast<double>(before - candidates[variable].size());
  }
  keep_only(graph, candidates);
}

}  // namespace mrfc
