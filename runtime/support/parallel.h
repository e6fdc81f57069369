// Threads, through oneTBB. Only parallel.cpp includes it, which keeps every other file quick to compile.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <functional>
#include <type_traits>
#include <vector>

namespace mrfc {

/// Runs `work` in an arena of its own, so the host's oneTBB settings are left alone. 0 threads means one per core.
void with_threads(int threads, const std::function<void()>& work);

/// The number of threads in the current arena.
int thread_count();

/// Calls `body(begin, end)` on ranges that together cover 0..count, in parallel.
void parallel_ranges(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body);

/// Calls `body(task)` for each task below `count`, in parallel. If several throw, the error is that of the lowest.
void parallel_tasks(std::int64_t count, const std::function<void(std::int64_t)>& body);

/// The same for `body(begin, end)` on chunks of `length` items. They do not depend on the number of threads.
template <class Index, class Body>
void parallel_chunks(Index count, std::int64_t length, const Body& body) {
  const auto size = static_cast<std::int64_t>(count);
  if (size <= length) return size > 0 ? void(body(Index{0}, count)) : void();
  parallel_tasks((size + length - 1) / length, [&](std::int64_t chunk) {
    body(static_cast<Index>(chunk * length), static_cast<Index>(std::min((chunk + 1) * length, size)));
  });
}

/// What `body` returns for each chunk.
template <class Index, class Body>
auto map_chunks(Index count, std::int64_t length, const Body& body) {
  using Result = std::invoke_result_t<Body, Index, Index>;
  static_assert(!std::is_same_v<Result, bool>, "threads cannot share a vector of bits");
  std::vector<Result> results((static_cast<std::int64_t>(count) + length - 1) / length);
  parallel_chunks(count, length, [&](Index begin, Index end) { results[begin / length] = body(begin, end); });
  return results;
}

/// The length of a chunk whose items take a few nanoseconds each.
constexpr int light_chunk = 8192;

template <class Index, class Body>
void parallel_each(Index count, const Body& body) {
  parallel_chunks(count, light_chunk, [&](Index begin, Index end) {
    for (Index item = begin; item < end; ++item) body(item);
  });
}

/// The sum of `term(item)`, as a `Total` if that is given. It is the same at any thread count.
template <class Total = void, class Index, class Term>
auto parallel_sum(Index count, const Term& term, std::int64_t length = light_chunk) {
  using Sum = std::conditional_t<std::is_void_v<Total>, std::invoke_result_t<Term, Index>, Total>;
  const auto sum_of = [&](Index begin, Index end) {
    Sum sum{};
    for (Index item = begin; item < end; ++item) sum += term(item);
    return sum;
  };
  if (static_cast<std::int64_t>(count) <= length) return sum_of(0, count);
  Sum total{};
  for (const Sum& part : map_chunks(count, length, sum_of)) total += part;
  return total;
}

template <class Index, class Holds>
bool parallel_all(Index count, const Holds& holds) {
  std::atomic<bool> all = true;
  parallel_chunks(count, light_chunk, [&](Index begin, Index end) {
    if (!all) return;
    while (begin < end && holds(begin)) ++begin;
    if (begin < end) all = false;
  });
  return all;
}

/// Calls `attempt(k)` in parallel and then `take(k)` in order, until that returns false. One thread alone makes no
/// attempt that is not taken, so attempts must not read what is taken.
void parallel_attempts(int count, const std::function<void(int)>& attempt, const std::function<bool(int)>& take);

/// Calls `body` for the items 0..count-1, or from the last down, in parallel. A call starts only once all earlier ones
/// have, so it may wait for them. An item goes to the same thread each time, whose cache then holds its data.
void parallel_in_order(int count, bool rising, const std::function<void(int)>& body);

/// Calls `work(stage, band)` for each stage of each band, soon after the stage before of that band and its neighbors,
/// so that several stages cost one trip to memory. Neighbors never run at once, and their order is fixed.
void sweep_bands(std::int64_t bands, int stages, const std::function<void(int, std::int64_t)>& work);

}  // namespace mrfc
