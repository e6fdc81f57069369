#include "compiler/check/expressions.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/builtins.h"
#include "compiler/check/indexing.h"
#include "compiler/check/linear_algebra.h"
#include "compiler/limits.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using Kind = Syntax::Kind;

/// Shrinks a vector back to its present size at the end of a scope.
template <class T>
class Truncate {
 public:
  explicit Truncate(std::vector<T>& items) : items_(&items), size_(items.size()) {}
  Truncate(const Truncate&) = delete;
  ~Truncate() { items_->resize(size_); }

 private:
  std::vector<T>* items_;
  std::size_t size_;
};

Expr power(ir::Builder& ir, Expr base, Expr exponent) {
  const Expr known = exponent->is_real() ? nullptr : ir.evaluate(exponent);
  const bool stays_whole = !exponent->is_real() && (exponent->range.low >= 0 || (known && known->index >= 0));
  return ir.make(Op::pow, {base, stays_whole ? exponent : ir.to_real(exponent)});
}

}  // namespace

Value Expressions::check(const Yaml& node) {
  Value value;
  context_->attempt([&] { value = check(parse_expression(node)); });
  return value;
}

Value Expressions::check(const Syntax& syntax) {
  Value value;
  if (++context_->checked_operations > limits::operations + 1) return value;
  ++depth_;
  context_->attempt([&] {
    if (context_->checked_operations > limits::operations || depth_ > limits::expanded_depth) {
      context_->checked_operations = limits::operations + 1;
      throw SpecError{syntax.span,
                      fmt::format("with its defines expanded, the spec has more than {} operations or {} levels",
                                  limits::operations, limits::expanded_depth)};
    }
    ir().origin.span = syntax.span;
    value = dispatch(syntax);
  });
  --depth_;
  value.span = syntax.span;
  return value;
}

std::vector<Value> Expressions::check_all(const std::vector<Syntax>& parts) {
  const Span whole = ir().origin.span;
  std::vector<Value> values;
  for (const Syntax& part : parts) values.push_back(check(part));
  if (std::ranges::count(values, Value::Kind::invalid, &Value::kind) > 0) throw AlreadyReported();
  ir().origin.span = whole;
  return values;
}

Value Expressions::dispatch(const Syntax& syntax) {
  switch (syntax.kind) {
    case Kind::integer: return ir().integer(syntax.integer);
    case Kind::real: return ir().real(syntax.real);
    case Kind::name: return name(syntax);
    case Kind::list: {
      if (syntax.parts.empty()) throw SpecError{syntax.span, "a vector needs at least one entry"};
      if (syntax.parts[0].kind == Kind::generator) {
        throw SpecError{syntax.span, "a generator cannot build a vector",
                        "reduce it without the brackets, as in sum(x for k in range(n))"};
      }
      const std::vector<Value> items = check_all(syntax.parts);
      for (const Value& item : items) comparable(item);
      return stack(ir(), items);
    }
    case Kind::unary: return unary(syntax);
    case Kind::binary: return syntax.text == "and" || syntax.text == "or" ? logical(syntax) : binary(syntax);
    case Kind::chain: return chain(syntax);
    case Kind::conditional: return conditional(syntax);
    case Kind::call: return call(syntax);
    case Kind::index: {
      const std::vector<Value> parts = check_all(syntax.parts);
      return index_value(*this, parts[0], {parts.begin() + 1, parts.end()}, syntax.span);
    }
    case Kind::attribute: return attribute_of(*this, check_all(syntax.parts)[0], syntax);
    default: throw SpecError{syntax.span, "a generator stands only inside sum, mean, min, max, all or any"};
  }
}

const Value& Expressions::comparable(const Value& value) const {
  switch (value.kind) {
    case Value::Kind::invalid: throw AlreadyReported();
    case Value::Kind::pair:
      throw SpecError{value.span, "this site is a pair, not a number", "use its .first or .second"};
    case Value::Kind::field: {
      const std::string& field = context_->description.fields[value.field].name;
      throw SpecError{value.span, fmt::format("the field '{}' needs a site", field),
                      fmt::format("write {}[site]", field)};
    }
    case Value::Kind::numbers: break;
  }
  return value;
}

std::vector<Expr> Expressions::unresolved_nulls(const Value& value) const {
  std::vector<Expr> labels = value.maybe_null;
  std::erase_if(labels, [&](Expr label) {
    return std::ranges::count(not_null_, label) + std::ranges::count(not_null_, nullptr) > 0;
  });
  return labels;
}

const Value& Expressions::numbers(const Value& value) const {
  if (unresolved_nulls(comparable(value)).empty()) return value;
  throw SpecError{value.span, "this label may be NULL, which is neither a number nor an index",
                  "rule it out first, as in 'when: f[i] != NULL' or 'x if f[i] != NULL else y'"};
}

