#include "runtime/support/page_allocator.h"

#include <sys/mman.h>

#include <new>

namespace mrfc {

void* allocate_pages(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const bool is_large = bytes >= huge_page / 4;
  const std::size_t rounded = (bytes + huge_page - 1) / huge_page * huge_page;
  void* start = is_large ? std::aligned_alloc(huge_page, rounded) : std::malloc(bytes + (bytes == 0));
  if (!start) throw std::bad_alloc();
  if (is_large) madvise(start, rounded, MADV_HUGEPAGE);
  return start;
}

}  // namespace mrfc
