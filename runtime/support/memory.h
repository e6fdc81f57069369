// Large allocations, and refusing those that cannot fit.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "mrfc/diagnostic.h"

namespace mrfc {

/// A planner may catch this and choose a leaner way.
class TooLarge : public Error {
  using Error::Error;
};

/// Throws TooLarge unless the process may use `bytes` of memory. `purpose` begins the message.
void require_memory(double bytes, std::string_view purpose);

/// Zeroed memory on huge pages where the system has them: first touches of small pages cost more than a solve.
class ZeroedPages {
 public:
  ZeroedPages() = default;
  explicit ZeroedPages(std::size_t bytes);

  template <class T>
  T* as() const {
    return static_cast<T*>(start_);
  }

 private:
  std::shared_ptr<void> mapping_;
  void* start_ = nullptr;
};

}  // namespace mrfc