Expr Expressions::scalar(const Value& value) const {
  if (numbers(value).rank() == 0) return value.element;
  throw SpecError{value.span,
                  fmt::format("expected a number in {}, but this is {}", place_, describe_shape(ir(), value.shape)),
                  "index it, or reduce it with sum or norm"};
}

Expr Expressions::condition(const Value& value) const {
  if (numbers(value).rank() == 0) return ir().truth(value.element);
  throw SpecError{value.span, fmt::format("expected one condition, but this is {}", describe_shape(ir(), value.shape)),
                  "reduce it with all(...) or any(...)"};
}

Value Expressions::elementwise(const std::vector<Value>& values,
                               const std::function<Expr(const std::vector<Expr>&)>& operation) const {
  std::vector<Expr> elements;
  for (const Value& value : values) elements.push_back(numbers(value).element);
  std::vector<Expr> shape = common_shape(ir(), values, ir().origin.span);
  return {operation(elements), std::move(shape)};
}

SpecError Expressions::unknown_name(const Syntax& syntax, bool is_call) const {
  std::vector<std::string> candidates = is_call ? builtin_function_names() : builtin_constant_names();
  for (const auto& [name, symbol] : context_->symbols) {
    const bool is_set = symbol.kind == Symbol::Kind::sites || symbol.kind == Symbol::Kind::neighborhood;
    if (is_call ? symbol.kind == Symbol::Kind::define : !is_set) candidates.push_back(name);
  }
  for (const auto& [name, value] : locals_) {
    if (!is_call) candidates.push_back(name);
  }
  std::string hint = foreign_name_hint(syntax.text);
  if (const auto nearest = nearest_name(syntax.text, candidates); nearest && hint.empty()) {
    const auto symbol = context_->symbols.find(*nearest);
    const bool is_declared = symbol != context_->symbols.end();
    hint = fmt::format("did you mean {}'{}'?", is_declared ? fmt::format("the {} ", noun_of(symbol->second.kind)) : "",
                       *nearest);
  }
  return {syntax.text_span, fmt::format("unknown {} '{}' in {}", is_call ? "function" : "name", syntax.text, place_),
          hint};
}

Value Expressions::name(const Syntax& syntax) {
  for (auto local = locals_.rbegin(); local != locals_.rend(); ++local) {
    if (local->first == syntax.text) return local->second;
  }
  const auto found = context_->symbols.find(syntax.text);
  if (found == context_->symbols.end()) {
    if (is_builtin_constant(syntax.text)) return builtin_constant(ir(), syntax.text);
    if (std::ranges::count(builtin_function_names(), syntax.text) == 0) throw unknown_name(syntax, false);
    throw SpecError{syntax.span, fmt::format("'{}' is a function, not a value", syntax.text),
                    fmt::format("write {}(...)", syntax.text)};
  }
  const Symbol& symbol = found->second;
  if (symbol.is_contested) throw AlreadyReported();
  if (symbol.kind == Symbol::Kind::sites || symbol.kind == Symbol::Kind::neighborhood) {
    throw SpecError{syntax.span, fmt::format("'{}' is a {}, not a value", syntax.text, noun_of(symbol.kind))};
  }
  if (symbol.kind != Symbol::Kind::define) return symbol.value;
  Define& define = context_->defines[symbol.index];
  if (!define.signature.formals.empty()) {
    throw SpecError{syntax.span, fmt::format("'{}' takes {}", syntax.text,
                                             counted(std::ssize(define.signature.formals), "argument"))};
  }
  return expand(define, {}, syntax.span);
}

Value Expressions::unary(const Syntax& syntax) {
  const std::vector<Value> operand = check_all(syntax.parts);
  if (syntax.text == "not") return ir().make(Op::logical_not, {condition(operand[0])});
  return elementwise(operand, [&](const auto& x) { return syntax.text == "-" ? ir().make(Op::neg, x) : x[0]; });
}

Value Expressions::binary(const Syntax& syntax) {
  static const std::map<std::string, Op> arithmetic{{"+", Op::add}, {"-", Op::sub}, {"*", Op::mul},
                                                    {"/", Op::div}, {"%", Op::mod}, {"//", Op::floor_div}};
  const std::vector<Value> operands = check_all(syntax.parts);
  if (syntax.text == "@") return matrix_product(ir(), numbers(operands[0]), numbers(operands[1]));
  if (syntax.text == "**") return elementwise(operands, [&](const auto& x) { return power(ir(), x[0], x[1]); });
  const auto op = arithmetic.find(syntax.text);
  if (op == arithmetic.end()) return compare(syntax.text, operands[0], operands[1]);
  return elementwise(operands, [&](const auto& x) { return ir().make(op->second, x); });
}

