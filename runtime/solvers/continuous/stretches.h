// Loops over long vectors: in parallel, in stretches that stay in the cache, and with the widest instructions that the
// CPU has. Their sums are the same on every CPU and at any thread count.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "runtime/kernel/lanes.h"
#include "runtime/support/parallel.h"
#include "runtime/support/vectorized.h"

namespace mrfc {

template <class T>
using Pack = kernel::Lanes<T, 32 / sizeof(T)>;

/// The sum of `term(k, zero)` for k below `count`, where `zero` is a T, or a Pack that stands for several k.
template <class T, class Term>
[[gnu::always_inline]] inline double sum_of(std::int64_t count, const Term& term) {
  constexpr std::int64_t lanes = kernel::lane_count<Pack<T>>;
  Pack<T> even{};
  Pack<T> odd{};
  std::int64_t k = 0;
  for (; k + 2 * lanes <= count; k += 2 * lanes) {
    even += term(k, Pack<T>{});
    odd += term(k + lanes, Pack<T>{});
  }
  double sum = k > 0 ? kernel::lane_sum<double>(even + odd) : 0;
  for (; k < count; ++k) sum += term(k, T{});
  return sum;
}

template <class T>
[[gnu::always_inline]] inline double sum(const T* values, std::int64_t count) {
  return sum_of<T>(count, [=]<class V>(std::int64_t k, V) { return kernel::load<V>(values + k); });
}

template <class T>
[[gnu::always_inline]] inline double dot(const T* a, const T* b, std::int64_t count) {
  return sum_of<T>(count, [=]<class V>(std::int64_t k, V) { return kernel::load<V>(a + k) * kernel::load<V>(b + k); });
}

constexpr std::int64_t stretch_length = 1024;

/// Calls `work(first, count)` on stretches that cover 0..size, and adds up what it returns, if anything.
template <class Work>
double over_stretches(std::int64_t size, const Work& work) {
  const auto run_stretch = [&](std::int64_t stretch) {
    const std::int64_t first = stretch * stretch_length;
    const std::int64_t count = std::min(stretch_length, size - first);
    if constexpr (std::is_void_v<decltype(work(first, count))>) {
      vectorized([&]() __attribute__((flatten)) { work(first, count); });
      return 0.0;
    } else {
      return vectorized([&]() __attribute__((flatten)) -> double { return work(first, count); });
    }
  };
  constexpr int stretches_per_task = 16;
  return parallel_sum((size + stretch_length - 1) / stretch_length, run_stretch, stretches_per_task);
}

/// Calls `body(k)` for k below `size`.
template <class Body>
void for_each_entry(std::int64_t size, const Body& body) {
  over_stretches(size, [&](std::int64_t first, std::int64_t count) {
    // A copy of its own cannot change with what the loop stores.
    const Body own = body;
    for (std::int64_t k = first; k < first + count; ++k) own(k);
  });
}

}  // namespace mrfc
