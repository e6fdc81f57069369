#include "runtime/support/page_allocator.h"

#include <sys/mman.h>

#include <new>

namespace mrfc {

void* allocate_pages(std::size_t bytes) {
  const bool is_large = merits_huge_pages(bytes);
  const std::size_t rounded = in_huge_pages(bytes);
  void* start = is_large ? std::aligned_alloc(huge_page, rounded) : std::malloc(bytes + (bytes == 0));
  if (!start) throw std::bad_alloc();
  if (is_large) madvise(start, rounded, MADV_HUGEPAGE);
  return start;
}

}  // namespace mrfc
