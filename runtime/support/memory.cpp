#include "runtime/support/memory.h"

#include <fmt/format.h>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <utility>
#include <vector>

#include "mrfc/diagnostic.h"
#include "runtime/support/free_memory.h"
#include "runtime/support/paged.h"
#include "runtime/support/stopwatch.h"

namespace mrfc {
namespace {

thread_local std::shared_ptr<PagePool> current_pool;

/// The large mappings of ZeroedPages. The system counts their pages as used only once they are touched.
class Promises {
 public:
  void add(void* start, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    mappings_[start] = bytes;
  }

  void remove(void* start) {
    const std::scoped_lock lock(mutex_);
    mappings_.erase(start);
  }

  double untouched_bytes() {
    const std::scoped_lock lock(mutex_);
    const std::size_t page = sysconf(_SC_PAGESIZE);
    double total = 0;
    std::vector<unsigned char> states;
    for (const auto& [start, bytes] : mappings_) {
      states.assign((bytes + page - 1) / page, 0);
      mincore(start, bytes, states.data());
      total += static_cast<double>(page * std::ranges::count_if(states, [](int state) { return state % 2 == 0; }));
    }
    return total;
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::size_t> mappings_;
};

/// It is never destroyed, since a host's static objects may hold pages.
Promises& promises() {
  static auto* const all = new Promises;
  return *all;
}

/// What one thread last found to be left. Loops ask at each turn, and looking takes far longer than a turn.
struct Room {
  Stopwatch age;
  double bytes = 0;
};
thread_local Room last_room;

double measure_room() {
  constexpr double share_for_large_arrays = 0.95;
  const double free = std::min(free_physical_bytes() - promises().untouched_bytes(), free_address_bytes());
  last_room = {.bytes = share_for_large_arrays * std::max(free, 0.0)};
  return last_room.bytes;
}

}  // namespace

void require_memory(double bytes, std::string_view purpose) {
  constexpr double too_small_to_weigh = 16e6;
  constexpr double fresh_seconds = 0.02;
  if (bytes <= too_small_to_weigh) return;
  if (bytes <= last_room.bytes && last_room.age.seconds() < fresh_seconds) return;
  if (bytes <= measure_room()) return;
  if (current_pool) current_pool->take(0);  // which drops its spare pages
  drop_spare_pages();
  malloc_trim(0);
  if (bytes <= measure_room()) return;
  throw TooLarge(fmt::format("{} would take {:.2f} GB of memory, and this process has {:.2f} GB left", purpose,
                             bytes / 1e9, last_room.bytes / 1e9));
}

PagePool::Use::Use(std::shared_ptr<PagePool> pool) : before_(std::exchange(current_pool, std::move(pool))) {}

PagePool::Use::~Use() { current_pool = std::move(before_); }

std::shared_ptr<void> PagePool::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = spare_.extract(bytes)) return found.mapped();
  spare_.clear();
  return nullptr;
}

void PagePool::keep(std::size_t bytes, std::shared_ptr<void> mapping) {
  const std::scoped_lock lock(mutex_);
  spare_.emplace(bytes, std::move(mapping));
}

ZeroedPages::ZeroedPages(std::size_t bytes) {
  const bool is_large = merits_huge_pages(bytes);
  bytes = is_large ? in_huge_pages(bytes) : std::max<std::size_t>(bytes, 1);
  const std::shared_ptr<PagePool> pool = is_large ? current_pool : nullptr;
  if (pool && (mapping_ = pool->take(bytes))) {
    std::memset(mapping_.get(), 0, bytes);
  } else {
    if (is_large) drop_spare_pages();
    mapping_ = {map_pages(bytes), [bytes, is_large](void* own) {
                  if (is_large) promises().remove(own);
                  munmap(own, bytes);
                }};
    if (is_large) promises().add(mapping_.get(), bytes);
    last_room.bytes -= static_cast<double>(bytes);
  }
  if (!pool) return;
  mapping_ = {mapping_.get(), [bytes, mapping = mapping_, owner = std::weak_ptr(pool)](void*) {
                if (const std::shared_ptr<PagePool> alive = owner.lock()) alive->keep(bytes, mapping);
              }};
}

}  // namespace mrfc