Value Expressions::compare(const std::string& symbol, const Value& left, const Value& right) const {
  const bool is_equality = symbol == "==" || symbol == "!=";
  if (is_equality && left.kind == Value::Kind::pair && right.kind == Value::Kind::pair) {
    const auto same = [&](int k) {
      return reduce(ir(), Op::loop_min, compare("==", left.members[k], right.members[k]));
    };
    const Expr equal = ir().both(same(0), same(1));
    return symbol == "==" ? equal : ir().make(Op::logical_not, {equal});
  }
  std::vector<Expr> args{comparable(left).element, comparable(right).element};
  if (symbol[0] == '>') std::swap(args[0], args[1]);
  const Op order = symbol.size() == 1 ? Op::less : Op::less_equal;
  std::vector<Expr> shape = common_shape(ir(), {left, right}, ir().origin.span);
  return {ir().make(is_equality ? (symbol == "==" ? Op::equal : Op::not_equal) : order, args), std::move(shape)};
}

void Expressions::assume(Expr condition, bool outcome) {
  if (!condition) return not_null_.push_back(nullptr);
  // The second pass finds what an earlier part says in the light of a later one, as in `a == b and b != NULL`.
  for (int pass = 0; pass < 2; ++pass) {
    std::set<std::pair<Expr, bool>> seen;
    deduce(condition, outcome, seen);
  }
}

void Expressions::deduce(Expr condition, bool outcome, std::set<std::pair<Expr, bool>>& seen) {
  if (!seen.emplace(condition, outcome).second) return;
  const std::vector<Expr>& args = condition->args;
  const auto is_label = [&](Expr e) { return e->range.low >= 0 || std::ranges::count(not_null_, e) > 0; };
  switch (condition->op) {
    case Op::logical_not: return deduce(args[0], !outcome, seen);
    case Op::select:
      // Of `and` and `or`, only one outcome says something about both operands.
      for (const int branch : {1, 2}) {
        if (!args[3 - branch]->equals(!outcome)) continue;
        deduce(args[0], branch == 1, seen);
        deduce(args[branch], outcome, seen);
      }
      return;
    case Op::equal:
    case Op::not_equal:
      for (const int side : {0, 1}) {
        const bool are_equal = (condition->op == Op::equal) == outcome;
        if (are_equal ? is_label(args[1 - side]) : args[1 - side]->equals(-1)) not_null_.push_back(args[side]);
      }
      return;
    case Op::less:
    case Op::less_equal: {
      const Expr lower = args[outcome ? 0 : 1];
      const bool is_strict = (condition->op == Op::less) == outcome;
      if (!lower->is_real() && (is_label(lower) || (is_strict && lower->range.low >= -1)))
        not_null_.push_back(args[outcome ? 1 : 0]);
      return;
    }
    default: return;
  }
}

Expr Expressions::check_condition(const Syntax& syntax) {
  Expr result = nullptr;
  context_->attempt([&] { result = condition(check(syntax)); });
  return result;
}

Value Expressions::check_guarded(const Syntax& syntax, Expr guard, bool outcome) {
  const Truncate facts(not_null_);
  assume(guard, outcome);
  Value value = check(syntax);
  value.maybe_null = unresolved_nulls(value);
  return value;
}

Value Expressions::logical(const Syntax& syntax) {
  const bool is_and = syntax.text == "and";
  const Value left = check(syntax.parts[0]);
  Expr guard = nullptr;
  context_->attempt([&] { guard = condition(left); });
  const Value right = check_guarded(syntax.parts[1], guard, is_and);
  condition(right);
  if (!guard) throw AlreadyReported();
  // As in Python, the result is the operand that decides it.
  const Expr decided = left.element == guard ? ir().boolean(!is_and) : left.element;
  return is_and ? ir().select(guard, right.element, decided) : ir().select(guard, decided, right.element);
}

Value Expressions::chain(const Syntax& syntax) {
  Expr all = ir().boolean(true);
  for (const Syntax& link : syntax.parts) all = ir().both(all, condition(check_guarded(link, all, true)));
  return all;
}

