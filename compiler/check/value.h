// What an expression stands for while it is being checked.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/builder.h"

namespace mrfc {

using ir::Expr;
using ir::Op;

struct Value {
  enum class Kind {
    invalid,  ///< its error has been reported, and whatever uses it stays silent
    numbers,  ///< a scalar, vector or matrix
    pair,     ///< a site that is a pair of sites
    field,
  };

  Kind kind = Kind::invalid;
  Expr element = nullptr;  ///< in terms of one axis variable for each entry of `shape`
  std::vector<Expr> shape;
  int sites = none;  ///< of a site variable: its set
  int array = none;  ///< of a whole input or list param
  int field = none;
  std::vector<Value> members;    ///< of a pair
  std::vector<Expr> maybe_null;  ///< the nullable labels that this may equal
  Span span;

  Value() = default;
  Value(Expr element, std::vector<Expr> shape = {}) : kind(Kind::numbers), element(element), shape(std::move(shape)) {}

  int rank() const { return static_cast<int>(shape.size()); }
};

/// Thrown on meeting an invalid value, whose error is already reported.
struct AlreadyReported {};

/// `value[indices]`, for indices that are in range.
Value subscript(ir::Builder& ir, const Value& value, const std::vector<Expr>& indices);

/// The entry of a value whose every axis is indexed.
inline Expr entry(ir::Builder& ir, const Value& value, const std::vector<Expr>& indices) {
  return subscript(ir, value, indices).element;
}

/// Values of one shape, along a new first axis.
Value stack(ir::Builder& ir, const std::vector<Value>& items);

/// Reduces over every axis.
Expr reduce(ir::Builder& ir, Op loop, const Value& value);

/// The size that two axes share, or null if they differ. A size that is not yet known matches any.
Expr common_extent(ir::Builder& ir, Expr a, Expr b);

/// The shape of an element-wise operation on the values. Throws SpecError at `span` if they do not fit.
std::vector<Expr> common_shape(ir::Builder& ir, const std::vector<Value>& values, Span span, bool broadcast = true);

/// "a number", "a vector of 3" or "a 2 by 2 matrix"
std::string describe_shape(ir::Builder& ir, const std::vector<Expr>& shape);

}  // namespace mrfc
