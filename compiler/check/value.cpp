#include "compiler/check/value.h"

#include <fmt/format.h>

#include "compiler/limits.h"

namespace mrfc {

Value subscript(ir::Builder& ir, const Value& value, const std::vector<Expr>& indices) {
  const auto given = static_cast<int>(indices.size());
  std::unordered_map<Expr, Expr> axes;
  for (int axis = 0; axis < value.rank(); ++axis)
    axes[ir.axis(axis)] = axis < given ? indices[axis] : ir.axis(axis - given);
  Value result(ir.substitute(value.element, axes), {value.shape.begin() + given, value.shape.end()});
  result.maybe_null = value.maybe_null;
  return result;
}

Value stack(ir::Builder& ir, const std::vector<Value>& items) {
  std::vector<Expr> shape = common_shape(ir, items, ir.origin.span, false);
  if (std::ssize(shape) >= limits::rank)
    throw SpecError{ir.origin.span, fmt::format("a value has at most {} axes", limits::rank)};
  std::vector<Expr> inner_axes;
  for (int axis = 1; axis <= std::ssize(shape); ++axis) inner_axes.push_back(ir.axis(axis));
  std::vector<Expr> args{ir.axis(0)};
  std::vector<Expr> maybe_null;
  for (const Value& item : items) {
    args.push_back(entry(ir, item, inner_axes));
    maybe_null.insert(maybe_null.end(), item.maybe_null.begin(), item.maybe_null.end());
  }
  shape.insert(shape.begin(), ir.integer(std::ssize(items)));
  Value result(ir.make(Op::pick, std::move(args)), std::move(shape));
  result.maybe_null = std::move(maybe_null);
  return result;
}

Expr reduce(ir::Builder& ir, Op loop, const Value& value) {
  if (value.rank() == 0) return value.element;
  return ir.loop(loop, value.shape[0], [&](Expr k) { return reduce(ir, loop, subscript(ir, value, {k})); });
}

Expr common_extent(ir::Builder& ir, Expr a, Expr b) {
  const auto first = ir.evaluate_integer(a);
  const auto second = ir.evaluate_integer(b);
  if (first && second && *first != *second) return nullptr;
  return !first || b->is_constant() ? b : a;
}

std::vector<Expr> common_shape(ir::Builder& ir, const std::vector<Value>& values, Span span, bool broadcast) {
  std::vector<Expr> shape = values[0].shape;
  for (const Value& value : values) {
    if (broadcast && value.rank() == 0) continue;
    if (broadcast && shape.empty()) shape = value.shape;
    bool fits = shape.size() == value.shape.size();
    for (std::size_t axis = 0; fits && axis < shape.size(); ++axis) {
      const Expr extent = common_extent(ir, shape[axis], value.shape[axis]);
      fits = extent != nullptr;
      if (fits) shape[axis] = extent;
    }
    if (fits) continue;
    throw SpecError{span, fmt::format("the shapes do not match: {} and {}", describe_shape(ir, shape),
                                      describe_shape(ir, value.shape))};
  }
  return shape;
}

std::string describe_shape(ir::Builder& ir, const std::vector<Expr>& shape) {
  if (shape.empty()) return "a number";
  const char* noun = shape.size() == 1 ? "vector" : shape.size() == 2 ? "matrix" : "array";
  std::vector<std::int64_t> extents;
  for (const Expr extent : shape) {
    const auto known = ir.evaluate_integer(extent);
    if (!known)
      return shape.size() > 2 ? fmt::format("an array with {} axes", shape.size()) : fmt::format("a {}", noun);
    extents.push_back(*known);
  }
  if (shape.size() == 1) return fmt::format("a vector of {}", extents[0]);
  return fmt::format("a {} {}", fmt::join(extents, " by "), noun);
}

}  // namespace mrfc
