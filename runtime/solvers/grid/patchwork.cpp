#include "runtime/solvers/grid/patchwork.h"

#include <algorithm>

#include "runtime/kernel/scalar.h"
#include "runtime/support/leaders.h"
#include "runtime/support/parallel.h"

namespace mrfc {

int Patchwork::root(int node) {
  return find_leader(node, [&](int own) -> int& { return nodes_[own].parent; });
}

void Patchwork::join(int a, int b) {
  const auto [kept, joined] = std::minmax({root(a), root(b)});
  if (kept == joined) return;
  nodes_[joined].parent = kept;
  nodes_[kept].rise += nodes_[joined].rise;
}

void Patchwork::link(int node, int slot, int begin, int end, Links& later) {
  const GridEnergy& energy = costs_->energy();
  const auto [planes, height, width] = energy.extent;
  const GridStep at{planes > 1 ? slot / width / height : 0, slot / width % height, slot % width};
  const auto is_on_grid = [&](const GridStep& step, int sign) {
    bool inside = true;
    for (int axis = 0; axis < 3; ++axis) inside &= kernel::in_range(at[axis] + sign * step[axis], energy.extent[axis]);
    return inside;
  };
  const int from = nodes_[node].from;
  const int to = nodes_[node].to;
  std::int64_t rise = 0;
  for (int d = 0; d < std::ssize(energy.directions); ++d) {
    const GridEdges& edges = energy.directions[d];
    if (is_on_grid(edges.step, 1)) {
      const int other = labels_[slot + edges.slot_offset];
      if (const double weight = edges.weight(slot); weight == 0 || other >= 0) {
        rise += weight == 0 ? 0 : costs_->cost(d, weight, to, other) - costs_->cost(d, weight, from, other);
      } else {
        rise += costs_->cost(d, weight, to, nodes_[~other].to) - costs_->cost(d, weight, from, nodes_[~other].from);
        ~other >= begin && ~other < end ? join(node, ~other) : void(later.emplace_back(node, ~other));
      }
    }
    // An earlier neighbor that changes counts the edge itself.
    if (const int earlier = slot - edges.slot_offset; is_on_grid(edges.step, -1) && labels_[earlier] >= 0) {
      const double weight = edges.weight(earlier);
      rise += costs_->cost(d, weight, labels_[earlier], to) - costs_->cost(d, weight, labels_[earlier], from);
    }
  }
  nodes_[root(node)].rise += rise;
}

void Patchwork::take_gains(std::span<const std::span<const kernel::Change>> lists) {
  std::vector<int> starts{0};
  for (const auto& list : lists) starts.push_back(starts.back() + static_cast<int>(list.size()));
  if (starts.back() == 0) return;
  nodes_.clear();
  nodes_.resize_for_overwrite(starts.back());
  const auto for_changes = [&](auto visit) {
    parallel_in_order(static_cast<int>(lists.size()), true, [&](int list) {
      int node = starts[list];
      for (const kernel::Change& change : lists[list]) visit(list, node++, change);
    });
  };
  for_changes([&](int, int node, const kernel::Change& change) {
    nodes_[node] = {change.rise, node, change.from, change.to};
    labels_[change.slot] = ~node;
  });
  std::vector<Links> later(lists.size());
  for_changes([&](int list, int node, const kernel::Change& change) {
    link(node, change.slot, starts[list], starts[list + 1], later[list]);
  });
  for (const Links& links : later) {
    for (const auto& [a, b] : links) join(a, b);
  }
  // A parent comes before its children, so one pass hands each node its patch's rise.
  for (int node = 0; node < starts.back(); ++node) {
    const std::int64_t rise = nodes_[node].rise = nodes_[nodes_[node].parent].rise;
    energy_ += nodes_[node].parent == node ? std::min<std::int64_t>(rise, 0) : 0;
  }
  with_number(costs_->shape().number_bytes, [&]<class Number>(Number) {
    for_changes([&](int, int node, const kernel::Change& change) {
      labels_[change.slot] = *static_cast<Number*>(change.stored) = nodes_[node].rise <= 0 ? change.to : change.from;
    });
  });
}

}  // namespace mrfc
