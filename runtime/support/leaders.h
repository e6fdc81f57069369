// Disjoint sets, as a forest in which a set's leader is its own parent.
#pragma once

#include <span>

namespace mrfc {

/// `parent_of(item)` gives a reference. It also shortens the path that it takes.
template <class ParentOf>
int find_leader(int item, const ParentOf& parent_of) {
  while (parent_of(item) != item) item = parent_of(item) = parent_of(parent_of(item));
  return item;
}

inline int find_leader(std::span<int> parents, int item) {
  return find_leader(item, [&](int own) -> int& { return parents[own]; });
}

}  // namespace mrfc
