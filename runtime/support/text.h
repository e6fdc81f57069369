// Wording shared by messages.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "mrfc/array.h"

namespace mrfc {

/// False for the continuation bytes of UTF-8.
inline bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) != 0x80; }

std::string lower_case(std::string_view text);

/// "[2, 3]"
template <class Range>
std::string bracketed(const Range& items) {
  return fmt::format("[{}]", fmt::join(items, ", "));
}

/// "a, b or c"
std::string listed(const std::vector<std::string>& items, std::string_view conjunction = "or");

/// "1 site", "2 sites"
std::string counted(std::int64_t count, std::string_view noun, std::string_view plural = {});

/// "a field", "an input"
std::string with_article(std::string_view noun);

/// The indices of a row-major position, as "[y, x]".
std::string position_in(const Shape& shape, std::int64_t position);

/// The candidate that `name` most likely misspells, if one is close enough to be believable.
std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& candidates);

/// "did you mean 'x'?" where a candidate is close, else the candidates, as "the inputs are: a, b".
std::string suggest_or_list(std::string_view name, const std::vector<std::string>& candidates, std::string_view plural);

/// Throws a usage error, such as "the spec has no field 'x'", unless `name` is one of `names`.
void require_known(const std::string& name, const std::vector<std::string>& names, std::string_view noun);

/// The `name` member of each item.
template <class Range>
std::vector<std::string> names_of(const Range& items) {
  std::vector<std::string> names;
  for (const auto& item : items) names.emplace_back(item.name);
  return names;
}

}  // namespace mrfc
