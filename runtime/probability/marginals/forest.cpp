#include "runtime/probability/marginals/forest.h"

#include <algorithm>
#include <numeric>

#include "runtime/support/leaders.h"

namespace mrfc {

Forest::Forest(const Ports& ports, std::span<const int> functions) {
  const int count = ports.graph().variable_count();
  std::vector<int> leaders(count);
  std::iota(leaders.begin(), leaders.end(), 0);
  std::vector<bool> is_waiting(ports.function_count());
  std::vector<int> joined;
  for (const int function : functions) {
    joined.clear();
    for (int port = ports.first_port(function); port < ports.first_port(function + 1); ++port) {
      joined.push_back(find_leader(leaders, ports.variable_of(port)));
    }
    std::ranges::sort(joined);
    if (std::ranges::adjacent_find(joined) != joined.end()) continue;
    for (const int leader : joined) leaders[leader] = joined[0];
    is_waiting[function] = true;
  }
  for (int root = 0; root < count; ++root) {
    if (leaders[root] != root) continue;
    roots.push_back(root);
    for (joined = {root}; !joined.empty();) {
      const int variable = joined.back();
      joined.pop_back();
      for (const int stem : ports.ports_of(variable)) {
        const int function = ports.function_of(stem);
        if (!is_waiting[function]) continue;
        is_waiting[function] = false;
        stems.push_back(stem);
        for (int port = ports.first_port(function); port < ports.first_port(function + 1); ++port) {
          if (port != stem) joined.push_back(ports.variable_of(port));
        }
      }
    }
  }
}

std::optional<Forest> as_forest(const Ports& ports) {
  if (ports.port_count() - ports.function_count() > ports.graph().variable_count()) return std::nullopt;
  std::vector<int> all(ports.function_count());
  std::iota(all.begin(), all.end(), 0);
  Forest forest(ports, all);
  return forest.stems.size() == all.size() ? std::optional(std::move(forest)) : std::nullopt;
}

}  // namespace mrfc
