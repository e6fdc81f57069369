// Expressions, and the other small forms that a spec writes inside YAML scalars. The parsers throw SpecError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "compiler/parse/tokens.h"

namespace mrfc {

struct Syntax {
  enum class Kind {
    integer,
    real,
    name,
    list,
    unary,        ///< text: - + not
    binary,       ///< text: the operator, which may be a comparison, `and` or `or`
    chain,        ///< a < b < c, as its `binary` comparisons
    conditional,  ///< parts: then, condition, otherwise
    call,         ///< text: the function
    index,        ///< parts: the array, then the indices
    attribute,    ///< text: its name
    generator,    ///< parts: the element, then `loop` and `filter` clauses
    loop,         ///< text: the variable. parts: the arguments of `range`
    filter,
  };

  Kind kind;
  Span span;
  Span text_span;
  std::string text;
  std::vector<Syntax> parts;
  std::int64_t integer = 0;
  double real = 0;
  int depth = 1;
};

/// A YAML sequence is a list of expressions.
Syntax parse_expression(const Yaml& node);

/// `pixels`, `p in pixels` or `i, j in mesh as e`
struct Binder {
  std::vector<Token> variables;
  Token set;
  std::optional<Token> row;
};
Binder parse_binder(const Yaml& node);

/// `name` or `name(a, b)`
struct Signature {
  Token name;
  bool is_function = false;
  std::vector<Token> formals;
};
Signature parse_signature(const Yaml& node);

}  // namespace mrfc
