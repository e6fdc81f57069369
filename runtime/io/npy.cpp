#include "runtime/io/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "mrfc/diagnostic.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic = "\x93NUMPY";

struct Header {
  std::string_view type;  ///< such as "f8"
  bool big_endian = false;
  bool column_major = false;
  Shape shape;
};

Error damaged_header() { return Error("the .npy header is damaged"); }

/// The text after `'key':` in the header's dictionary.
std::string_view entry(std::string_view dictionary, std::string_view key) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  const std::size_t start = colon == std::string_view::npos ? colon : dictionary.find_first_not_of(' ', colon + 1);
  if (start == std::string_view::npos) throw damaged_header();
  return dictionary.substr(start);
}

Shape parse_shape(std::string_view text) {
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) throw damaged_header();
  Shape shape;
  for (text.remove_prefix(1);;) {
    text.remove_prefix(text.find_first_not_of(", L"));
    if (text.starts_with(')')) return shape;
    const auto [end, code] = std::from_chars(text.begin(), text.end(), shape.emplace_back());
    if (code != std::errc() || shape.back() < 0) throw damaged_header();
    text.remove_prefix(end - text.begin());
  }
}

/// Takes the header off the front of `bytes`.
Header take_header(std::string_view& bytes) {
  constexpr std::size_t length_at = 8;
  if (!bytes.starts_with(magic)) throw Error("this is not a .npy file");
  if (bytes.size() < length_at + 4) throw damaged_header();
  const std::size_t length_size = bytes[magic.size()] == 1 ? 2 : 4;
  std::uint32_t length = 0;
  std::memcpy(&length, &bytes[length_at], length_size);
  bytes.remove_prefix(length_at + length_size);
  if (length > bytes.size()) throw damaged_header();
  const std::string_view dictionary = bytes.substr(0, length);
  bytes.remove_prefix(length);

  const std::string_view type = entry(dictionary, "descr");
  if (type.starts_with('[')) throw Error("the array holds records, not numbers", "save one column of it");
  if (type.size() < 4) throw damaged_header();
  return {.type = type.substr(2, type.find(type[0], 2) - 2),
          .big_endian = type[1] == '>',
          .column_major = entry(dictionary, "fortran_order").starts_with("True"),
          .shape = parse_shape(entry(dictionary, "shape"))};
}

template <class T>
std::vector<T> to_row_major(const std::vector<T>& values, const Shape& shape) {
  std::vector<T> reordered(values.size());
  for (std::int64_t position = 0; position < std::ssize(values); ++position) {
    std::int64_t rest = position;
    std::int64_t target = 0;
    for (const std::int64_t extent : shape) {
      target = target * extent + rest % extent;
      rest /= extent;
    }
    reordered[target] = values[position];
  }
  return reordered;
}

template <class Stored, class Convert>
Array decode(const Header& header, std::string_view bytes, Convert convert) {
  const std::int64_t count = element_count(header.shape);
  if (std::cmp_greater(count, bytes.size() / sizeof(Stored))) {
    throw Error(fmt::format("the file is cut short: shape {} needs more than its {} bytes of data",
                            bracketed(header.shape), bytes.size()));
  }
  std::vector<decltype(convert(Stored()))> values(count);
  for (std::int64_t position = 0; position < count; ++position) {
    std::array<char, sizeof(Stored)> stored{};
    std::memcpy(stored.data(), &bytes[position * sizeof(Stored)], sizeof(Stored));
    if (header.big_endian) std::ranges::reverse(stored);
    values[position] = convert(std::bit_cast<Stored>(stored));
  }
  return {header.shape, header.column_major ? to_row_major(values, header.shape) : std::move(values)};
}

template <class Stored, class Held = Stored>
Array decode(const Header& header, std::string_view bytes) {
  return decode<Stored>(header, bytes, [](Stored value) { return static_cast<Held>(value); });
}

std::int64_t to_signed(std::uint64_t value) {
  if (!std::in_range<std::int64_t>(value)) throw Error(fmt::format("{} does not fit a signed 64-bit integer", value));
  return static_cast<std::int64_t>(value);
}

float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const auto fraction = static_cast<float>(bits & 1023);
  float magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >> 15 ? -magnitude : magnitude;
}

}  // namespace

Array decode_npy(std::string_view bytes) {
  const Header header = take_header(bytes);
  const std::string_view type = header.type;
  // Pillow's masks store 255 for true.
  if (type == "b1")
    return decode<std::uint8_t>(header, bytes, [](std::uint8_t flag) -> std::uint8_t { return flag != 0; });
  if (type == "u1") return decode<std::uint8_t>(header, bytes);
  if (type == "u2") return decode<std::uint16_t>(header, bytes);
  if (type == "u4") return decode<std::uint32_t, std::int64_t>(header, bytes);
  if (type == "u8") return decode<std::uint64_t>(header, bytes, to_signed);
  if (type == "i1") return decode<std::int8_t, std::int32_t>(header, bytes);
  if (type == "i2") return decode<std::int16_t, std::int32_t>(header, bytes);
  if (type == "i4") return decode<std::int32_t>(header, bytes);
  if (type == "i8") return decode<std::int64_t>(header, bytes);
  if (type == "f2") return decode<std::uint16_t>(header, bytes, from_half);
  if (type == "f4") return decode<float>(header, bytes);
  if (type == "f8") return decode<double>(header, bytes);
  if (type == "f16" && sizeof(long double) == 16) return decode<long double, double>(header, bytes);
  throw Error(fmt::format("the dtype '{}' is not supported", type),
              type.starts_with('c') ? "save the real and imaginary parts along a last axis"
                                    : "save booleans, integers or floats");
}

std::string encode_npy(const Array& array) {
  return array.visit([&]<class T>(std::span<const T> values) {
    const char integer_kind = std::is_signed_v<T> ? 'i' : 'u';
    std::string dictionary = fmt::format("{{'descr': '<{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                         array.is_real() ? 'f' : integer_kind, sizeof(T),
                                         fmt::join(array.shape(), ", "), array.shape().size() == 1 ? "," : "");
    // The data starts on a multiple of 64 bytes, after a preamble of 10.
    dictionary.append(63 - (dictionary.size() + 10) % 64, ' ') += '\n';
    std::string bytes(magic);
    bytes += {1, 0, static_cast<char>(dictionary.size() & 255), static_cast<char>(dictionary.size() >> 8)};
    return bytes.append(dictionary).append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  });
}

}  // namespace mrfc
