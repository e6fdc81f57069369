#include "runtime/support/parallel.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>

namespace mrfc {
namespace {

// Set while a one-thread job runs, which then never pays for starting oneTBB.
thread_local bool runs_alone = false;

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  struct Restore {
    bool before = runs_alone;
    ~Restore() { runs_alone = before; }
  } const restore;
  runs_alone = threads == 1;
  if (runs_alone) return work();
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(work);
}

int thread_count() { return runs_alone ? 1 : tbb::this_task_arena::max_concurrency(); }

void parallel_ranges(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (count <= 1 || thread_count() == 1) return body(0, count);
  using Range = tbb::blocked_range<std::int64_t>;
  tbb::parallel_for(Range(0, count), [&](const Range& range) { body(range.begin(), range.end()); });
}

void parallel_in_order(int count, const std::function<void(int)>& body) {
  std::atomic<int> next = 0;
  parallel_ranges(std::min(count, thread_count()), [&](std::int64_t, std::int64_t) {
    for (int item = next++; item < count; item = next++) body(item);
  });
}

}  // namespace mrfc
