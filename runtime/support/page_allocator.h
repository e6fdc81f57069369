// Puts long vectors on huge pages where the system has them: first touches of small pages cost more than a solve.
#pragma once

#include <cstddef>
#include <cstdlib>

namespace mrfc {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// Whether one huge page costs less than the small ones that this many bytes need.
constexpr bool merits_huge_pages(std::size_t bytes) { return bytes >= huge_page / 4; }
constexpr std::size_t in_huge_pages(std::size_t bytes) { return (bytes + huge_page - 1) / huge_page * huge_page; }

/// Throws std::bad_alloc. The memory is for std::free.
void* allocate_pages(std::size_t bytes);

template <class T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <class Other>
  explicit PageAllocator(PageAllocator<Other> /*other*/) {}

  T* allocate(std::size_t count) { return static_cast<T*>(allocate_pages(count * sizeof(T))); }
  void deallocate(T* values, std::size_t /*count*/) { std::free(values); }
  bool operator==(const PageAllocator&) const = default;
};

}  // namespace mrfc
