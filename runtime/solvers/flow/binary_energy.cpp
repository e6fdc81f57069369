#include "runtime/solvers/flow/binary_energy.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "runtime/solvers/flow/max_flow.h"
#include "runtime/support/memory.h"

namespace mrfc {

/// The general layout for MaxFlow. A node of the source's tree is 0. With two copies, node 2v + 1 stands for the
/// negation of node 2v, and every cost is there twice. The nodes of a part follow each other.
class BinaryEnergy::Network {
 public:
  using Node = FlowNode<int>;
  using Capacity = double;
  using Pair = EnergyPart::Pair;

  explicit Network(BinaryEnergy& energy) : energy_(&energy), copies_(energy.is_submodular() ? 1 : 2), first_nodes_{0} {
    std::vector<int> first_arcs{0};
    for (const EnergyPart& part : energy.parts_) {
      first_nodes_.push_back(first_nodes_.back() + copies_ * static_cast<int>(part.unary_.size()));
      first_arcs.push_back(2 * copies_ * static_cast<int>(part.pairs_.size()));
    }
    nodes_.resize_for_overwrite(first_nodes_.back());
    start_.resize_for_overwrite(nodes_.size() + 1);
    const auto count_arcs = [&](int from, int to, const Pair&) {
      ++start_[from];
      ++start_[to];
    };
    parallel_chunks(energy.part_count(), 1, [&](int part, int) {
      add_nodes(part);
      for_links(part, &EnergyPart::pairs_, count_arcs);
    });
    for_seams([&](int from, int to, const Pair& pair) {
      count_arcs(from, to, pair);
      for (const int end : {from, to}) ++first_arcs[std::ranges::upper_bound(first_nodes_, end) - first_nodes_.begin()];
    });
    std::partial_sum(first_arcs.begin(), first_arcs.end(), first_arcs.begin());
    arcs_.resize_for_overwrite(start_.back() = first_arcs.back());
    const auto add_arcs = [&](int from, int to, Pair& pair) {
      const int out = pair.arc = --start_[from];
      const int back = --start_[to];
      arcs_[out] = {to, back, pair.forward};
      arcs_[back] = {from, out, pair.backward};
    };
    parallel_chunks(energy.part_count(), 1, [&](int part, int) {
      const std::span own(start_.data() + first_node(part), start_.data() + first_node(part + 1));
      std::inclusive_scan(own.begin(), own.end(), own.begin(), std::plus(), first_arcs[part]);
      for_links(part, &EnergyPart::pairs_, add_arcs);
    });
    for_seams(add_arcs);
  }

  int size() const { return first_nodes_.back(); }
  Node& node(int v) { return nodes_[v].state; }
  double& terminal(int v) { return nodes_[v].terminal; }
  int first_arc(int v) const { return start_[v]; }
  int end_arc(int v) const { return start_[v + 1]; }
  int head(int /*v*/, int arc) const { return arcs_[arc].head; }
  int reverse(int arc) const { return arcs_[arc].reverse; }
  double& residual(int /*v*/, int arc) { return arcs_[arc].residual; }

  /// Each part is searched alone, and the trees then grow across the seams. Returns the flow of one copy.
  double maximize_flow(double most_steps, const std::function<bool()>& should_stop) {
    struct Tally {
      double flow = 0;
      double steps = 0;
    };
    const auto search = [&](int begin, int end, bool is_planted, double allowed) {
      MaxFlow trees(*this, begin, end);
      if (!is_planted) trees.plant();
      double taken = 0;
      trees.run([&](std::int64_t steps) { return (taken = static_cast<double>(steps)) > allowed || should_stop(); });
      return Tally{trees.flow(), taken};
    };
    Tally total;
    const int parts = energy_->part_count();
    for (const Tally& tally : map_chunks(parts, 1, [&](int part, int) {
           return search(first_node(part), first_node(part + 1), false, most_steps / parts);
         }))
      total = {total.flow + tally.flow, total.steps + tally.steps};
    for_seams([&](int from, int to, const Pair&) { node(from).is_active = node(to).is_active = true; });
    if (parts > 1) total.flow += search(0, size(), true, most_steps - total.steps).flow;
    return total.flow / copies_;
  }

