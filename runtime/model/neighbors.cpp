#include "runtime/model/neighbors.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <iterator>

#include "runtime/model/point_index.h"
#include "runtime/support/lists.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Kind = NeighborhoodDescription::Kind;
using Pairs = Paged<std::array<int, 2>>;

constexpr int sites_per_chunk = 1024;

std::array<int, 2> in_order(int a, int b) { return {std::min(a, b), std::max(a, b)}; }

/// The distinct second members of each first one, in rising order.
class Partners {
 public:
  Partners(const Pairs& pairs, int count)
      : seconds_(count, pairs.size(), [&](int k, auto visit) { visit(pairs[k][0], pairs[k][1]); }),
        starts_(starts_of<std::int64_t>(count, [&](int first) {
          const std::span own = seconds_.edit(first);
          std::ranges::sort(own);
          return std::unique(own.begin(), own.end()) - own.begin();
        })) {}

  std::span<const int> operator[](int first) const {
    return seconds_[first].first(starts_[first + 1] - starts_[first]);
  }

  Paged<int> members() const {
    Paged<int> members;
    members.resize_for_overwrite(2 * starts_.back());
    parallel_each(static_cast<int>(starts_.size()) - 1, [&](int first) {
      int* out = members.data() + 2 * starts_[first];
      for (const int second : (*this)[first]) {
        *out++ = first;
        *out++ = second;
      }
    });
    return members;
  }

 private:
  Incidence seconds_;
  Paged<std::int64_t> starts_;
};

void require_room(std::int64_t pairs, const NeighborhoodDescription& neighborhood) {
  require_countable(pairs, neighborhood.location, neighborhood.name, "pairs");
  require_memory(16.0 * static_cast<double>(pairs), fmt::format("the pairs of '{}'", neighborhood.name));
}

Pairs all_pairs(const NeighborhoodDescription& neighborhood, int count) {
  require_room(std::int64_t{count} * (count - 1) / 2, neighborhood);
  Pairs pairs;
  for (int i = 0; i < count; ++i) {
    for (int j = i + 1; j < count; ++j) pairs.push_back({i, j});
  }
  return pairs;
}

Pairs touching_pairs(const NeighborhoodDescription& neighborhood, const SiteSet& sites, const std::vector<int>& slots) {
  std::vector<std::pair<int, int>> ends;  // (member, site)
  for (int site = 0; site < std::ssize(slots); ++site) {
    const auto [first, second] = sites.members(slots[site]);
    ends.insert(ends.end(), {{first, site}, {second, site}});
  }
  std::ranges::sort(ends);
  Pairs pairs;
  for (auto a = ends.begin(); a != ends.end(); ++a) {
    for (auto b = a + 1; b != ends.end() && b->first == a->first; ++b) pairs.push_back({a->second, b->second});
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
  std::atomic<std::int64_t> total = 0;
  const std::vector<Pairs> parts = map_chunks(count, sites_per_chunk, [&](int begin, int end) {
    PointIndex::Search search(index);
    Pairs part;
    for (int place = begin, tallied = 0; place < end; ++place) {
      const int i = index.order()[place];
      for (const int j :
           by_radius ? search.within(place, neighborhood.radius) : search.nearest(place, neighborhood.nearest)) {
        if (i < j || !by_radius) part.push_back(in_order(i, j));
      }
      if (const std::int64_t added = std::ssize(part) - tallied; place + 1 == end || added > 1 << 20) {
        require_room(total += added, neighborhood);
        tallied = static_cast<int>(part.size());
      }
    }
    return part;
  });
  Pairs pairs;
  pairs.reserve(total);
  for (const Pairs& part : parts) pairs.insert(pairs.end(), part.begin(), part.end());
  return pairs;
}

Paged<int> edge_members(const Description& model, const NeighborhoodDescription& neighborhood, int count) {
  const Array& edges = model.arrays[neighborhood.array];
  const std::string& name = model.inputs[neighborhood.array].name;
  Paged<int> members;
  members.resize_for_overwrite(edges.size());
  const auto add = [&](std::int64_t row, int* place, std::int64_t member) {
    if (member < 0 || member >= count) {
      throw Error(neighborhood.location,
                  fmt::format("row {} of '{}' names site {}, but '{}' has {}", row, name, member,
                              model.sites[neighborhood.sites].name, counted(count, "site")),
                  member == count ? "sites are numbered from 0" : "");
    }
    if (std::count(&members[row * neighborhood.arity], place, member) > 0)
      throw Error(neighborhood.location, fmt::format("row {} of '{}' names site {} twice", row, name, member));
    *place = static_cast<int>(member);
  };
  edges.visit([&](auto all) {
    parallel_each(edges.size() / neighborhood.arity, [&](std::int64_t row) {
      for (std::int64_t k = row * neighborhood.arity; k < (row + 1) * neighborhood.arity; ++k)
        add(row, &members[k], static_cast<std::int64_t>(all[k]));
    });
  });
  return members;
}

}  // namespace

Relation find_neighbors(const Description& model, const NeighborhoodDescription& neighborhood, const SiteSet& sites) {
  if (neighborhood.kind == Kind::offsets) return {sites, neighborhood.offsets, neighborhood.wrap};
  // The other kinds number the sites that exist, where a relation holds slots.
  const std::vector<int> slots = sites.slots();
  const auto count = static_cast<int>(slots.size());
  Paged<int> members;
  if (neighborhood.kind == Kind::edges) {
    members = edge_members(model, neighborhood, count);
  } else {
    const Pairs pairs = neighborhood.kind == Kind::all        ? all_pairs(neighborhood, count)
                        : neighborhood.kind == Kind::touching ? touching_pairs(neighborhood, sites, slots)
                                                              : close_pairs(model, neighborhood, count);
    members = Partners(pairs, count).members();
  }
  if (sites.has_gaps()) parallel_each(members.size(), [&](std::size_t k) { members[k] = slots[members[k]]; });
  return {sites, neighborhood.arity, std::move(members)};
}

Relation find_triangles(const Relation& pairs) {
  Pairs edges;
  for (std::int64_t number = 0; number < pairs.size(); ++number) {
    const auto [first, second] = pairs.pair(number);
    if (second != kernel::no_slot) edges.push_back(in_order(first, second));
  }
  const Partners later(edges, pairs.sites().slot_count());
  const Paged<int> distinct = later.members();
  Paged<int> members;
  std::vector<int> shared;
  for (std::size_t edge = 0; edge < distinct.size(); edge += 2) {
    const int i = distinct[edge];
    const int j = distinct[edge + 1];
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
