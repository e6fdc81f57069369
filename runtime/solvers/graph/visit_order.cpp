#include "runtime/solvers/graph/visit_order.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <numeric>

namespace mrfc {
namespace {

/// The variables that are not on branches, where `variable_at` lists all of them.
template <class VariableAt>
Paged<int> without_branches(const FactorGraph& graph, const Branches* branches, const VariableAt& variable_at) {
  const auto is_kept = [&](int k) { return !branches || !branches->contains(variable_at(k)); };
  const Paged<int> turns = starts_of<int>(graph.variable_count(), is_kept);
  Paged<int> order;
  order.resize_for_overwrite(turns.back());
  parallel_each(graph.variable_count(), [&](int k) {
    if (turns[k + 1] > turns[k]) order[turns[k]] = variable_at(k);
  });
  return order;
}

/// Site by site where all fields have as many, since those of one site are usually near.
Paged<int> by_site(const FactorGraph& graph, const Branches* branches) {
  std::vector<int> starts = graph.field_start;
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  const int fields = static_cast<int>(starts.size()) - 1;
  bool are_alike = true;
  for (int field = 0; field <= fields; ++field) are_alike &= starts[field] == std::int64_t{starts[1]} * field;
  return without_branches(graph, branches, [&](int k) { return are_alike ? starts[k % fields] + k / fields : k; });
}

/// Near variables come near each other, however they are numbered.
Paged<int> breadth_first(const FactorGraph& graph, const Adjacency& adjacency, const Branches* branches) {
  Paged<int> order;
  std::vector<bool> is_seen(graph.variable_count());
  std::vector<bool> is_opened(graph.factors.size());
  const auto reach = [&](int variable) {
    if (variable == none || is_seen[variable] || (branches && branches->contains(variable))) return;
    is_seen[variable] = true;
    order.push_back(variable);
  };
  std::size_t next = 0;
  for (int root = 0; root < graph.variable_count(); ++root) {
    for (reach(root); next < order.size(); ++next) {
      const int variable = order[next];
      for (const int edge : adjacency.edges[variable]) reach(graph.edges[edge].other(variable));
      for (const int factor : adjacency.factors[variable]) {
        if (!is_opened[factor]) std::ranges::for_each(graph.variables_of(graph.factors[factor]), reach);
        is_opened[factor] = true;
      }
    }
  }
  return order;
}

/// Cuts an order into equal stretches. A variable that shares a cost with an earlier stretch goes to the seams.
class Stretches {
 public:
  Stretches(const FactorGraph& graph, Paged<int> order, int count)
      : order_(std::move(order)), count_(count), is_seam_(graph.variable_count()) {
    Paged<std::uint8_t> stretches(graph.variable_count(), count);
    parallel_tasks(count, [&](std::int64_t stretch) {
      for (const int variable : (*this)[stretch]) stretches[variable] = stretch;
    });
    const auto separate = [&](std::span<const int> variables) {
      int earliest = count;
      for (const int variable : variables)
        earliest = variable == none ? earliest : std::min<int>(earliest, stretches[variable]);
      for (const int variable : variables) {
        if (variable != none && stretches[variable] > earliest)
          std::atomic_ref(is_seam_[variable]).store(1, std::memory_order_relaxed);
      }
    };
    parallel_each(graph.edges.size(),
                  [&](std::size_t k) { separate({{graph.edges[k].first, graph.edges[k].second}}); });
    parallel_each(graph.factors.size(), [&](std::size_t k) { separate(graph.variables_of(graph.factors[k])); });
    seams_ = map_chunks(count, 1, [&](int stretch, int) {
      return static_cast<int>(
          std::ranges::count_if((*this)[stretch], [&](int variable) { return is_seam_[variable]; }));
    });
  }

  double seam_share() const {
    return std::reduce(seams_.begin(), seams_.end(), 0.0) / static_cast<double>(order_.size());
  }

  void write(VisitOrder& out) const {
    std::vector<int> seam_start(count_);
    for (int stretch = 0; stretch < count_; ++stretch)
      out.part_start.push_back(out.part_start.back() + static_cast<int>((*this)[stretch].size()) - seams_[stretch]);
    std::exclusive_scan(seams_.begin(), seams_.end(), seam_start.begin(), out.part_start.back());
    parallel_tasks(count_, [&](std::int64_t stretch) {
      std::ranges::partition_copy((*this)[stretch], out.variables.begin() + seam_start[stretch],
                                  out.variables.begin() + out.part_start[stretch],
                                  [&](int variable) { return is_seam_[variable] != 0; });
    });
  }

 private:
  std::span<const int> operator[](std::int64_t stretch) const {
    return {order_.begin() + std::ssize(order_) * stretch / count_,
            order_.begin() + std::ssize(order_) * (stretch + 1) / count_};
  }

  Paged<int> order_;
  int count_;
  Paged<std::uint8_t> is_seam_;  ///< by variable
  std::vector<int> seams_;       ///< how many each stretch loses
};

}  // namespace

VisitOrder::VisitOrder(const FactorGraph& graph, const Adjacency& adjacency, const Branches* branches)
    : variables(without_branches(graph, branches, std::identity())),
      turns(graph.variable_count(), none),
      part_start{0} {
  constexpr unsigned least_part = 4096;
  constexpr unsigned most_parts = 16;
  // Seats tie all variables together.
  const bool is_divisible = graph.claims.empty() && graph.pair_cliques.empty();
  const auto parts = static_cast<int>(std::min(std::bit_floor(size() / least_part), most_parts));
  if (parts > 1 && is_divisible) {
    Stretches stretches(graph, by_site(graph, branches), parts);
    is_scattered = stretches.seam_share() > 1.0 / 6;
    if (is_scattered) stretches = {graph, breadth_first(graph, adjacency, branches), parts};
    if (stretches.seam_share() < 1.0 / 3) stretches.write(*this);
  }
  part_start.push_back(size());
  parallel_each(size(), [&](int turn) { turns[variables[turn]] = turn; });
}

}  // namespace mrfc