  void read_results(int index) {
    const EnergyPart& part = energy_->parts_[index];
    for (int variable = part.begin(); variable < part.end(); ++variable) {
      const int v = node_of(index, variable);
      const bool is_one = node(v).tree == Tree::sink;
      const bool is_decided = copies_ == 1 || is_one != (node(v + 1).tree == Tree::sink);
      energy_->values_[variable] = is_decided ? static_cast<std::int8_t>(is_one) : undecided;
    }
    if (copies_ > 1) return;
    for (const Paged<Pair>* pairs : {&part.pairs_, &part.seams_}) {
      for (const Pair& pair : *pairs) {
        if (pair.flow) *pair.flow += static_cast<float>(pair.forward - arcs_[pair.arc].residual);
      }
    }
  }

 private:
  struct Arc {
    int head;
    int reverse;
    double residual;
  };

  struct Vertex {
    Node state;
    double terminal;
  };

  int first_node(int part) const { return first_nodes_[part]; }

  /// Of a variable as a part knows it.
  int node_of(int part, int variable) const {
    if (!energy_->parts_[part].owns(variable)) part = variable / energy_->part_size_;
    return first_node(part) + copies_ * energy_->parts_[part].place_of(variable);
  }

  void add_nodes(int part) {
    int v = first_node(part);
    for (const auto& [if_zero, if_one] : energy_->parts_[part].unary_) {
      nodes_[v++].terminal = if_one - if_zero;
      if (copies_ == 2) nodes_[v++].terminal = if_zero - if_one;
    }
    std::fill(start_.begin() + first_node(part), start_.begin() + v, 0);
  }

  template <class Visit>
  void for_links(int part, Paged<Pair> EnergyPart::* list, const Visit& visit) const {
    for (Pair& pair : energy_->parts_[part].*list) {
      const int a = node_of(part, pair.a);
      const int b = node_of(part, pair.b) + pair.negated;
      visit(a, b, pair);
      if (copies_ == 2) visit(b ^ 1, a + 1, pair);
    }
  }

  template <class Visit>
  void for_seams(const Visit& visit) const {
    for (int part = 0; part < energy_->part_count(); ++part) for_links(part, &EnergyPart::seams_, visit);
  }

  BinaryEnergy* energy_;
  int copies_;
  std::vector<int> first_nodes_;  ///< by part, then the end
  Paged<Vertex> nodes_;
  Paged<int> start_;
  Paged<Arc> arcs_;
};

void BinaryEnergy::reset(int variables, double pairs) {
  constexpr double least_pairs = 16384;
  constexpr double most_parts = 8;
  parts_.resize(std::bit_floor(static_cast<unsigned>(std::clamp(pairs / least_pairs, 1.0, most_parts))));
  part_size_ = variables / part_count() + 1;
  const auto start = [&](std::int64_t part) {
    return static_cast<int>(std::min<std::int64_t>(part * part_size_, variables));
  };
  parallel_tasks(part_count(), [&](std::int64_t part) { parts_[part].reset(start(part), start(part + 1), variables); });
  values_.resize_for_overwrite(variables);
}

bool BinaryEnergy::is_submodular() const { return std::ranges::all_of(parts_, &EnergyPart::is_submodular); }

Bound BinaryEnergy::minimize(double steps_per_node, const std::function<bool()>& should_stop) {
  double nodes = 0;
  double pairs = 0;
  for (EnergyPart& part : parts_) {
    nodes += static_cast<double>(part.unary_.size());
    pairs += static_cast<double>(part.pairs_.size() + part.seams_.size());
    for (const auto& [variable, if_zero, if_one] : part.spills_) part_of(variable).add_unary(variable, if_zero, if_one);
    part.spills_.clear();
  }
  if (std::max(8 * pairs, 2 * nodes) > std::numeric_limits<int>::max())
    throw TooLarge("the graph to cut has too many arcs");
  require_memory((pairs + nodes) * bytes_per_pair, "the graph to cut");
  Network network(*this);
  constexpr double steps_of_any_size = 100000;
  const double flow = network.maximize_flow(steps_of_any_size + steps_per_node * (nodes + 1), should_stop);
  const auto finish = [&](int index) {
    network.read_results(index);
    Constant least = parts_[index].constant_;
    for (const auto& [if_zero, if_one] : parts_[index].unary_) least += std::min(if_zero, if_one);
    return least;
  };
  Constant bound = parallel_sum(part_count(), finish, 1);
  bound += flow;
  bound.widen(flow);
  return bound.as_bound();
}

}  // namespace mrfc
