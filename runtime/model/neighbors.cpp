#include "runtime/model/neighbors.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <iterator>
#include <numeric>

#include "runtime/model/point_index.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"
#include "runtime/support/populate.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Kind = NeighborhoodDescription::Kind;
using Pairs = std::vector<std::pair<int, int>>;

constexpr std::int64_t sites_per_task = 1024;

/// Calls `work(task, begin, end)` on ranges that cover 0..count, in parallel.
template <class Work>
void over_tasks(int count, const Work& work) {
  parallel_ranges(count / sites_per_task + 1, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t task = first; task < last; ++task) {
      const std::int64_t end = std::min<std::int64_t>((task + 1) * sites_per_task, count);
      work(task, static_cast<int>(task * sites_per_task), static_cast<int>(end));
    }
  });
}

/// Sorts by counting the first members, and then each one's few partners.
void sort_and_merge(Pairs& pairs, int count) {
  if (!std::ranges::is_sorted(pairs)) {
    std::vector<std::int64_t> starts(count + std::size_t{1});
    for (const auto& [first, second] : pairs) ++starts[first];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Pairs sorted;
    resize_populated(sorted, pairs.size());
    for (const auto& pair : pairs) sorted[--starts[pair.first]] = pair;
    pairs = std::move(sorted);
    over_tasks(count, [&](std::int64_t, int begin, int end) {
      for (int first = begin; first < end; ++first)
        std::sort(pairs.begin() + starts[first], pairs.begin() + starts[first + 1]);
    });
  }
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
}

void require_room(std::int64_t pairs, const NeighborhoodDescription& neighborhood) {
  require_countable(pairs, neighborhood.location, neighborhood.name, "pairs");
  require_memory(16.0 * static_cast<double>(pairs), fmt::format("the pairs of '{}'", neighborhood.name));
}

Pairs all_pairs(const NeighborhoodDescription& neighborhood, int count) {
  require_room(std::int64_t{count} * (count - 1) / 2, neighborhood);
  Pairs pairs;
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < count; ++j) pairs.emplace_back(i, j);
  }
  return pairs;
}

Pairs touching_pairs(const NeighborhoodDescription& neighborhood, const SiteSet& sites, const std::vector<int>& slots) {
  Pairs ends;  // (member, site)
  for (int site = 0; site < std::ssize(slots); ++site) {
    const auto [first, second] = sites.members(slots[site]);
    ends.insert(ends.end(), {{first, site}, {second, site}});
  }
  std::ranges::sort(ends);
  Pairs pairs;
  for (auto a = ends.begin(); a != ends.end(); ++a) {
    for (auto b = a + 1; b != ends.end() && b->first == a->first; ++b) pairs.emplace_back(a->second, b->second);
    if (pairs.size() > (1 << 20)) require_room(std::ssize(pairs), neighborhood);
  }
  return pairs;
}

Pairs close_pairs(const Description& model, const NeighborhoodDescription& neighborhood, int count) {
  const Array& points = model.arrays[neighborhood.array];
  const std::string& name = model.inputs[neighborhood.array].name;
  if (points.shape()[0] != count) {
    throw Error(neighborhood.location,
                fmt::format("'{}' has {}, but '{}' has {}", name, counted(points.shape()[0], "row"),
                            model.sites[neighborhood.sites].name, counted(count, "site")));
  }
  for (std::int64_t position = 0; position < points.size(); ++position) {
    if (std::abs(points.at(position)) < 1e150) continue;
    throw Error(neighborhood.location, fmt::format("'{}' holds {} at {}, which is too far out to be a coordinate", name,
                                                   points.at(position), position_in(points.shape(), position)));
  }
  if (points.size() == 0) return {};
  const PointIndex index(points);
  const bool by_radius = neighborhood.kind == Kind::radius;
  std::vector<Pairs> parts(count / sites_per_task + 1);
  std::atomic<std::int64_t> total = 0;
  over_tasks(count, [&](std::int64_t task, int begin, int end) {
    PointIndex::Search search(index);
    Pairs part;
    for (int place = begin, tallied = 0; place < end; ++place) {
      const int i = index.order()[place];
      for (const int j :
           by_radius ? search.within(place, neighborhood.radius) : search.nearest(place, neighborhood.nearest)) {
        if (i < j || !by_radius) part.push_back(std::minmax(i, j));
      }
      if (const std::int64_t added = std::ssize(part) - tallied; place + 1 == end || added > 1 << 20) {
        require_room(total += added, neighborhood);
        tallied = static_cast<int>(part.size());
      }
    }
    parts[task] = std::move(part);
  });
  Pairs pairs;
  reserve_populated(pairs, total);
  for (const Pairs& part : parts) pairs.insert(pairs.end(), part.begin(), part.end());
  return pairs;
}

