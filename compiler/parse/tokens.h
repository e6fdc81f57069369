// The words of an expression.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/parse/yaml.h"

namespace mrfc {

struct Token {
  enum class Kind { name, number, symbol, end };  ///< keywords are symbols
  Kind kind;
  std::string text;
  Span span;
};

/// The last token is `end`. Throws SpecError for an operator of another language or a stray character.
std::vector<Token> tokenize(const Yaml& scalar);

bool is_name(std::string_view text);
bool is_keyword(std::string_view text);

/// Reads tokens in order. The `expect` functions throw SpecError.
class TokenStream {
 public:
  explicit TokenStream(const Yaml& scalar) : tokens_(tokenize(scalar)) {}

  const Token& peek() const { return tokens_[next_]; }
  bool at(std::string_view symbol) const { return peek().kind == Token::Kind::symbol && peek().text == symbol; }
  const Token& take() { return tokens_[peek().kind == Token::Kind::end ? next_ : next_++]; }
  bool accept(std::string_view symbol);
  const Token& expect(std::string_view symbol);
  const Token& expect_name();
  void expect_end() const;
  /// The span from `begin` to the last token taken.
  Span since(Span begin) const { return {begin.begin, tokens_[next_ - 1].span.end}; }
  SpecError unexpected(std::string_view wanted) const;

 private:
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
};

}  // namespace mrfc
