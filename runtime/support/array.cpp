#include "mrfc/array.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "mrfc/diagnostic.h"
#include "runtime/support/text.h"

namespace mrfc {

std::int64_t element_count(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t extent : shape) {
    // Saturating lets every size limit refuse an absurd shape.
    if (__builtin_mul_overflow(count, extent, &count)) count = std::numeric_limits<std::int64_t>::max();
  }
  return count;
}

Array::Array(Element element, Shape shape, std::size_t count) : element_(element), shape_(std::move(shape)) {
  const bool negative = std::ranges::any_of(shape_, [](std::int64_t extent) { return extent < 0; });
  if (negative || std::cmp_not_equal(size(), count)) {
    throw Error(fmt::format("{} values do not fill an array of shape {}", count, bracketed(shape_)));
  }
}

Array Array::reshaped(Shape shape) const {
  Array array(element_, std::move(shape), size());
  array.data_ = data_;
  return array;
}

}  // namespace mrfc
