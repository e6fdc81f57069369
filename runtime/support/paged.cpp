#include "runtime/support/paged.h"

#include <sys/mman.h>

#include <array>
#include <memory>
#include <mutex>

namespace mrfc {
namespace {

/// Freed mappings, which save a loop from having its pages cleared at each turn. malloc would keep them too, but it
/// cannot reuse an aligned block for another of the same size, so its heap would keep growing.
class Spares {
 public:
  /// Null if there is none of this size. It then drops as much, so that spares never add to the peak.
  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    for (Block& block : blocks_) {
      if (block.bytes != bytes) continue;
      total_ -= bytes;
      return std::exchange(block, {}).start;
    }
    shrink_to(total_ - std::min(total_, bytes));
    return nullptr;
  }

  bool keep(void* start, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (total_ + bytes > capacity) return false;
    *std::ranges::find(blocks_, 0, &Block::bytes) = {start, bytes};
    total_ += bytes;
    return true;
  }

  void clear() {
    const std::scoped_lock lock(mutex_);
    shrink_to(0);
  }

 private:
  static constexpr std::size_t capacity = 32 * huge_page;
  struct Block {
    void* start;
    std::size_t bytes;
  };

  void shrink_to(std::size_t bytes) {
    for (Block& block : blocks_) {
      if (total_ <= bytes || block.bytes == 0) continue;
      munmap(block.start, block.bytes);
      total_ -= std::exchange(block, {}).bytes;
    }
  }

  std::mutex mutex_;
  std::array<Block, capacity / huge_page> blocks_{};
  std::size_t total_ = 0;
};

constinit Spares spares;

}  // namespace

void* map_pages(std::size_t bytes) {
  const std::size_t slack = merits_huge_pages(bytes) ? huge_page : 0;
  void* const mapping = mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  if (slack == 0) return mapping;
  void* start = mapping;
  std::size_t left = bytes + slack;
  std::align(huge_page, bytes, start, left);
  if (start != mapping) munmap(mapping, bytes + slack - left);
  munmap(static_cast<char*>(start) + bytes, left - bytes);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

void* allocate_pages(std::size_t bytes) {
  if (!merits_huge_pages(bytes)) return ::operator new(bytes);
  void* spare = spares.take(in_huge_pages(bytes));
  return spare ? spare : map_pages(in_huge_pages(bytes));
}

void free_pages(void* start, std::size_t bytes) noexcept {
  if (!merits_huge_pages(bytes)) return ::operator delete(start);
  if (!spares.keep(start, in_huge_pages(bytes))) munmap(start, in_huge_pages(bytes));
}

void drop_spare_pages() { spares.clear(); }

void populate(void* start, std::size_t bytes) {
  if (!std::align(huge_page, huge_page, start, bytes)) return;
  const std::size_t pages = bytes / huge_page;
  madvise(start, pages * huge_page, MADV_HUGEPAGE);
  parallel_ranges(static_cast<std::int64_t>(pages), [&](std::int64_t begin, std::int64_t end) {
    madvise(static_cast<char*>(start) + begin * huge_page, (end - begin) * huge_page, MADV_POPULATE_WRITE);
  });
}

}  // namespace mrfc