Value Expressions::conditional(const Syntax& syntax) {
  const Expr guard = check_condition(syntax.parts[1]);
  const Value then = check_guarded(syntax.parts[0], guard, true);
  const Value otherwise = check_guarded(syntax.parts[2], guard, false);
  if (!guard) throw AlreadyReported();
  const std::function<Value(const Value&, const Value&)> choose = [&](const Value& a, const Value& b) {
    Value result = a;
    result.array = none;
    if (a.sites != b.sites) result.sites = none;
    if (a.kind == Value::Kind::pair && result.sites != none) {
      for (const int k : {0, 1}) result.members[k] = choose(a.members[k], b.members[k]);
      return result;
    }
    result.shape = common_shape(ir(), {comparable(a), comparable(b)}, syntax.span);
    result.element = ir().select(guard, a.element, b.element);
    result.maybe_null.insert(result.maybe_null.end(), b.maybe_null.begin(), b.maybe_null.end());
    if (!result.maybe_null.empty()) result.maybe_null = {result.element};
    return result;
  };
  return choose(then, otherwise);
}

Value Expressions::call(const Syntax& syntax) {
  const auto found = context_->symbols.find(syntax.text);
  const bool is_declared = found != context_->symbols.end();
  if (is_declared && found->second.is_contested) throw AlreadyReported();
  if (is_declared && found->second.kind == Symbol::Kind::define) {
    Define& define = context_->defines[found->second.index];
    const std::vector<Value> arguments = check_all(syntax.parts);
    require_argument_count(syntax, define.signature.formals.size(), define.signature.formals.size());
    return expand(define, arguments, syntax.text_span);
  }
  if (std::ranges::count(builtin_function_names(), syntax.text) > 0) return call_builtin(*this, syntax);
  for (const Syntax& argument : syntax.parts) {
    if (argument.kind != Kind::generator) check(argument);
  }
  if (!is_declared) throw unknown_name(syntax, true);
  const Symbol::Kind kind = found->second.kind;
  throw SpecError{
      syntax.text_span, fmt::format("'{}' is {}, not a function", syntax.text, with_article(noun_of(kind))),
      kind == Symbol::Kind::input || kind == Symbol::Kind::field ? "index it with [ ]" : "write '*' to multiply"};
}

Value Expressions::expand(Define& define, const std::vector<Value>& arguments, Span use) {
  const std::string& name = define.signature.name.text;
  if (define.is_expanding)
    throw SpecError{use, fmt::format("'{}' is defined in terms of itself", name), "a define cannot be recursive"};
  if (!define.body) throw AlreadyReported();
  Expressions inner(*context_, fmt::format("the define '{}'", name));
  inner.not_null_ = not_null_;
  inner.depth_ = depth_;
  for (std::size_t k = 0; k < arguments.size(); ++k) inner.bind(define.signature.formals[k].text, arguments[k]);
  define.is_expanding = define.is_used = true;
  Value value = inner.check(*define.body);
  define.is_expanding = false;
  return value;
}

void Expressions::check_alone(Define& define) {
  assume(nullptr, true);
  context_->attempt([&] { expand(define, std::vector<Value>(define.signature.formals.size()), {}); });
}

Value Expressions::generate(const Syntax& generator, Op loop, const std::function<Value(const Value&)>& transform) {
  return generate_from(generator, 1, loop, transform);
}

Value Expressions::generate_from(const Syntax& generator, std::size_t clause, Op loop,
                                 const std::function<Value(const Value&)>& transform) {
  if (clause == generator.parts.size()) return transform(numbers(check(generator.parts[0])));
  const Syntax& syntax = generator.parts[clause];
  if (syntax.kind == Kind::filter) {
    const Expr guard = check_condition(syntax.parts[0]);
    const Truncate facts(not_null_);
    assume(guard, true);
    const Value kept = generate_from(generator, clause + 1, loop, transform);
    if (!guard) throw AlreadyReported();
    return {ir().select(guard, kept.element, ir().neutral(loop, kept.element)), kept.shape};
  }
  require_name(syntax.text, syntax.text_span);
  const Truncate names(locals_);
  LoopRange range{};
  if (!context_->attempt([&] { range = check_range(*this, syntax); })) {
    bind(syntax.text, Value());
    generate_from(generator, clause + 1, loop, transform);
    throw AlreadyReported();
  }
  Value result;
  ir().origin.span = generator.span;
  result.element = ir().loop(loop, range.count, [&](Expr turn) {
    bind(syntax.text, ir().make(Op::add, {range.start, ir().make(Op::mul, {range.step, turn})}));
    result = generate_from(generator, clause + 1, loop, transform);
    return result.element;
  });
  // A range that depends on an outer loop may be empty in some of its turns, which must then have no effect.
  if (loop != Op::loop_sum && !range.count->variables.empty()) {
    const Expr has_turns = ir().make(Op::less, {ir().integer(0), range.count});
    result.element = ir().select(has_turns, result.element, ir().neutral(loop, result.element));
  }
  return {result.element, result.shape};
}

}  // namespace mrfc