std::vector<int> edge_members(const Description& model, const NeighborhoodDescription& neighborhood, int count) {
  const Array& edges = model.arrays[neighborhood.array];
  const std::string& name = model.inputs[neighborhood.array].name;
  std::vector<int> members;
  for (const std::int64_t member : edges.to_vector<std::int64_t>()) {
    const std::int64_t row = std::ssize(members) / neighborhood.arity;
    if (member < 0 || member >= count) {
      throw Error(neighborhood.location,
                  fmt::format("row {} of '{}' names site {}, but '{}' has {}", row, name, member,
                              model.sites[neighborhood.sites].name, counted(count, "site")),
                  member == count ? "sites are numbered from 0" : "");
    }
    if (std::count(members.begin() + row * neighborhood.arity, members.end(), member) > 0) {
      throw Error(neighborhood.location, fmt::format("row {} of '{}' names site {} twice", row, name, member));
    }
    members.push_back(static_cast<int>(member));
  }
  return members;
}

}  // namespace

Relation find_neighbors(const Description& model, const NeighborhoodDescription& neighborhood, const SiteSet& sites) {
  if (neighborhood.kind == Kind::offsets) return {sites, neighborhood.offsets, neighborhood.wrap};
  // The other kinds number the sites that exist, where a relation holds slots.
  const std::vector<int> slots = sites.slots();
  const auto count = static_cast<int>(slots.size());
  std::vector<int> members;
  if (neighborhood.kind == Kind::edges) {
    members = edge_members(model, neighborhood, count);
  } else {
    Pairs pairs = neighborhood.kind == Kind::all        ? all_pairs(neighborhood, count)
                  : neighborhood.kind == Kind::touching ? touching_pairs(neighborhood, sites, slots)
                                                        : close_pairs(model, neighborhood, count);
    sort_and_merge(pairs, count);
    reserve_populated(members, 2 * pairs.size());
    for (const auto& [first, second] : pairs) members.insert(members.end(), {first, second});
  }
  for (int& member : members) member = slots[member];
  return {sites, neighborhood.arity, std::move(members)};
}

Relation find_triangles(const Relation& pairs) {
  Pairs edges;
  for (std::int64_t number = 0; number < pairs.size(); ++number) {
    const auto [first, second] = pairs.pair(number);
    if (second != kernel::no_slot) edges.push_back(std::minmax(first, second));
  }
  sort_and_merge(edges, pairs.sites().slot_count());
  std::vector<std::vector<int>> later(pairs.sites().slot_count());
  for (const auto& [i, j] : edges) later[i].push_back(j);
  std::vector<int> members;
  std::vector<int> shared;
  for (const auto& [i, j] : edges) {
    shared.clear();
    const auto [fewer, more] = std::minmax(i, j, [&](int a, int b) { return later[a].size() < later[b].size(); });
    std::ranges::copy_if(later[fewer], std::back_inserter(shared),
                         [&, more = more](int k) { return std::ranges::binary_search(later[more], k); });
    for (const int k : shared) {
      members.insert(members.end(), {i, j, k});
      std::sort(members.end() - 3, members.end(), [&](int a, int b) { return pairs.sites().precedes(a, b); });
    }
    if (members.size() > (1 << 20)) require_memory(8.0 * static_cast<double>(members.size()), "the triangles");
  }
  return {pairs.sites(), 3, std::move(members)};
}

}  // namespace mrfc
