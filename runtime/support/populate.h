// Getting a long vector's memory from the system all at once. First touches, a small page at a time and on one thread,
// cost more than filling it does.
#pragma once

#include <cstddef>

namespace mrfc {

/// Has the system supply a range's pages now: huge ones where it has them, on all threads. It changes no byte.
void populate(void* start, std::size_t bytes);

template <class Values>
void reserve_populated(Values& values, std::size_t count) {
  if (count <= values.capacity()) return;
  values.reserve(count);
  populate(values.data(), count * sizeof(values[0]));
}

template <class Values>
void resize_populated(Values& values, std::size_t count) {
  reserve_populated(values, count);
  values.resize(count);
}

}  // namespace mrfc
