// Disjoint sets, as a forest in which a set's leader is its own parent.
#pragma once

#include <span>

namespace mrfc {

/// Also shortens the path that it takes.
inline int find_leader(std::span<int> parents, int item) {
  while (parents[item] != item) item = parents[item] = parents[parents[item]];
  return item;
}

}  // namespace mrfc
