#include "runtime/solvers/local/descent.h"

#include <algorithm>

#include "runtime/solvers/local/site_moves.h"
#include "runtime/solvers/local/tree_moves.h"

namespace mrfc {

Descent::Descent(Search& search, std::vector<int> labels, double cost)
    : search_(&search), graph_(&search.graph()), fuser_(search), labels_(std::move(labels)), cost_(cost) {}

bool Descent::accept(const std::vector<int>& labels) {
  if (labels == labels_) return false;
  const double cost = search_->submit(labels);
  if (!improves(cost, cost_)) return false;
  labels_ = labels;
  cost_ = cost;
  failed_expansions_ = 0;
  return true;
}

bool Descent::choose(const std::vector<int>& zero, const std::vector<int>& one, std::span<float> flows) {
  std::vector<int> labels = labels_;
  fuser_.pose({zero, one, flows});
  fuser_.solve(labels, Fuser::Effort::limited);
  return accept(labels);
}

bool Descent::fuse(const std::vector<int>& proposal) { return choose(labels_, proposal); }

bool Descent::icm() {
  Conditionals state(*graph_, search_->adjacency(), labels_);
  return sweep_icm(state, *search_) && accept(state.labels());
}

bool Descent::trees() {
  constexpr int count = 4;
  const double before = cost_;
  std::vector<Random> randoms;
  while (randoms.size() < count) randoms.push_back(search_->random().split());
  std::vector<InducedForest> forests(count);
  const auto move = [&](int k) {
    if (search_->monitor().done()) return false;
    // A move on a forest may give one seat to two variables, which a fusion sorts out.
    const std::vector<int> moved = move_on_forest(*search_, std::exchange(forests[k], {}), labels_);
    if (!accept(moved) && !graph_->claims.empty()) fuse(moved);
    return !search_->monitor().done();
  };
  parallel_attempts(count, [&](int k) { forests[k] = grow_forest(*search_, randoms[k]); }, move);
  // On a large graph some forest nearly always gains a little.
  return before - cost_ > 1e-5 * std::abs(cost_);
}

bool Descent::expansion() {
  const int count = graph_->most_positions();
  const std::size_t edges = graph_->edges.size();
  constexpr std::size_t most_flows = 1 << 28;
  if (edges * count <= most_flows) flows_.resize(edges * count);
  bool improved = false;
  for (int label = 0; label < count && failed_expansions_ < count && !search_->monitor().done(); ++label) {
    std::vector<int> proposal = labels_;
    parallel_each(graph_->variable_count(), [&](int variable) {
      const int own = graph_->label_at(variable, label);
      if (own != none && graph_->unary_of(variable)[own] < INFINITY) proposal[variable] = own;
    });
    improved |=
        choose(labels_, proposal, flows_.empty() ? std::span<float>() : std::span(&flows_[edges * label], edges));
    ++failed_expansions_;
  }
  return improved;
}

bool Descent::swap() {
  const int count = graph_->most_positions();
  bool improved = false;
  for (int low = 0; low < count; ++low) {
    for (int high = low + 1; high < count && !search_->monitor().done(); ++high) {
      std::vector<int> zero = labels_;
      std::vector<int> one = labels_;
      for (int variable = 0; variable < graph_->variable_count(); ++variable) {
        const int position = graph_->position(variable, labels_[variable]);
        if (position != low && position != high) continue;
        if (graph_->label_at(variable, low) == none || graph_->label_at(variable, high) == none) continue;
        zero[variable] = graph_->label_at(variable, low);
        one[variable] = graph_->label_at(variable, high);
      }
      if (zero != one) improved |= choose(zero, one);
    }
  }
  return improved;
}

}  // namespace mrfc
