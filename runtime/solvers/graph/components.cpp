#include "runtime/solvers/graph/components.h"

#include <algorithm>
#include <atomic>

namespace mrfc {
namespace {

/// Disjoint sets that threads may join at once. A parent is never above its child, so a set's leader is its lowest.
class SharedSets {
 public:
  explicit SharedSets(std::span<int> parents) : parents_(parents) {
    parallel_each(std::ssize(parents), [&](std::int64_t item) { parents[item] = static_cast<int>(item); });
  }

  int leader_of(int item) const {
    for (int above; (above = parent(item).load(relaxed)) != item;) {
      const int further = parent(above).load(relaxed);
      if (further != above) parent(item).store(further, relaxed);
      item = further;
    }
    return item;
  }

  void join(int a, int b) const {
    while ((a = leader_of(a)) != (b = leader_of(b))) {
      if (int higher = std::max(a, b); parent(higher).compare_exchange_weak(higher, std::min(a, b), relaxed)) return;
    }
  }

 private:
  static constexpr std::memory_order relaxed = std::memory_order_relaxed;
  std::atomic_ref<int> parent(int item) const { return std::atomic_ref(parents_[item]); }

  std::span<int> parents_;
};

}  // namespace

void GraphComponents::find() {
  if (!leaders_.empty()) return;
  Paged<int> parents;
  parents.resize_for_overwrite(graph_->variable_count());
  const SharedSets sets(parents);
  parallel_each(graph_->edges.size(),
                [&](std::size_t k) { sets.join(graph_->edges[k].first, graph_->edges[k].second); });
  parallel_each(graph_->factors.size(), [&](std::size_t k) {
    const std::span variables = graph_->variables_of(graph_->factors[k]);
    const int highest = std::ranges::max(variables);
    for (const int variable : variables) sets.join(variable == none ? highest : variable, highest);
  });
  leaders_.resize_for_overwrite(parents.size());
  count_ = parallel_sum(graph_->variable_count(), [&](int variable) {
    return (leaders_[variable] = sets.leader_of(variable)) == variable ? 1 : 0;
  });
}

bool GraphComponents::is_forest() {
  if (!graph_->is_pairwise() || std::ssize(graph_->edges) > graph_->variable_count()) return false;
  find();
  return std::ssize(graph_->edges) + count_ == graph_->variable_count();
}

int GraphComponents::largest() {
  const std::vector<Share> all = shares(thread_count());
  if (count_ <= 1) return graph_->variable_count();
  Paged<int> sizes(leaders_.size());
  return std::ranges::max(map_chunks(all.size(), 1, [&](std::size_t index, std::size_t) {
    const Share share = all[index];
    int most = 0;
    for (int variable = share.begin; variable < graph_->variable_count(); ++variable) {
      if (share.contains(variable)) most = std::max(most, ++sizes[leaders_[variable]]);
    }
    return most;
  }));
}

std::vector<GraphComponents::Share> GraphComponents::shares(int count) {
  find();
  constexpr int samples = 1024;
  const int variables = graph_->variable_count();
  std::vector<Share> found{{leaders_.data(), 0, variables}};
  if (variables < 2 * light_chunk) return found;
  std::vector<int> sample(samples);
  // By the golden ratio, which keeps step with no row of a grid.
  for (std::uint32_t k = 0; k < samples; ++k) sample[k] = leaders_[std::uint64_t{k * 0x9e3779b9U} * variables >> 32];
  std::ranges::sort(sample);
  for (int share = 1; share < count; ++share) {
    const int begin = sample[samples * share / count];
    if (begin == found.back().begin) continue;
    found.back().end = begin;
    found.push_back({leaders_.data(), begin, variables});
  }
  return found;
}

}  // namespace mrfc
