#include "compiler/check/linear_algebra.h"

#include <fmt/format.h>

#include <bit>
#include <map>

#include "compiler/limits.h"

namespace mrfc {
namespace {

SpecError bad_shapes(ir::Builder& ir, const char* rule, const std::vector<Value>& values) {
  std::vector<std::string> shapes;
  for (const Value& value : values) shapes.push_back(describe_shape(ir, value.shape));
  return {ir.origin.span, fmt::format("{}, but is given {}", rule, fmt::join(shapes, " and "))};
}

/// Determinants of submatrices, by expansion along the first row. Each is computed once.
class Minors {
 public:
  Minors(ir::Builder& ir, const Value& matrix) : ir_(&ir), matrix_(&matrix) {
    const Expr side = matrix.rank() == 2 ? common_extent(ir, matrix.shape[0], matrix.shape[1]) : nullptr;
    if (!side) throw bad_shapes(ir, "a determinant or inverse needs a square matrix", {matrix});
    // Any size will do until the data tells the true one.
    const std::int64_t size = ir.evaluate_integer(side).value_or(1);
    if (size > limits::matrix_side || size < 1) {
      throw SpecError{ir.origin.span, fmt::format("det and inv take matrices of 1 to {} rows", limits::matrix_side)};
    }
    side_ = static_cast<int>(size);
  }

  int side() const { return side_; }

  /// Of the matrix without the rows and columns whose bits are set.
  Expr without(unsigned rows, unsigned columns) {
    const int row = std::countr_one(rows);
    if (row >= side_) return ir_->real(1);
    Expr& sum = known_[{rows, columns}];
    if (sum) return sum;
    bool is_added = true;
    for (int column = 0; column < side_; ++column) {
      if (columns >> column & 1) continue;
      const Expr factor = entry(*ir_, *matrix_, {ir_->integer(row), ir_->integer(column)});
      const Expr term = ir_->make(Op::mul, {factor, without(rows | 1U << row, columns | 1U << column)});
      sum = sum ? ir_->make(is_added ? Op::add : Op::sub, {sum, term}) : term;
      is_added = !is_added;
    }
    return sum;
  }

 private:
  ir::Builder* ir_;
  const Value* matrix_;
  int side_ = 0;
  std::map<std::pair<unsigned, unsigned>, Expr> known_;
};

}  // namespace

Value matrix_product(ir::Builder& ir, const Value& left, const Value& right) {
  const auto is_operand = [](const Value& value) { return value.rank() == 1 || value.rank() == 2; };
  const Expr inner =
      is_operand(left) && is_operand(right) ? common_extent(ir, left.shape.back(), right.shape.front()) : nullptr;
  if (!inner) throw bad_shapes(ir, "a product of vectors or matrices needs equal inner sizes", {left, right});
  std::vector<Expr> shape(left.shape.begin(), left.shape.end() - 1);
  shape.insert(shape.end(), right.shape.begin() + 1, right.shape.end());
  const Expr sum = ir.loop(Op::loop_sum, inner, [&](Expr k) {
    const Expr a = left.rank() == 1 ? entry(ir, left, {k}) : entry(ir, left, {ir.axis(0), k});
    const Expr b = right.rank() == 1 ? entry(ir, right, {k}) : entry(ir, right, {k, ir.axis(left.rank() - 1)});
    return ir.make(Op::mul, {a, b});
  });
  return {sum, std::move(shape)};
}

Value cross_product(ir::Builder& ir, const Value& left, const Value& right) {
  const Expr length =
      left.rank() == 1 && right.rank() == 1 ? common_extent(ir, left.shape[0], right.shape[0]) : nullptr;
  const auto size = length ? ir.evaluate_integer(length) : 0;
  if (!size) throw AlreadyReported();  // whether the result is a number or a vector is up to the data
  if (*size != 2 && *size != 3) throw bad_shapes(ir, "'cross' needs two vectors of 3, or two of 2", {left, right});
  const auto area = [&](int i, int j) {
    const auto term = [&](int a, int b) {
      return ir.make(Op::mul, {entry(ir, left, {ir.integer(a)}), entry(ir, right, {ir.integer(b)})});
    };
    return Value(ir.make(Op::sub, {term(i, j), term(j, i)}));
  };
  return *size == 2 ? area(0, 1) : stack(ir, {area(1, 2), area(2, 0), area(0, 1)});
}

Value transpose(ir::Builder& ir, const Value& value) {
  std::vector<Expr> axes;
  for (int axis = value.rank(); axis-- > 0;) axes.push_back(ir.axis(axis));
  return {entry(ir, value, axes), {value.shape.rbegin(), value.shape.rend()}};
}

Value determinant(ir::Builder& ir, const Value& matrix) { return Minors(ir, matrix).without(0, 0); }

Value inverse(ir::Builder& ir, const Value& matrix) {
  Minors minors(ir, matrix);
  std::vector<Value> rows;
  for (int row = 0; row < minors.side(); ++row) {
    std::vector<Value> entries;
    for (int column = 0; column < minors.side(); ++column) {
      const Expr minor = minors.without(1U << column, 1U << row);
      entries.emplace_back(
          ir.make(Op::div, {(row + column) % 2 ? ir.make(Op::neg, {minor}) : minor, minors.without(0, 0)}));
    }
    rows.push_back(stack(ir, entries));
  }
  return {stack(ir, rows).element, matrix.shape};
}

Value apply_transform(ir::Builder& ir, const Value& transform, const Value& point) {
  const Expr side = transform.rank() == 2 ? common_extent(ir, transform.shape[0], transform.shape[1]) : nullptr;
  const Expr dim =
      side && point.rank() == 1 ? common_extent(ir, point.shape[0], ir.make(Op::sub, {side, ir.integer(1)})) : nullptr;
  if (!dim) throw bad_shapes(ir, "'apply' needs a square matrix and a point with one entry fewer", {transform, point});
  const auto row_times_point = [&](Expr row) {
    const Expr linear = ir.loop(Op::loop_sum, dim, [&](Expr k) {
      return ir.make(Op::mul, {entry(ir, transform, {row, k}), entry(ir, point, {k})});
    });
    return ir.make(Op::add, {linear, entry(ir, transform, {row, dim})});
  };
  return {ir.make(Op::div, {row_times_point(ir.axis(0)), row_times_point(dim)}), {dim}};
}

}  // namespace mrfc
