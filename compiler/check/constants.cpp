#include "compiler/check/constants.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/limits.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

Value check_fixed(Context& context, const Syntax& syntax, const std::string& place, MayRead may_read) {
  Expressions expressions(context, place);
  Value value = expressions.check(syntax);
  const Expr element = expressions.numbers(value).element;
  if (element->reads_labels) throw SpecError{syntax.span, fmt::format("{} may not read labels", place)};
  if (element->reads_inputs && may_read != MayRead::inputs_too) {
    throw SpecError{syntax.span, fmt::format("{} may use only params and dimensions", place)};
  }
  return value;
}

/// The value of a fixed expression, or nothing if it depends on data that is not given.
std::optional<double> evaluate(Context& context, Expr expr, Span span, const std::string& place) {
  const Expr constant = context.ir.evaluate(expr);
  if (constant && !std::isnan(constant->value())) return constant->value();
  const auto is_unbound = [&](Expr node) { return ir::is_unbound(context.description, node); };
  if (std::ranges::any_of(ir::nodes_of({expr}), is_unbound)) return std::nullopt;
  throw SpecError{span, fmt::format("{} has no value", place),
                  "look for a division by zero, an overflow or an index out of range"};
}

Constants evaluate_entries(Context& context, const Value& value, const std::string& place) {
  ir::Builder& ir = context.ir;
  Constants result{.type = value.element->type};
  for (const Expr extent : value.shape) result.shape.push_back(ir.evaluate_integer(extent).value_or(unknown));
  result.is_known = std::ranges::count(result.shape, unknown) == 0;
  if (value.array != none && context.description.arrays[value.array].data()) {
    result.values = context.description.arrays[value.array].to_vector<double>();
    return result;
  }
  const std::function<void(const Value&)> append = [&](const Value& part) {
    if (part.rank() == 0) {
      const auto number = evaluate(context, part.element, value.span, place);
      result.is_known &= number.has_value();
      result.values.push_back(number.value_or(0));
      return;
    }
    const std::int64_t count = result.shape[value.rank() - part.rank()];
    for (std::int64_t k = 0; k < count; ++k) append(subscript(ir, part, {ir.integer(k)}));
  };
  append(value);
  return result;
}

}  // namespace

Value add_constant_array(Context& context, const std::string& name, const Constants& constants) {
  std::vector<Expr> shape;
  for (const std::int64_t extent : constants.shape) shape.push_back(context.ir.integer(extent));
  Array array = constants.is_known ? Array(constants.shape, constants.values) : Array();
  if (constants.is_known && constants.type != ValueType::real) array = narrowest_integers(array);
  return context.add_array(name, std::move(array), constants.type, std::move(shape), Border::error);
}

Constants check_constants(Context& context, const Syntax& syntax, const std::string& place, MayRead may_read) {
  if (syntax.kind != Syntax::Kind::list || syntax.parts.empty()) {
    Constants result = evaluate_entries(context, check_fixed(context, syntax, place, may_read), place);
    const auto is_exact = [](double value) { return std::abs(value) <= 0x1p53; };
    if (!std::ranges::all_of(result.values, is_exact)) result.type = ValueType::real;
    return result;
  }
  std::optional<Constants> list;
  bool is_valid = true;
  for (const Syntax& part : syntax.parts) {
    is_valid &= context.attempt([&] {
      const Constants item = check_constants(context, part, place, may_read);
      if (!list) list = Constants{.shape = item.shape};
      if (item.shape != list->shape && item.is_known && list->is_known) {
        throw SpecError{part.span, fmt::format("the rows of {} differ in length", place)};
      }
      list->values.insert(list->values.end(), item.values.begin(), item.values.end());
      list->type = std::max(list->type, item.type);
      list->is_known &= item.is_known;
    });
  }
  if (!is_valid || !list) throw AlreadyReported();
  if (std::ssize(list->shape) >= limits::rank)
    throw SpecError{syntax.span, fmt::format("a value has at most {} axes", limits::rank)};
  list->shape.insert(list->shape.begin(), std::ssize(syntax.parts));
  return *list;
}

std::optional<double> check_number(Context& context, const Yaml& node, const std::string& place, double least) {
  const Constants number = check_constants(context, parse_expression(node), place);
  if (!number.shape.empty()) throw SpecError{node.span, fmt::format("{} is one number, not a list", place)};
  if (!number.is_known) return std::nullopt;
  if (number.values[0] < least)
    throw SpecError{node.span, fmt::format("{} must be at least {}, but is {}", place, least, number.values[0])};
  return number.values[0];
}

Whole check_whole(Context& context, const Yaml& node, const std::string& place, std::int64_t least, std::int64_t most) {
  const std::optional<double> number = check_number(context, node, place, static_cast<double>(least));
  if (number && *number > static_cast<double>(most)) {
    throw SpecError{node.span, fmt::format("{} must be at most {}, but is {}", place, most, *number)};
  }
  if (number && *number != std::floor(*number)) {
    throw SpecError{node.span, fmt::format("{} must be a whole number, but is {}", place, *number),
                    node.text.find('/') == std::string::npos ? "" : "'//' divides and rounds down"};
  }
  const Expr expr = check_fixed(context, parse_expression(node), place, MayRead::params_and_dimensions).element;
  return {expr->is_real() ? context.ir.make(Op::to_int, {expr}) : expr,
          number ? std::optional(static_cast<std::int64_t>(*number)) : std::nullopt};
}

const std::vector<Yaml::Pointer>& items_of(const Yaml& node, std::size_t least, std::size_t most,
                                           std::string_view example) {
  if (node.kind != Yaml::Kind::sequence || node.items.size() < least || node.items.size() > most) {
    throw SpecError{node.span, fmt::format("expected {}", example)};
  }
  return node.items;
}

}  // namespace mrfc
