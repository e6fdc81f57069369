#include "runtime/support/parallel.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "runtime/support/stopwatch.h"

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

void parallel_in_order(int count, bool rising, const std::function<void(int)>& body) {
  const int threads = count > 1 ? thread_count() : 1;
  std::atomic<int> next_turn = 0;
  std::vector<std::atomic<bool>> is_present(threads);
  const auto work = [&] {
    const int self = threads > 1 ? tbb::this_task_arena::current_thread_index() : 0;
    is_present[self] = true;
    // A thread may be busy elsewhere, so after a while its items go to whoever is here.
    constexpr double patience = 200e-6;
    const Stopwatch waiting;
    for (int turn = next_turn; turn < count; turn = next_turn) {
      const int item = rising ? turn : count - 1 - turn;
      const int owner = item % threads;
      if (owner != self && (is_present[owner] || waiting.seconds() < patience)) {
        std::this_thread::yield();
      } else if (next_turn.compare_exchange_weak(turn, turn + 1)) {
        body(item);
      }
    }
  };
  parallel_ranges(threads, [&](std::int64_t, std::int64_t) {
    try {
      work();
    } catch (...) {
      next_turn = count;
      throw;
    }
  });
}

}  // namespace mrfc
