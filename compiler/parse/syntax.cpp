#include "compiler/parse/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compiler/limits.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Kind = Syntax::Kind;

/// Python's, from loosest to tightest.
enum Level { conditional, disjunction, conjunction, negation, comparison, sum, product, sign, power };

std::optional<Level> level_of(const Token& token) {
  const std::string& text = token.text;
  if (token.kind != Token::Kind::symbol) return std::nullopt;
  if (text == "if") return conditional;
  if (text == "or") return disjunction;
  if (text == "and") return conjunction;
  if (text == "<" || text == "<=" || text == ">" || text == ">=" || text == "==" || text == "!=") return comparison;
  if (text == "+" || text == "-") return sum;
  if (text == "*" || text == "/" || text == "//" || text == "%" || text == "@") return product;
  if (text == "**") return power;
  return std::nullopt;
}

SpecError too_deep(Span span) {
  return {span, fmt::format("the expression is nested more than {} deep", limits::expression_depth),
          "write a long sum as a generator, or split it over several potentials"};
}

Syntax parse_number(const Token& token) {
  Syntax number{.kind = Kind::integer, .span = token.span};
  std::string_view text = token.text;
  const int base = text.starts_with("0x") ? 16 : text.starts_with("0o") ? 8 : 10;
  if (base != 10) text.remove_prefix(2);
  auto result = std::from_chars(text.begin(), text.end(), number.integer, base);
  if (base == 10 && (result.ptr != text.end() || result.ec != std::errc())) {
    number.kind = Kind::real;
    result = std::from_chars(text.begin(), text.end(), number.real);
  }
  if (result.ptr != text.end() || text.empty()) {
    const bool is_product = base == 10 && is_name({result.ptr, text.end()}) && *result.ptr != '_';
    throw SpecError{token.span, fmt::format("'{}' is not a number", token.text),
                    is_product ? "write '*' to multiply" : ""};
  }
  if (result.ec != std::errc())
    throw SpecError{token.span, fmt::format("'{}' is out of range for a number", token.text)};
  return number;
}

class Parser {
 public:
  explicit Parser(const Yaml& scalar) : tokens_(scalar) {}

  Syntax whole() {
    Syntax syntax = expression();
    const Token& rest = tokens_.peek();
    if (rest.kind == Token::Kind::end) return syntax;
    if (tokens_.at(")") || tokens_.at("]"))
      throw SpecError{rest.span, fmt::format("this '{}' closes nothing", rest.text)};
    SpecError error = tokens_.unexpected("an operator");
    if (rest.kind != Token::Kind::symbol || tokens_.at("(")) error.hint = "write '*' to multiply";
    if (tokens_.at(",")) error.hint = "a number has a decimal point, and a vector has brackets: 0.5, [a, b]";
    if (tokens_.at("for")) error.hint = "a generator stands inside a reduction, as in sum(x for k in range(n))";
    throw error;
  }

 private:
  template <class... Parts>
  static std::vector<Syntax> parts(Parts... each) {
    std::vector<Syntax> all;
    (all.push_back(std::move(each)), ...);
    return all;
  }

  Syntax make(Kind kind, Span begin, const Token& word, std::vector<Syntax> parts) const {
    Syntax syntax{kind, tokens_.since(begin), word.span, word.text, std::move(parts)};
    for (const Syntax& part : syntax.parts) syntax.depth = std::max(syntax.depth, part.depth + 1);
    if (syntax.depth > limits::expression_depth) throw too_deep(word.span);
    return syntax;
  }

  /// An expression whose operators bind at least as tightly as `loosest`.
  Syntax expression(int loosest = conditional) {
    const Span begin = tokens_.peek().span;
    if (++nesting_ > limits::expression_depth) throw too_deep(begin);
    Syntax left = prefixed(loosest);
    for (auto level = level_of(tokens_.peek()); level && *level >= loosest; level = level_of(tokens_.peek())) {
      if (*level == comparison) {
        left = comparisons(std::move(left));
        continue;
      }
      const Token& symbol = tokens_.take();
      Syntax right = expression(*level == power ? sign : *level + 1);
      if (*level == conditional) {
        tokens_.expect("else");
        left = make(Kind::conditional, begin, symbol, parts(std::move(left), std::move(right), expression()));
      } else {
        left = make(Kind::binary, begin, symbol, parts(std::move(left), std::move(right)));
      }
    }
    --nesting_;
    return left;
  }

  Syntax comparisons(Syntax left) {
    const Span begin = left.span;
    const Token& first = tokens_.peek();
    std::vector<Syntax> links;
    while (true) {
      const Token& symbol = tokens_.take();
      const Span start = left.span;
      Syntax right = expression(sum);
      links.push_back(make(Kind::binary, start, symbol, parts(std::move(left), std::move(right))));
      if (level_of(tokens_.peek()) != comparison) break;
      // Each middle operand is held twice, which nested chains would compound.
      left = links.back().parts[1];
      if ((copied_ += left.span.end - left.span.begin) > limits::spec_bytes) throw too_deep(left.span);
    }
    return links.size() == 1 ? std::move(links[0]) : make(Kind::chain, begin, first, std::move(links));
  }

