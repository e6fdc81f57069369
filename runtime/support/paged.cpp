#include "runtime/support/paged.h"

#include <sys/mman.h>

#include <memory>

namespace mrfc {

void* allocate_pages(std::size_t bytes) {
  const bool is_large = merits_huge_pages(bytes);
  const std::size_t rounded = in_huge_pages(bytes);
  void* start = is_large ? std::aligned_alloc(huge_page, rounded) : std::malloc(bytes + (bytes == 0));
  if (!start) throw std::bad_alloc();
  if (is_large) madvise(start, rounded, MADV_HUGEPAGE);
  return start;
}

void populate(void* start, std::size_t bytes) {
  if (!std::align(huge_page, huge_page, start, bytes)) return;
  const std::size_t pages = bytes / huge_page;
  madvise(start, pages * huge_page, MADV_HUGEPAGE);
  parallel_ranges(static_cast<std::int64_t>(pages), [&](std::int64_t begin, std::int64_t end) {
    madvise(static_cast<char*>(start) + begin * huge_page, (end - begin) * huge_page, MADV_POPULATE_WRITE);
  });
}

}  // namespace mrfc
