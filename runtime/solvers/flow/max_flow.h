// Maximum flow by two search trees (Boykov and Kolmogorov, 2004), for any layout of the graph.
//
// Nodes become active in the order of their numbers, and all work that one causes is finished before the next starts.
// On a grid that keeps the search within the cache.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <type_traits>
#include <vector>

namespace mrfc {

enum class Tree : std::uint8_t { free, source, sink };

/// What the algorithm keeps for a node. A layout's node derives from this.
template <class CapacityType, class ArcType>
struct FlowNode {
  using Capacity = CapacityType;
  using Arc = ArcType;
  static constexpr Arc to_terminal = std::numeric_limits<Arc>::max();
  static constexpr Arc orphaned = to_terminal - 1;

  Capacity terminal;  ///< what is left from the source if positive, and to the sink if negative
  Arc parent;
  Tree tree : 2;
  bool is_queued : 1;
  std::uint32_t checked_at;  ///< when `depth` was last known to be right
  std::int32_t depth;
};

/// A Graph has `Node`, `size()` and `node(v)`. Its arcs at v run from `first_arc(v)` to `end_arc(v)`, and each has a
/// `head(v, arc)`, a `residual(v, arc)` and, among the arcs of its head, a `reverse(arc)`.
template <class Graph>
class MaxFlow {
 public:
  using Node = typename Graph::Node;
  using Capacity = typename Node::Capacity;
  using Arc = typename Node::Arc;

  explicit MaxFlow(Graph& graph) : graph_(graph) {}

  /// Returns the flow, and leaves each node that can reach the sink in its tree. If `should_stop` ends the run early,
  /// the flow is still a lower bound on every cut.
  double run(const std::function<bool(std::int64_t steps)>& should_stop) {
    for (int v = 0; v < graph_.size(); ++v) settle_neighbors(v);
    for (int v = 0; v < graph_.size(); ++v) {
      Node& node = graph_.node(v);
      node.tree = node.terminal > 0 ? Tree::source : node.terminal < 0 ? Tree::sink : Tree::free;
      node.parent = Node::to_terminal;
    }
    constexpr int steps_between_polls = 1 << 12;
    std::int64_t steps = 0;
    while (scanned_ < graph_.size() || next_in_queue_ < queue_.size()) {
      if (++steps % steps_between_polls == 0 && should_stop(steps)) break;
      const int v = take_active();
      const Tree tree = graph_.node(v).tree;
      if (tree == Tree::source) grow<Tree::source>(v);
      if (tree == Tree::sink) grow<Tree::sink>(v);
    }
    return static_cast<double>(flow_);
  }

 private:
  /// What is left for flow that a tree carries between a node and the head of an arc, its would-be child.
  template <Tree Side>
  Capacity& toward_child(int v, Arc arc) {
    return Side == Tree::source ? graph_.residual(v, arc) : graph_.residual(graph_.head(v, arc), graph_.reverse(arc));
  }

  template <Tree Side>
  Capacity& from_parent(int v, Arc arc) {
    return toward_child < Side == Tree::source ? Tree::sink : Tree::source > (v, arc);
  }

  /// Most paths have one arc, and need no trees.
  void settle_neighbors(int v) {
    Node& node = graph_.node(v);
    for (Arc arc = graph_.first_arc(v); node.terminal > 0 && arc != graph_.end_arc(v); ++arc) {
      Node& other = graph_.node(graph_.head(v, arc));
      if (other.terminal >= 0) continue;
      const Capacity amount =
          std::min({node.terminal, static_cast<Capacity>(-other.terminal), graph_.residual(v, arc)});
      node.terminal -= amount;
      other.terminal += amount;
      toward_child<Tree::source>(v, arc) -= amount;
      from_parent<Tree::source>(v, arc) += amount;
      flow_ += amount;
    }
  }

  void activate(int v) {
    Node& node = graph_.node(v);
    if (node.is_queued || v >= scanned_) return;
    node.is_queued = true;
    queue_.push_back(v);
  }

  int take_active() {
    if (next_in_queue_ == queue_.size()) return scanned_++;
    const int v = queue_[next_in_queue_++];
    graph_.node(v).is_queued = false;
    if (2 * next_in_queue_ >= queue_.size()) {
      queue_.erase(queue_.begin(), queue_.begin() + static_cast<std::ptrdiff_t>(next_in_queue_));
      next_in_queue_ = 0;
    }
    return v;
  }

