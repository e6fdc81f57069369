#include "runtime/solvers/graph/visit_order.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

namespace mrfc {
namespace {

/// Near variables come near each other, however they are numbered.
std::vector<int> breadth_first(const FactorGraph& graph, const Adjacency& adjacency, const Branches& branches) {
  std::vector<int> order;
  std::vector<bool> is_seen(graph.variable_count());
  std::vector<bool> is_opened(graph.factors.size());
  const auto reach = [&](int variable) {
    if (variable == none || is_seen[variable] || branches.contains(variable)) return;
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

/// By variable: which of `parts` equal stretches of `order` it is in, or `parts` if it shares a cost with an earlier
/// one.
std::vector<int> split(const FactorGraph& graph, const std::vector<int>& order, int parts) {
  std::vector<int> stretches(graph.variable_count(), parts);
  for (std::int64_t turn = 0; turn < std::ssize(order); ++turn)
    stretches[order[turn]] = static_cast<int>(turn * parts / std::ssize(order));
  std::vector<int> owners = stretches;
  const auto separate = [&](std::span<const int> variables) {
    int earliest = parts;
    for (const int variable : variables)
      earliest = variable == none ? earliest : std::min(earliest, stretches[variable]);
    for (const int variable : variables) {
      if (variable != none && stretches[variable] > earliest) owners[variable] = parts;
    }
  };
  for (const Edge& edge : graph.edges) separate(std::array{edge.first, edge.second});
  for (const Factor& factor : graph.factors) separate(graph.variables_of(factor));
  return owners;
}

}  // namespace

VisitOrder::VisitOrder(const FactorGraph& graph, const Adjacency& adjacency, const Branches& branches)
    : turns(graph.variable_count(), none), part_start{0} {
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (!branches.contains(variable)) variables.push_back(variable);
  }
  constexpr unsigned least_part = 4096;
  constexpr unsigned most_parts = 16;
  // Slots tie all variables together.
  const bool is_divisible = graph.claims.empty() && graph.pair_cliques.empty();
  const auto parts = static_cast<int>(std::min(std::bit_floor(size() / least_part), most_parts));
  if (parts > 1 && is_divisible) {
    const auto has_thin_seams = [&](const std::vector<int>& order, const std::vector<int>& owners, int one_in) {
      return std::ranges::count_if(order, [&](int variable) { return owners[variable] == parts; }) < size() / one_in;
    };
    std::vector<int> order = variables;
    std::vector<int> owners = split(graph, order, parts);
    if (!has_thin_seams(order, owners, 6)) {
      order = breadth_first(graph, adjacency, branches);
      owners = split(graph, order, parts);
    }
    if (has_thin_seams(order, owners, 3)) {
      const Incidence members(parts + 1, [&](auto visit) {
        for (const int variable : order) visit(owners[variable], variable);
      });
      for (int part = 0, turn = 0; part <= parts; ++part) {
        for (const int variable : members[part]) variables[turn++] = variable;
        if (part < parts) part_start.push_back(turn);
      }
    }
  }
  part_start.push_back(size());
  for (int turn = 0; turn < size(); ++turn) turns[variables[turn]] = turn;
}

}  // namespace mrfc
