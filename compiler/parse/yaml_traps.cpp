#include "compiler/parse/yaml_traps.h"

#include <algorithm>
#include <vector>

namespace mrfc {
namespace {

constexpr std::size_t npos = std::string_view::npos;

Span at(std::size_t offset) { return {static_cast<int>(offset), static_cast<int>(offset) + 1}; }

std::size_t line_start(std::string_view source, std::size_t offset) {
  return offset == 0 ? 0 : source.rfind('\n', offset - 1) + 1;
}

std::string_view line_at(std::string_view source, std::size_t start) {
  return source.substr(start, source.find('\n', start) - start);
}

std::size_t indent_at(std::string_view source, std::size_t offset) {
  return line_at(source, line_start(source, offset)).find_first_not_of(' ');
}

/// The innermost bracket that is open where a line starts that is too far left to go on inside it.
void refuse_unclosed_bracket(std::string_view source, std::size_t start) {
  std::vector<std::size_t> open;
  for (std::size_t k = 0; k < start; ++k) {
    if (source[k] == '#') k = source.find('\n', k);
    if (source[k] == '[' || source[k] == '{') open.push_back(k);
    if ((source[k] == ']' || source[k] == '}') && !open.empty()) open.pop_back();
  }
  if (open.empty() || (start < source.size() && indent_at(source, start) > indent_at(source, open.back()))) return;
  throw SpecError{at(open.back()), std::string("this '") + source[open.back()] + "' is never closed"};
}

}  // namespace

SpecError leading_bang(Span span) {
  return {span, "'!' is not an operator, and YAML reads it here as a tag", "write 'not'"};
}

void refuse_unclosed_quote(std::string_view source, std::size_t offset) {
  const char quote = source[offset];
  if (quote != '"' && quote != '\'') return;
  const std::size_t indent = indent_at(source, offset);
  const std::size_t closing = source.find(quote, offset + 1);
  bool swallows_key = closing == npos;
  for (std::size_t end = source.find('\n', offset); end < closing && !swallows_key; end = source.find('\n', end + 1)) {
    const std::string_view line = line_at(source, end + 1);
    swallows_key = line.find_first_not_of(' ') <= indent && line.find(':') != npos;
  }
  if (swallows_key) throw SpecError{at(offset), "this quote is never closed", "close it at the end of the value"};
}

void refuse_split_at_comma(std::string_view text, Span span, bool is_key) {
  if (is_key && text.find(" in ") != npos) {
    throw SpecError{span, "YAML reads this as a new key, since it follows a comma inside { }",
                    "put the whole value in quotes, as in over: \"p, q in n4\""};
  }
  if (std::ranges::count(text, '(') <= std::ranges::count(text, ')')) return;
  throw SpecError{span, "YAML ends this value at the comma or bracket, since it stands inside [ ] or { }",
                  "put the whole expression in quotes"};
}

SpecError explain_syntax_error(std::string_view source, std::size_t offset, const std::string& message) {
  offset = std::min(offset, source.size());
  for (std::size_t colon = source.find(": "); colon < offset; colon = source.find(": ", colon + 1)) {
    if (const std::size_t value = source.find_first_not_of(' ', colon + 1); value != npos)
      refuse_unclosed_quote(source, value);
  }
  const std::size_t start = line_start(source, offset);
  if (message.ends_with("flow not found")) refuse_unclosed_bracket(source, start);
  const std::string_view line = line_at(source, start);
  const std::size_t value = line.find_first_not_of(' ', std::min(line.find(": "), line.size()) + 1);
  const char opening = value == npos ? ' ' : line[value];
  if (opening == '!') return leading_bang(at(start + value));
  if (line.find('?') != npos && line.find(':', line.find('?')) != npos) {
    return {at(start + line.find('?')), "'? :' is not an operator", "write 'a if condition else b'"};
  }
  if (line.find('\t') < line.find_first_not_of(" \t")) {
    return {at(start + line.find('\t')), "YAML does not allow a tab in indentation", "indent with spaces"};
  }
  if (message == "illegal map value" && offset == start + line.find(':') && start > 0 &&
      indent_at(source, start) > indent_at(source, start - 1)) {
    return {{static_cast<int>(start + indent_at(source, start)), static_cast<int>(offset)},
            "this key is indented under one that already has a value",
            "line it up with the keys beside it"};
  }
  std::string hint = "check the indentation, and that each key is followed by ': '";
  if (line.find('{') != npos || opening == '[') {
    hint = "YAML gives [ ], { } and commas their own meaning here: put a type or an expression in quotes";
  } else if (std::string_view("*&@%`").find(opening) != npos || (value != npos && line.find(": ", value) != npos)) {
    hint = "put the value in quotes";
  }
  return {at(offset), "bad YAML: " + message, hint};
}

}  // namespace mrfc
