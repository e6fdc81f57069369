#include "mrfc/diagnostic.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// Blanks as wide as the text before the column. Tabs are kept so that the caret lines up at any tab width.
std::string indent_to(const Location& location) {
  std::string indent;
  for (const char byte : location.line_text) {
    if (std::ssize(indent) + 1 >= location.column) break;
    if (starts_character(byte)) indent += byte == '\t' ? '\t' : ' ';
  }
  return indent;
}

/// A line of a data file may hold a whole table, so only the part around the place is shown.
Location excerpt(Location location) {
  constexpr int margin = 100;
  const int skipped = location.column > 2 * margin ? location.column - 1 - margin : 0;
  std::string shown = skipped > 0 ? "..." : "";
  location.column += static_cast<int>(shown.size()) - skipped;
  location.length = std::min(location.length, 2 * margin);
  int character = 0;
  for (const char byte : location.line_text) {
    character += starts_character(byte);
    if (character - skipped > location.column + 2 * margin) {
      shown += "...";
      break;
    }
    if (character > skipped) shown += static_cast<unsigned char>(byte) < ' ' && byte != '\t' ? '?' : byte;
  }
  location.line_text = std::move(shown);
  return location;
}

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  std::string text = at.file;
  if (at.line > 0) text += fmt::format(":{}:{}", at.line, at.column);
  text += fmt::format("{}error: {}\n", text.empty() ? "" : ": ", diagnostic.message);
  if (at.line > 0) {
    const Location shown = excerpt(at);
    text += fmt::format("{:5} | {}\n", at.line, shown.line_text);
    text += fmt::format("      | {}^{}\n", indent_to(shown), std::string(std::max(shown.length - 1, 0), '~'));
  }
  if (!diagnostic.hint.empty()) text += fmt::format("      = {}\n", diagnostic.hint);
  return text;
}

std::string to_string(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += to_string(diagnostic);
  return text;
}

Error::Error(Diagnostics diagnostics)
    : std::runtime_error(to_string(diagnostics)), diagnostics_(std::move(diagnostics)) {}

Error::Error(std::string message, std::string hint) : Error(Location{}, std::move(message), std::move(hint)) {}

Error::Error(Location location, std::string message, std::string hint)
    : Error(Diagnostics{{std::move(location), std::move(message), std::move(hint)}}) {}

}  // namespace mrfc
