// The lane abstraction: fixed-size vectors that the compiler maps to AVX-512, AVX2, SSE or NEON.
#pragma once

#include "runtime/kernel/abi.h"

namespace mrfc::kernel {

template <class T, int Count>
struct LanesOf {
  typedef T Type __attribute__((vector_size(sizeof(T) * Count)));
};

template <class T, int Count>
using Lanes = typename LanesOf<T, Count>::Type;

template <class V>
constexpr int lane_count = sizeof(V) / sizeof(V{}[0]);

template <class V, class T>
[[gnu::always_inline]] inline V broadcast(T value) {
  return V{} + value;
}

template <class V>
[[gnu::always_inline]] inline V lane_min(V a, V b) {
  return a < b ? a : b;
}

template <class V>
[[gnu::always_inline]] inline V lane_abs(V a) {
  return a < 0 ? -a : a;
}

template <class T, class V>
[[gnu::always_inline]] inline auto convert(V lanes) {
  return __builtin_convertvector(lanes, Lanes<T, lane_count<V>>);
}

/// The upper half of each lane's unsigned product. `Wide` has twice the bits of `Unsigned`.
template <class Unsigned, class Wide, class V>
[[gnu::always_inline]] inline V high_product(V a, V b) {
#ifdef __AVX2__
  // Clang misses this instruction once it has moved half of the pattern out of a loop.
  if constexpr (sizeof(Unsigned) == 2 && sizeof(V) == 32) return __builtin_ia32_pmulhuw256(a, b);
#endif
  const auto product = convert<Wide>(convert<Unsigned>(a)) * convert<Wide>(convert<Unsigned>(b));
  return __builtin_convertvector(product >> (8 * sizeof(Unsigned)), V);
}

template <class Sum, class V>
[[gnu::always_inline]] inline Sum lane_sum(V lanes) {
  Sum sum = 0;
  for (int lane = 0; lane < lane_count<V>; ++lane) sum += lanes[lane];
  return sum;
}

template <class V>
[[gnu::always_inline]] inline V load(const void* address) {
  V lanes;
  __builtin_memcpy(&lanes, address, sizeof(V));
  return lanes;
}

template <class V>
[[gnu::always_inline]] inline void store(void* address, V lanes) {
  __builtin_memcpy(address, &lanes, sizeof(V));
}

/// The lanes in 16 bytes, the span within which every instruction set shuffles cheaply.
template <class V>
constexpr int group_size = 16 / sizeof(V{}[0]);

template <int... Lane>
struct LaneList {};

/// LaneList<0, 1, ..., Count - 1>
template <int Count, int... Lane>
constexpr auto all_lanes() {
  if constexpr (Count == 0) {
    return LaneList<Lane...>{};
  } else {
    return all_lanes<Count - 1, Count - 1, Lane...>();
  }
}

/// Moves every lane up or down by one, and puts `entering` in the lane that this frees.
template <bool Up, class V, class T, int... Lane>
[[gnu::always_inline]] inline V shift_in(V lanes, T entering, LaneList<Lane...> /*lanes*/) {
  const V fill = broadcast<V>(entering);
  return __builtin_shufflevector(Up ? fill : lanes, Up ? lanes : fill, (Lane + (Up ? lane_count<V> - 1 : 1))...);
}

/// Within each group, alternates the lanes of the lower (Half = 0) or upper (Half = 1) halves of `a` and `b`.
template <int Half, class V, int... Lane>
[[gnu::always_inline]] inline V zip_groups(V a, V b, LaneList<Lane...> /*lanes*/) {
  constexpr int size = group_size<V>;
  return __builtin_shufflevector(
      a, b, (Lane / size * size + Half * size / 2 + Lane % size / 2 + Lane % 2 * lane_count<V>)...);
}

/// Transposes the square that each group forms across `rows`.
template <class V>
[[gnu::always_inline]] inline void transpose_groups(V (&rows)[group_size<V>]) {
  constexpr int half = group_size<V> / 2;
  for (int round = half; round > 0; round /= 2) {
    V zipped[group_size<V>];
    for (int row = 0; row < half; ++row) {
      zipped[2 * row] = zip_groups<0>(rows[row], rows[row + half], all_lanes<lane_count<V>>());
      zipped[2 * row + 1] = zip_groups<1>(rows[row], rows[row + half], all_lanes<lane_count<V>>());
    }
    for (int row = 0; row < group_size<V>; ++row) rows[row] = zipped[row];
  }
}

}  // namespace mrfc::kernel
