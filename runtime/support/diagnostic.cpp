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

}  // namespace

std::string to_string(const Diagnostic& diagnostic) {
  const Location& at = diagnostic.location;
  std::string text = at.file;
  if (at.line > 0) text += fmt::format(":{}:{}", at.line, at.column);
  text += fmt::format("{}error: {}\n", text.empty() ? "" : ": ", diagnostic.message);
  if (at.line > 0) {
    text += fmt::format("{:5} | {}\n", at.line, at.line_text);
    text += fmt::format("      | {}^{}\n", indent_to(at), std::string(std::max(at.length - 1, 0), '~'));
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
