#include "runtime/support/text.h"

#include <algorithm>
#include <cstdlib>

#include "runtime/support/error.h"

namespace mrfc {
namespace {

/// Edits needed to turn one word into the other. Swapping two neighbors counts as one.
int edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<int>> edits(a.size() + 1, std::vector<int>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      int& best = edits[i][j] = static_cast<int>(i + j);
      if (i == 0 || j == 0) continue;
      best = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        best = std::min(best, edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter += 'a' - 'A';
  }
  return lower;
}

std::string listed(const std::vector<std::string>& items, std::string_view conjunction) {
  if (items.size() < 2) return items.empty() ? "" : items.front();
  return fmt::format("{} {} {}", fmt::join(items.begin(), items.end() - 1, ", "), conjunction, items.back());
}

std::string counted(std::int64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  return plural.empty() ? fmt::format("{} {}s", count, noun) : fmt::format("{} {}", count, plural);
}

std::string with_article(std::string_view noun) {
  return fmt::format("{} {}", noun.find_first_of("aeiou") == 0 ? "an" : "a", noun);
}

std::string position_in(const Shape& shape, std::int64_t position) {
  Shape indices(shape.size());
  for (std::size_t axis = shape.size(); axis-- > 0; position /= shape[axis]) indices[axis] = position % shape[axis];
  return bracketed(indices);
}

std::optional<std::string> nearest_name(std::string_view name, const std::vector<std::string>& candidates) {
  constexpr std::size_t longest_compared = 64;
  if (name.size() > longest_compared) return std::nullopt;
  std::optional<std::string> nearest;
  int leeway = std::min(static_cast<int>(name.size()) / 3, 3);
  for (const std::string& candidate : candidates) {
    if (std::abs(std::ssize(candidate) - std::ssize(name)) > leeway) continue;
    const int distance = edit_distance(lower_case(name), lower_case(candidate));
    if (distance > leeway) continue;
    nearest = candidate;
    leeway = distance - 1;
  }
  return nearest;
}

std::string suggest_or_list(std::string_view name, const std::vector<std::string>& candidates,
                            std::string_view plural) {
  if (const auto nearest = nearest_name(name, candidates)) return fmt::format("did you mean '{}'?", *nearest);
  if (candidates.empty()) return fmt::format("there are no {}", plural);
  return fmt::format("the {} are: {}", plural, fmt::join(candidates, ", "));
}

void require_known(const std::string& name, const std::vector<std::string>& names, std::string_view noun) {
  if (std::ranges::count(names, name) > 0) return;
  throw usage_error(fmt::format("the spec has no {} '{}'", noun, name),
                    suggest_or_list(name, names, fmt::format("{}s", noun)));
}

}  // namespace mrfc