  Syntax prefixed(int loosest) {
    const Token& first = tokens_.peek();
    if (loosest <= negation && tokens_.accept("not"))
      return make(Kind::unary, first.span, first, parts(expression(negation)));
    if (tokens_.accept("-") || tokens_.accept("+"))
      return make(Kind::unary, first.span, first, parts(expression(sign)));
    Syntax syntax = primary();
    while (true) {
      const Token& symbol = tokens_.peek();
      if (tokens_.accept("[")) {
        if (tokens_.at("]")) throw tokens_.unexpected("an index");
        syntax = make(Kind::index, first.span, symbol, items("]", parts(std::move(syntax))));
      } else if (tokens_.accept(".")) {
        syntax = make(Kind::attribute, first.span, tokens_.expect_name(), parts(std::move(syntax)));
        if (tokens_.at("("))
          throw SpecError{syntax.span, "there are no modules or methods", fmt::format("write {}(...)", syntax.text)};
      } else {
        return syntax;
      }
    }
  }

  Syntax primary() {
    const Token& first = tokens_.peek();
    if (first.kind == Token::Kind::number) return parse_number(tokens_.take());
    if (tokens_.accept("[")) return make(Kind::list, first.span, first, items("]"));
    if (tokens_.accept("(")) {
      Syntax inner = element();
      if (tokens_.at(",")) throw SpecError{tokens_.peek().span, "there are no tuples", "write a vector as [a, b]"};
      tokens_.expect(")");
      return inner;
    }
    if (first.kind != Token::Kind::name) throw tokens_.unexpected("a value");
    tokens_.take();
    return tokens_.accept("(") ? make(Kind::call, first.span, first, items(")"))
                               : make(Kind::name, first.span, first, {});
  }

  /// Appends the comma-separated expressions up to `closing`.
  std::vector<Syntax> items(std::string_view closing, std::vector<Syntax> all = {}) {
    while (!tokens_.accept(closing)) {
      all.push_back(element());
      if (!tokens_.at(closing) && !tokens_.accept(",")) throw tokens_.unexpected(fmt::format("',' or '{}'", closing));
    }
    return all;
  }

  /// An expression, or a generator that starts with one.
  Syntax element() {
    Syntax first = expression();
    const Token& keyword = tokens_.peek();
    if (!tokens_.at("for")) return first;
    const Span begin = first.span;
    std::vector<Syntax> all = parts(std::move(first));
    while (tokens_.at("for") || tokens_.at("if")) {
      const Token& word = tokens_.take();
      all.push_back(word.text == "for" ? loop(word)
                                       : make(Kind::filter, word.span, word, parts(expression(disjunction))));
      if (std::ssize(all) > limits::expression_depth) throw too_deep(word.span);
    }
    return make(Kind::generator, begin, keyword, std::move(all));
  }

  Syntax loop(const Token& keyword) {
    const Token& variable = tokens_.expect_name();
    tokens_.expect("in");
    Syntax range = expression(disjunction);
    if (range.kind != Kind::call || range.text != "range" || range.parts.empty() || range.parts.size() > 3) {
      throw SpecError{range.span, "a generator runs over range(stop), range(start, stop) or range(start, stop, step)"};
    }
    return make(Kind::loop, keyword.span, variable, std::move(range.parts));
  }

  TokenStream tokens_;
  int nesting_ = 0;
  std::size_t copied_ = 0;
};

const Yaml& require_scalar(const Yaml& node, const char* example) {
  if (node.kind != Yaml::Kind::scalar) throw SpecError{node.span, fmt::format("expected {}", example)};
  return node;
}

}  // namespace

Syntax parse_expression(const Yaml& node) {
  if (node.kind == Yaml::Kind::empty) throw SpecError{node.span, "the value is missing"};
  if (node.kind == Yaml::Kind::sequence) {
    Syntax list{.kind = Kind::list, .span = node.span, .text_span = node.span};
    for (const Yaml::Pointer& item : node.items) list.parts.push_back(parse_expression(*item));
    return list;
  }
  const std::string text = lower_case(require_scalar(node, "an expression, not a mapping").text);
  if (text == ".inf" || text == "+.inf" || text == "-.inf") {
    return {.kind = Kind::real, .span = node.span, .real = text[0] == '-' ? -INFINITY : INFINITY};
  }
  return Parser(node).whole();
}

Binder parse_binder(const Yaml& node) {
  TokenStream tokens(require_scalar(node, "a form such as 'p in pixels'"));
  if (tokens.at("(")) throw SpecError{tokens.peek().span, "the variables take no parentheses", "write 'p, q in ...'"};
  Binder binder{.set = tokens.expect_name()};
  if (tokens.peek().kind == Token::Kind::end) return binder;
  binder.variables.push_back(binder.set);
  while (tokens.accept(",")) binder.variables.push_back(tokens.expect_name());
  tokens.expect("in");
  binder.set = tokens.expect_name();
  if (tokens.peek().text == "as") {
    tokens.take();
    binder.row = tokens.expect_name();
  }
  tokens.expect_end();
  return binder;
}

Signature parse_signature(const Yaml& node) {
  TokenStream tokens(node);
  Signature signature{.name = tokens.expect_name(), .is_function = tokens.accept("(")};
  while (signature.is_function && !tokens.accept(")")) {
    if (!signature.formals.empty()) tokens.expect(",");
    signature.formals.push_back(tokens.expect_name());
  }
  tokens.expect_end();
  return signature;
}

}  // namespace mrfc
