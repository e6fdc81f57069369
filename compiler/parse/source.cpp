#include "compiler/parse/source.h"

#include <algorithm>
#include <string_view>

#include "runtime/support/text.h"

namespace mrfc {
namespace {

int character_count(std::string_view text) { return static_cast<int>(std::ranges::count_if(text, starts_character)); }

}  // namespace

Source::Source(std::string name, std::string text) : name_(std::move(name)), text_(std::move(text)), line_starts_{0} {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text_.starts_with(byte_order_mark)) text_.erase(0, byte_order_mark.size());
  for (int offset = 0; offset < std::ssize(text_); ++offset) {
    // YAML lets a CR alone end a line, and yaml-cpp does not.
    if (text_[offset] == '\r' && text_[offset + 1] != '\n') text_[offset] = '\n';
    if (text_[offset] == '\n' && offset + 1 < std::ssize(text_)) line_starts_.push_back(offset + 1);
  }
}

Location Source::locate(Span span) const {
  const auto next_line = std::ranges::upper_bound(line_starts_, span.begin);
  const int start = *(next_line - 1);
  std::string_view line = std::string_view(text_).substr(start);
  line = line.substr(0, line.find_first_of("\r\n"));
  const std::size_t before = std::min<std::size_t>(span.begin - start, line.size());
  return {.file = name_,
          .line = static_cast<int>(next_line - line_starts_.begin()),
          .column = character_count(line.substr(0, before)) + 1,
          .length = std::max(character_count(line.substr(before, span.end - span.begin)), 1),
          .line_text = std::string(line)};
}

void Reporter::error(Span span, std::string message, std::string hint) {
  constexpr std::size_t most_errors = 100;
  if (diagnostics_.size() >= most_errors) return;
  Location location = source_->locate(span);
  // A define is checked at each use, and would repeat its errors.
  const auto is_here = [&](const Diagnostic& other) {
    return other.location.line == location.line && other.location.column == location.column && other.message == message;
  };
  if (std::ranges::none_of(diagnostics_, is_here))
    diagnostics_.push_back({std::move(location), std::move(message), std::move(hint)});
}

void Reporter::throw_errors() {
  if (diagnostics_.empty()) return;
  std::ranges::stable_sort(diagnostics_, {},
                           [](const Diagnostic& d) { return std::pair(d.location.line, d.location.column); });
  throw Error(std::move(diagnostics_));
}

}  // namespace mrfc
