// Large allocations, and refusing those that cannot fit.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string_view>
#include <utility>

#include "mrfc/diagnostic.h"

namespace mrfc {

/// A planner may catch this and choose a leaner way.
class TooLarge : public Error {
  using Error::Error;
};

/// Throws TooLarge unless the process has room for `bytes` more than it holds. `purpose` begins the message.
void require_memory(double bytes, std::string_view purpose);

/// Weighs many small needs together.
class MemoryTally {
 public:
  explicit MemoryTally(const char* purpose) : purpose_(purpose) {}

  void require(double bytes) {
    constexpr double worth_weighing = 32e6;
    if ((unweighed_ += bytes) >= worth_weighing) require_memory(std::exchange(unweighed_, 0), purpose_);
  }

 private:
  const char* purpose_;
  double unweighed_ = 0;
};

/// Keeps the large ZeroedPages of one solve for the next, which then needs no new memory from the system.
class PagePool {
 public:
  /// While one exists, the pages that its thread takes come from the pool, if that is not null, and go back to it.
  class Use {
   public:
    explicit Use(std::shared_ptr<PagePool> pool);
    Use(const Use&) = delete;
    ~Use();

   private:
    std::shared_ptr<PagePool> before_;
  };

  /// Null if it has no mapping of that size. It then drops the others, which were for other work.
  std::shared_ptr<void> take(std::size_t bytes);
  void keep(std::size_t bytes, std::shared_ptr<void> mapping);

 private:
  std::mutex mutex_;
  std::multimap<std::size_t, std::shared_ptr<void>> spare_;
};

/// Zeroed memory on huge pages where the system has them: first touches of small pages cost more than a solve.
class ZeroedPages {
 public:
  ZeroedPages() = default;
  explicit ZeroedPages(std::size_t bytes);

  template <class T>
  T* as() const {
    return static_cast<T*>(mapping_.get());
  }

 private:
  std::shared_ptr<void> mapping_;
};

}  // namespace mrfc
