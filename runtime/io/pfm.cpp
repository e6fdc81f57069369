#include "runtime/io/pfm.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "mrfc/diagnostic.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

template <class Number>
Number take_number(std::string_view& bytes) {
  bytes.remove_prefix(std::min(bytes.find_first_not_of(" \t\r\n"), bytes.size()));
  Number number = 0;
  const auto [end, code] = std::from_chars(bytes.begin(), bytes.end(), number);
  if (code != std::errc() || end == bytes.end()) throw Error("the PFM header is damaged");
  bytes.remove_prefix(end - bytes.begin());
  return number;
}

void flip_rows(std::vector<float>& values, std::int64_t height) {
  const std::int64_t row = height == 0 ? 0 : std::ssize(values) / height;
  for (std::int64_t y = 0; y < height / 2; ++y) {
    std::swap_ranges(values.begin() + y * row, values.begin() + (y + 1) * row, values.end() - (y + 1) * row);
  }
}

}  // namespace

Array decode_pfm(std::string_view bytes) {
  const bool is_color = bytes.starts_with("PF");
  if (!is_color && !bytes.starts_with("Pf")) throw Error("this is not a PFM file");
  bytes.remove_prefix(2);
  const auto width = take_number<std::uint32_t>(bytes);
  Shape shape{take_number<std::uint32_t>(bytes), width};
  if (is_color) shape.push_back(3);
  const bool is_big_endian = take_number<double>(bytes) > 0;
  const std::int64_t count = element_count(shape);
  if (count == 0 || std::cmp_greater(count, (bytes.size() - 1) / sizeof(float))) {
    throw Error(fmt::format("the file's {} bytes of data do not fit shape {}", bytes.size() - 1, bracketed(shape)));
  }
  // One blank ends the header, but some writers make that a CRLF.
  const bool has_crlf = bytes.starts_with("\r\n") && bytes.size() == count * sizeof(float) + 2;
  std::vector<float> values(count);
  std::memcpy(values.data(), &bytes[has_crlf ? 2 : 1], count * sizeof(float));
  for (float& value : values)
    value = is_big_endian ? std::bit_cast<float>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value))) : value;
  flip_rows(values, shape[0]);
  return {shape, std::move(values)};
}

std::string encode_pfm(const Array& array) {
  const Shape& shape = array.shape();
  const bool is_color = shape.size() == 3 && shape[2] == 3;
  if (!is_color && shape.size() != 2) {
    throw Error(fmt::format("a PFM holds shape [H, W] or [H, W, 3], not {}", bracketed(shape)),
                "a .npy file can hold it");
  }
  std::vector<float> values = array.to_vector<float>();
  for (std::int64_t position = 0; position < array.size(); ++position) {
    const double value = array.at(position);
    if (values[position] == value || (array.is_real() && std::isfinite(values[position]))) continue;
    throw Error(
        fmt::format("a PFM holds 32-bit floats, but the value at {} is {}", position_in(shape, position), value),
        "a .npy file can hold it");
  }
  flip_rows(values, shape[0]);
  return fmt::format("P{}\n{} {}\n-1.0\n", is_color ? 'F' : 'f', shape[1], shape[0])
      .append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
}

}  // namespace mrfc
