// Long vectors. First touches of their memory, a small page at a time and on one thread, cost more than a solve.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <numeric>
#include <utility>
#include <vector>

#include "runtime/support/parallel.h"

namespace mrfc {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Whether one huge page costs less than the small ones that this many bytes need.
constexpr bool merits_huge_pages(std::size_t bytes) { return bytes >= huge_page / 4; }
constexpr std::size_t in_huge_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

/// Zeroed memory for munmap. If it merits huge pages, `bytes` must be whole ones. Throws std::bad_alloc.
void* map_pages(std::size_t bytes);

/// Memory with any content, for `free_pages`.
void* allocate_pages(std::size_t bytes);
/// It keeps a few large blocks for the next allocations.
void free_pages(void* start, std::size_t bytes) noexcept;
void drop_spare_pages();

/// Has the system supply a range's pages now: huge ones where it has them, on all threads. It changes no byte.
void populate(void* start, std::size_t bytes);

/// For a vector whose type is not ours to choose.
template <class T>
void reserve_populated(std::vector<T>& values, std::size_t count) {
  values.reserve(count);
  populate(values.data(), count * sizeof(T));
}

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(PageAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* values, std::size_t count) { free_pages(values, count * sizeof(T)); }
  /// Leaves a number untouched.
  void construct(T* value) { ::new (value) T; }
  bool operator==(const PageAllocator&) const = default;
};

/// A vector on huge pages, which all threads fill and copy.
template <class T>
class Paged : public std::vector<T, PageAllocator<T>> {
  using Base = std::vector<T, PageAllocator<T>>;

 public:
  using Base::assign;
  using Base::Base;
  Paged() = default;
  explicit Paged(std::size_t count, const T& value = {}) { resize(count, value); }
  Paged(const Paged& other) : Base() { *this = other; }
  Paged(Paged&&) = default;
  Paged& operator=(Paged&&) = default;
  ~Paged() = default;

  Paged& operator=(const Paged& other) {
    if (this == &other) return *this;
    this->clear();
    resize_for_overwrite(other.size());
    parallel_chunks(other.size(), chunk, [&](std::size_t begin, std::size_t end) {
      std::copy(other.data() + begin, other.data() + end, this->data() + begin);
    });
    return *this;
  }

  void resize_for_overwrite(std::size_t count) { Base::resize(count); }

  void resize(std::size_t count, T value = {}) {
    const std::size_t kept = std::min(this->size(), count);
    resize_for_overwrite(count);
    parallel_chunks(count - kept, chunk, [value, added = this->data() + kept](std::size_t begin, std::size_t end) {
      std::fill(added + begin, added + end, value);
    });
  }

  void assign(std::size_t count, const T& value) {
    this->clear();
    resize(count, value);
  }

 private:
  static constexpr int chunk = (1 << 18) / sizeof(T);
};

/// Appends where each of `count` lists ends, if they follow the one that ends at `ends.back()`.
template <class T, class SizeOf>
void append_ends(Paged<T>& ends, int count, const SizeOf& size_of) {
  const std::size_t kept = ends.size();
  ends.resize_for_overwrite(kept + count);
  T* added = ends.data() + kept;
  std::vector<T> offsets = map_chunks(count, light_chunk, [&](int begin, int end) {
    T total = 0;
    for (int k = begin; k < end; ++k) added[k] = total += size_of(k);
    return total;
  });
  std::exclusive_scan(offsets.begin(), offsets.end(), offsets.begin(), added[-1]);
  parallel_chunks(count, light_chunk, [&](int begin, int end) {
    std::for_each(added + begin, added + end, [offset = offsets[begin / light_chunk]](T& own) { own += offset; });
  });
}

/// Where each of `count` lists starts, if they follow each other, and then where the last ends.
template <class T, class SizeOf>
Paged<T> starts_of(int count, const SizeOf& size_of) {
  Paged<T> starts(1);
  append_ends(starts, count, size_of);
  return starts;
}

}  // namespace mrfc
