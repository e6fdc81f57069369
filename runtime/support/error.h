// Inside the library, failure is a thrown Error. Each public function turns it into a Result.
#pragma once

#include <filesystem>
#include <new>

#include "mrfc/diagnostic.h"

namespace mrfc {

template <class Action>
auto capture(Action&& action) -> Result<decltype(action())> {
  try {
    return action();
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return Error("out of memory");
  }
}

inline Location whole_file(const std::filesystem::path& path) { return {.file = path.string()}; }

}  // namespace mrfc
