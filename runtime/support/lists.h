// A list for each of many keys, all in one array.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "runtime/support/paged.h"

namespace mrfc {

template <class T>
class Lists {
 public:
  Lists() = default;

  /// `list(item, visit)` calls visit(key, entry) for each entry of an item. A key's entries keep their order.
  ///
  /// Each thread takes a range of keys, and skips the chunks of items that have none of them.
  template <class List>
  Lists(int keys, std::size_t items, const List& list) {
    if (items == 0) return;
    const int count = static_cast<int>(items);
    const std::int64_t owners = count > 2 * light_chunk ? thread_count() : 1;
    const std::vector<std::pair<int, int>> reaches = map_chunks(count, light_chunk, [&](int begin, int end) {
      std::pair reach = owners > 1 ? std::pair(keys, 0) : std::pair(0, keys);
      for (int item = begin; item < end && owners > 1; ++item)
        list(item, [&](int key, const T&) { reach = {std::min(reach.first, key), std::max(reach.second, key)}; });
      return reach;
    });
    starts_.resize_for_overwrite(keys + std::size_t{1});
    starts_[0] = 0;
    std::int64_t* const ends = starts_.data() + 1;
    const auto ends_of = [&](std::int64_t owner) {
      return std::span(ends + keys * owner / owners, ends + keys * (owner + 1) / owners);
    };
    const auto for_entries = [&](std::span<std::int64_t> own, const auto& use) {
      const auto low = static_cast<int>(own.data() - ends);
      const int high = low + static_cast<int>(own.size());
      for (int chunk = 0; chunk < std::ssize(reaches); ++chunk) {
        if (reaches[chunk].first >= high || reaches[chunk].second < low) continue;
        const int first = chunk * light_chunk;
        for (int item = first, end = first + std::min(light_chunk, count - first); item < end; ++item) {
          list(item, [&](int key, const T& entry) {
            if (key >= low && key < high) use(ends[key], entry);
          });
        }
      }
    };
    std::vector<std::int64_t> offsets(owners + 1);
    parallel_tasks(owners, [&](std::int64_t owner) {
      const std::span own = ends_of(owner);
      std::ranges::fill(own, 0);
      for_entries(own, [](std::int64_t& size, const T&) { ++size; });
      offsets[owner + 1] = std::reduce(own.begin(), own.end());
    });
    std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
    entries_.resize_for_overwrite(offsets.back());
    parallel_tasks(owners, [&](std::int64_t owner) {
      const std::span own = ends_of(owner);
      std::exclusive_scan(own.begin(), own.end(), own.begin(), offsets[owner]);
      for_entries(own, [entries = entries_.data()](std::int64_t& end, const T& entry) { entries[end++] = entry; });
    });
  }

  /// On one thread: `list(visit)` visits all the entries.
  template <class List>
  Lists(int keys, const List& list) : Lists(keys, 1, [&](int, const auto& visit) { list(visit); }) {}

  std::span<const T> operator[](std::int64_t key) const { return of(entries_.data(), key); }
  std::span<T> edit(std::int64_t key) { return of(entries_.data(), key); }
  std::size_t bytes() const { return std::span(starts_).size_bytes() + std::span(entries_).size_bytes(); }
  /// All the lists, in order.
  Paged<T> flatten() && { return std::move(entries_); }

 private:
  template <class Entry>
  std::span<Entry> of(Entry* entries, std::int64_t key) const {
    if (starts_.empty()) return {};
    return {entries + starts_[key], entries + starts_[key + 1]};
  }

  Paged<std::int64_t> starts_;  ///< empty if there are no items
  Paged<T> entries_;
};

/// For each variable, a list of numbers.
using Incidence = Lists<int>;

}  // namespace mrfc
