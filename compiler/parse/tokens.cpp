#include "compiler/parse/tokens.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/support/text.h"

namespace mrfc {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || (c & 0x80) != 0; }
bool continues_name(char c) { return is_letter(c) || is_digit(c); }

struct Spelling {
  std::string_view text;
  std::string_view fix;  ///< empty where the language has the symbol
};

// A symbol comes before its prefixes.
constexpr Spelling spellings[] = {
    {"===", "write '=='"},
    {"**"},
    {"//"},
    {"=="},
    {"!="},
    {"<="},
    {">="},
    {"&&", "write 'and'"},
    {"||", "write 'or'"},
    {"<>", "write '!='"},
    {"~=", "write '!='"},
    {"<<", "multiply by a power of 2"},
    {">>", "divide by a power of 2 with '//'"},
    {"+"},
    {"-"},
    {"*"},
    {"/"},
    {"%"},
    {"@"},
    {"<"},
    {">"},
    {"("},
    {")"},
    {"["},
    {"]"},
    {","},
    {"."},
    {"^", "write '**' for a power"},
    {"&", "write 'and'"},
    {"|", "write 'or', or abs(x) for |x|"},
    {"!", "write 'not'"},
    {"~", "write 'not'"},
    {"=", "write '==' to compare"},
    {"?", "write 'a if condition else b'"},
    {":", "there are no slices: give fewer indices, or use a generator"},
    {"#", "YAML keeps a comment inside a quoted or folded value: move it above the key"},
    // What comes with a formula pasted from a paper.
    {"\u00D7", "write '*'"},
    {"\u00B7", "write '*'"},
    {"\u2212", "write '-'"},
    {"\u2013", "write '-'"},
    {"\u2264", "write '<='"},
    {"\u2265", "write '>='"},
    {"\u2260", "write '!='"},
    {"\u00B2", "write '** 2'"},
    {"\u00A0", "it is a no-break space: write a plain one"},
};

const Spelling* spelling_at(std::string_view text) {
  const auto* found = std::ranges::find_if(spellings, [&](const Spelling& s) { return text.starts_with(s.text); });
  return found == std::end(spellings) ? nullptr : found;
}

/// Whether the text goes on with a letter or digit. Any character past ASCII is a letter, unless it is a symbol.
bool continues_word(std::string_view text) {
  return !text.empty() && continues_name(text[0]) && ((text[0] & 0x80) == 0 || !spelling_at(text));
}

std::size_t number_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size()) {
    const bool signs_exponent = (text[length] == '-' || text[length] == '+') && !text.starts_with("0x") &&
                                (text[length - 1] == 'e' || text[length - 1] == 'E');
    if (!continues_word(text.substr(length)) && text[length] != '.' && !signs_exponent) break;
    ++length;
  }
  return length;
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && is_letter(text[0]) && std::ranges::all_of(text, continues_name);
}

bool is_keyword(std::string_view text) {
  constexpr std::string_view keywords[] = {"and", "or", "not", "if", "else", "for", "in"};
  return std::ranges::count(keywords, text) > 0;
}

std::vector<Token> tokenize(const Yaml& scalar) {
  const std::string_view text = scalar.text;
  std::vector<Token> tokens;
  for (std::size_t at = 0; (at = text.find_first_not_of(" \t\r\n", at)) != std::string_view::npos;) {
    const std::string_view rest = text.substr(at);
    Token::Kind kind = Token::Kind::symbol;
    std::size_t length = 0;
    if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
      kind = Token::Kind::number;
      length = number_length(rest);
    } else if (continues_word(rest)) {
      while (continues_word(rest.substr(length))) ++length;
      if (!is_keyword(rest.substr(0, length))) kind = Token::Kind::name;
    } else {
      const Spelling* spelling = spelling_at(rest);
      if (!spelling) {
        throw SpecError{scalar.span_of(at, at + 1), fmt::format("unexpected character {:?}", rest[0])};
      }
      length = spelling->text.size();
      if (!spelling->fix.empty()) {
        throw SpecError{scalar.span_of(at, at + length), fmt::format("'{}' is not an operator", spelling->text),
                        std::string(spelling->fix)};
      }
    }
    tokens.push_back({kind, std::string(rest.substr(0, length)), scalar.span_of(at, at + length)});
    at += length;
  }
  tokens.push_back({Token::Kind::end, "", {scalar.span.end, scalar.span.end + 1}});
  return tokens;
}

bool TokenStream::accept(std::string_view symbol) {
  if (!at(symbol)) return false;
  take();
  return true;
}

SpecError TokenStream::unexpected(std::string_view wanted) const {
  const Token& found = peek();
  if (found.kind == Token::Kind::end) return {found.span, fmt::format("expected {}, but the text ends here", wanted)};
  return {found.span, fmt::format("expected {}, not '{}'", wanted, found.text)};
}

const Token& TokenStream::expect(std::string_view symbol) {
  if (!at(symbol)) throw unexpected(fmt::format("'{}'", symbol));
  return take();
}

const Token& TokenStream::expect_name() {
  if (peek().kind != Token::Kind::name) throw unexpected("a name");
  return take();
}

void TokenStream::expect_end() const {
  if (peek().kind != Token::Kind::end) throw unexpected("the end of the text");
}

}  // namespace mrfc
