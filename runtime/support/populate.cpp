#include "runtime/support/populate.h"

#include <sys/mman.h>

#include <memory>

#include "runtime/support/page_allocator.h"
#include "runtime/support/parallel.h"

namespace mrfc {

void populate(void* start, std::size_t bytes) {
  if (!std::align(huge_page, huge_page, start, bytes)) return;
  const std::size_t pages = bytes / huge_page;
  madvise(start, pages * huge_page, MADV_HUGEPAGE);
  parallel_ranges(static_cast<std::int64_t>(pages), [&](std::int64_t begin, std::int64_t end) {
    madvise(static_cast<char*>(start) + begin * huge_page, (end - begin) * huge_page, MADV_POPULATE_WRITE);
  });
}

}  // namespace mrfc
