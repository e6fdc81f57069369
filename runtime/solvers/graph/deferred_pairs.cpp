#include "runtime/solvers/graph/deferred_pairs.h"

#include <utility>

namespace mrfc {

void DeferredPairs::add(int term, std::span<const int> clique, int first, int second) {
  const int size = pair_clique::data + static_cast<int>(clique.size());
  pairs_.push_back({std::min(first, second), std::max(first, second), static_cast<int>(records_.size())});
  records_.insert(records_.end(), {term, first > second, size});
  records_.insert(records_.end(), clique.begin(), clique.end());
}

void DeferredPairs::append(const DeferredPairs& other, const TermDescription& term) {
  require_countable(std::ssize(records_) + std::ssize(other.records_), term.location, term.name,
                    "numbers to keep for its pairs");
  for (const auto& [low, high, record] : other.pairs_)
    pairs_.push_back({low, high, record + static_cast<int>(records_.size())});
  records_.insert(records_.end(), other.records_.begin(), other.records_.end());
}

void DeferredPairs::clear() {
  pairs_.clear();
  records_.clear();
}

void DeferredPairs::make_edges(FactorGraph& graph) && {
  const std::vector<int> records = std::move(records_);
  Lists<Pair> by_low(graph.variable_count(), pairs_.size(),
                     [&](int k, auto visit) { visit(pairs_[k].low, pairs_[k]); });
  pairs_ = std::vector<Pair>();
  const std::int64_t tabulated = std::ssize(graph.edges);
  std::vector<int>& cliques = graph.pair_cliques;
  cliques.reserve(records.size());
  for (int low = 0; low < graph.variable_count(); ++low) {
    const std::span group = by_low.edit(low);
    std::ranges::stable_sort(group, {}, &Pair::high);
    for (std::size_t k = 0; k < group.size(); ++k) {
      const int high = group[k].high;
      const int* record = &records[group[k].record];
      const auto start = static_cast<int>(cliques.size());
      if (k == 0 || group[k - 1].high != high) graph.edges.push_back({low, high, none, start, 1});
      cliques.insert(cliques.end(), record, record + record[pair_clique::size]);
      if (k + 1 == group.size() || group[k + 1].high != high) cliques[start + pair_clique::size] = 0;
    }
  }
  std::ranges::inplace_merge(graph.edges, graph.edges.begin() + tabulated, {}, &Edge::low);
}

}  // namespace mrfc