  template <Tree Side>
  void grow(int v) {
    const Node& node = graph_.node(v);
    for (Arc arc = graph_.first_arc(v); arc != graph_.end_arc(v); ++arc) {
      const int w = graph_.head(v, arc);
      Node& other = graph_.node(w);
      while (other.tree != Side && toward_child<Side>(v, arc) > 0) {
        if (other.tree == Tree::free) {
          other.tree = Side;
          other.parent = graph_.reverse(arc);
          other.checked_at = node.checked_at;
          other.depth = node.depth + 1;
          activate(w);
          break;
        }
        Side == Tree::source ? augment(v, arc) : augment(w, graph_.reverse(arc));
        if (node.tree != Side) return;
      }
    }
  }

  template <Tree Side>
  Capacity bottleneck(int v, Capacity least) {
    for (Arc arc; (arc = graph_.node(v).parent) != Node::to_terminal; v = graph_.head(v, arc)) {
      least = std::min(least, from_parent<Side>(v, arc));
    }
    const Capacity terminal = graph_.node(v).terminal;
    return std::min<Capacity>(least, Side == Tree::source ? terminal : -terminal);
  }

  template <Tree Side>
  void push(int v, Capacity amount) {
    for (Arc arc; (arc = graph_.node(v).parent) != Node::to_terminal; v = graph_.head(v, arc)) {
      toward_child<Side>(v, arc) += amount;
      if ((from_parent<Side>(v, arc) -= amount) == 0) make_orphan(v);
    }
    if ((graph_.node(v).terminal -= Side == Tree::source ? amount : -amount) == 0) make_orphan(v);
    // Those nearest the root go first, so that the ones below them find their old branch rooted again.
    std::ranges::reverse(orphans_);
  }

  /// `arc` leads from the source's tree to the sink's.
  void augment(int v, Arc arc) {
    const int w = graph_.head(v, arc);
    const Capacity amount = bottleneck<Tree::sink>(w, bottleneck<Tree::source>(v, graph_.residual(v, arc)));
    toward_child<Tree::source>(v, arc) -= amount;
    from_parent<Tree::source>(v, arc) += amount;
    flow_ += amount;
    ++now_;
    push<Tree::source>(v, amount);
    adopt_orphans<Tree::source>();
    push<Tree::sink>(w, amount);
    adopt_orphans<Tree::sink>();
  }

  void make_orphan(int v) {
    graph_.node(v).parent = Node::orphaned;
    orphans_.push_back(v);
  }

  static constexpr int rootless = std::numeric_limits<int>::max();

  /// How far a node is from its terminal. The way there is marked, so that it is walked once for each augmentation.
  int depth_of(int start) {
    int depth = 0;
    for (int v = start;; ++depth) {
      Node& node = graph_.node(v);
      if (node.parent == Node::orphaned) return rootless;
      if (node.parent == Node::to_terminal) break;
      if (node.checked_at == now_) {
        depth += node.depth;
        break;
      }
      v = graph_.head(v, node.parent);
    }
    for (int v = start, left = depth; left > 0 && graph_.node(v).checked_at != now_; --left) {
      Node& node = graph_.node(v);
      node.checked_at = now_;
      node.depth = left;
      v = graph_.head(v, node.parent);
    }
    return depth;
  }

  template <Tree Side>
  void adopt_orphans() {
    for (std::size_t next = 0; next < orphans_.size(); ++next) {
      if (!find_parent<Side>(orphans_[next])) release<Side>(orphans_[next]);
    }
    orphans_.clear();
  }

  template <Tree Side>
  bool find_parent(int v) {
    int least = rootless;
    Arc best = Node::orphaned;
    for (Arc arc = graph_.first_arc(v); least > 0 && arc != graph_.end_arc(v); ++arc) {
      const int w = graph_.head(v, arc);
      if (graph_.node(w).tree != Side || from_parent<Side>(v, arc) == 0) continue;
      if (const int depth = depth_of(w); depth < least) {
        least = depth;
        best = arc;
      }
    }
    if (least == rootless) return false;
    Node& node = graph_.node(v);
    node.parent = best;
    node.checked_at = now_;
    node.depth = least + 1;
    return true;
  }

  template <Tree Side>
  void release(int v) {
    graph_.node(v).tree = Tree::free;
    for (Arc arc = graph_.first_arc(v); arc != graph_.end_arc(v); ++arc) {
      const int w = graph_.head(v, arc);
      const Node& other = graph_.node(w);
      if (other.tree != Side) continue;
      if (from_parent<Side>(v, arc) > 0) activate(w);
      if (other.parent == graph_.reverse(arc)) make_orphan(w);
    }
  }

  Graph& graph_;
  std::conditional_t<std::is_integral_v<Capacity>, std::int64_t, long double> flow_ = 0;
  int scanned_ = 0;  ///< the nodes from here on are active without being queued
  std::vector<int> queue_;
  std::size_t next_in_queue_ = 0;
  std::vector<int> orphans_;
  std::uint32_t now_ = 0;
};

}  // namespace mrfc
