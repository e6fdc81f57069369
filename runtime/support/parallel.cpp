#include "runtime/support/parallel.h"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "runtime/support/stopwatch.h"

#ifdef MRFC_SANITIZE_THREADS
#include <sanitizer/tsan_interface.h>
#endif

namespace mrfc {
namespace {

/// Tells ThreadSanitizer, which cannot see into oneTBB, that what came before `leave` happened before an `arrive`.
struct Handover {
#ifdef MRFC_SANITIZE_THREADS
  void leave() { __tsan_release(this); }
  void arrive() { __tsan_acquire(this); }
#else
  void leave() {}
  void arrive() {}
#endif
};

template <class Action>
struct Finally {
  ~Finally() { action(); }
  Action action;
};
template <class Action>
Finally(Action) -> Finally<Action>;

// Set while a one-thread job runs, which then never pays for starting oneTBB.
thread_local bool runs_alone = false;

}  // namespace

void with_threads(int threads, const std::function<void()>& work) {
  const Finally restore{[before = runs_alone] { runs_alone = before; }};
  runs_alone = threads == 1;
  if (runs_alone) return work();
  const int cores = tbb::info::default_concurrency();
  tbb::task_arena(threads > 0 ? std::min(threads, cores) : cores).execute(work);
}

int thread_count() { return runs_alone ? 1 : tbb::this_task_arena::max_concurrency(); }

void parallel_ranges(std::int64_t count, const std::function<void(std::int64_t, std::int64_t)>& body) {
  if (count <= 1 || thread_count() == 1) return body(0, count);
  using Range = tbb::blocked_range<std::int64_t>;
  Handover fork;
  Handover join;
  const Finally joined{[&] { join.arrive(); }};
  fork.leave();
  // While it waits, this thread must not take up the work of an outer loop, which may use its scratch or wait for it.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(Range(0, count), [&](const Range& range) {
      fork.arrive();
      const Finally done{[&] { join.leave(); }};
      body(range.begin(), range.end());
    });
  });
}

void parallel_tasks(std::int64_t count, const std::function<void(std::int64_t)>& body) {
  std::mutex mutex;
  std::atomic<std::int64_t> failed = count;
  std::exception_ptr error;
  parallel_ranges(count, [&](std::int64_t task, std::int64_t end) {
    try {
      for (; task < end && task < failed; ++task) body(task);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (task > failed) return;
      failed = task;
      error = std::current_exception();
    }
  });
  if (error) std::rethrow_exception(error);
}

void parallel_attempts(int count, const std::function<void(int)>& attempt, const std::function<bool(int)>& take) {
  std::vector<std::exception_ptr> errors(count);
  const bool is_ahead = thread_count() > 1;
  parallel_tasks(is_ahead ? count : 0, [&](std::int64_t k) {
    try {
      attempt(static_cast<int>(k));
    } catch (...) {
      errors[k] = std::current_exception();
    }
  });
  for (int k = 0; k < count; ++k) {
    if (errors[k]) std::rethrow_exception(errors[k]);
    if (!is_ahead) attempt(k);
    if (!take(k)) return;
  }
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

// The bands are cut into tiles. Each tile goes as far as it can alone, a band less on either side with each stage, and
// then the wedges between the tiles are filled.
void sweep_bands(std::int64_t bands, int stages, const std::function<void(int, std::int64_t)>& work) {
  const auto tiles_of = [&](std::int64_t length) {
    return static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(bands / length));
  };
  const std::int64_t wholes = std::clamp<std::int64_t>(tiles_of(2 * stages + 4), 1,
                                                       std::max<std::int64_t>(4, tiles_of(std::int64_t{12} * stages)));
  // The first and last are halves, so that the wedges come out even too.
  const std::int64_t tiles = wholes > 1 ? wholes + 1 : 1;
  const auto border = [&](std::int64_t tile) {
    return tile == 0 ? 0 : tile == tiles ? bands : bands * (2 * tile - 1) / (2 * wholes);
  };
  // `inward` is how far each end moves with each stage.
  const auto sweep = [&](std::int64_t begin, std::int64_t end, std::int64_t inward) {
    for (std::int64_t front = begin - 1; front < end + std::int64_t{2} * stages; ++front) {
      for (int stage = 0; stage < stages; ++stage) {
        const std::int64_t band = front - stage;
        const std::int64_t shift = inward * (stage + 1);
        if (band >= (begin > 0 ? begin + shift : 0) && band < (end < bands ? end - shift : bands)) work(stage, band);
      }
    }
  };
  parallel_ranges(tiles, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t tile = first; tile < last; ++tile) sweep(border(tile), border(tile + 1), 1);
  });
  parallel_ranges(tiles - 1, [&](std::int64_t first, std::int64_t last) {
    for (std::int64_t tile = first + 1; tile <= last; ++tile) sweep(border(tile), border(tile), -1);
  });
}

}  // namespace mrfc
