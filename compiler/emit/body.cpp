#include "compiler/emit/body.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>

#include "compiler/limits.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

const char* function_name(Op op) {
  static const std::map<Op, const char*> names{{Op::abs, "abs"},
                                               {Op::add, "add"},
                                               {Op::sub, "sub"},
                                               {Op::mul, "mul"},
                                               {Op::floor_div, "floor_div"},
                                               {Op::mod, "mod"},
                                               {Op::pow, "pow"},
                                               {Op::min, "min"},
                                               {Op::max, "max"},
                                               {Op::sqrt, "sqrt"},
                                               {Op::exp, "exp"},
                                               {Op::log, "log"},
                                               {Op::sin, "sin"},
                                               {Op::cos, "cos"},
                                               {Op::tan, "tan"},
                                               {Op::ceil, "ceil"},
                                               {Op::lgamma, "lgamma"},
                                               {Op::atan2, "atan2"},
                                               {Op::floor, "floor"},
                                               {Op::round, "round"},
                                               {Op::in_range, "in_range"},
                                               {Op::clamp_index, "clamp_index"},
                                               {Op::wrap_index, "wrap_index"},
                                               {Op::mirror_index, "mirror_index"}};
  return names.at(op);
}

Check describe_check(const TypedModel& model, Expr expr) {
  Check check{.kind = Check::Kind::overflow, .hint = "multiply by 1.0 to compute in reals"};
  if (expr->op == Op::checked_index) check = model.index_checks[expr->origin.check];
  if (expr->op == Op::to_int) check = {.kind = Check::Kind::not_whole};
  if (expr->op == Op::floor_div || expr->op == Op::mod) check = {.kind = Check::Kind::division};
  check.location = model.source->locate(expr->origin.span);
  return check;
}

}  // namespace

BodyWriter::BodyWriter(FileContext& file, const std::vector<Expr>& roots, const std::vector<std::string>& coordinates,
                       const std::vector<std::string>& members)
    : file_(&file), names_(file.names) {
  std::vector<Expr> nodes = ir::nodes_of(roots);
  for (const Expr root : roots) ++uses_[root];
  for (const Expr node : nodes) {
    for (const Expr arg : node->args) ++uses_[arg];
  }
  std::erase_if(nodes, [](Expr node) { return node->op != Op::coordinate && node->op != Op::member; });
  std::ranges::sort(nodes, {}, [](Expr node) { return std::pair(node->op, node->index); });
  for (const Expr node : nodes) {
    if (node->op == Op::coordinate) {
      name(node, {fmt::format("clique[{}]", node->index), Type::narrow}, coordinates[node->index]);
    } else if (!members_.contains(node->index)) {
      const std::string& member = members_[node->index] = names_.take(members[node->index]);
      line(node->is_real() ? fmt::format("const double* {} = labels[{}].values;", member, node->index)
                           : fmt::format("const int {} = labels[{}].index;", member, node->index));
    }
  }
}

const char* BodyWriter::name_of(Type type) {
  constexpr const char* names[] = {"bool", "int", "Int", "double"};
  return names[static_cast<int>(type)];
}

BodyWriter::Type BodyWriter::type_of(Expr expr) {
  if (expr->type != ValueType::integer) return expr->is_real() ? Type::real : Type::boolean;
  return expr->range.fits_int() ? Type::narrow : Type::wide;
}

std::string BodyWriter::operand(const Code& code, int least) {
  return code.level >= least ? code.text : "(" + code.text + ")";
}

BodyWriter::Code BodyWriter::as(Type type, const Code& code) {
  return code.type == type || (type == Type::narrow && code.type == Type::boolean) ? Code{code.text, type, code.level}
                                                                                   : call(name_of(type), {code}, type);
}

BodyWriter::Code BodyWriter::infix(const Code& left, const char* symbol, const Code& right, Type type, Level level) {
  const int left_level = level == comparison || level == disjunction ? level + 1 : level;
  return {fmt::format("{} {} {}", operand(left, left_level), symbol, operand(right, level + 1)), type, level};
}

BodyWriter::Code BodyWriter::call(const std::string& function, const std::vector<Code>& args, Type type) {
  std::vector<std::string_view> texts;
  for (const Code& arg : args) texts.emplace_back(arg.text);
  return {fmt::format("{}({})", function, fmt::join(texts, ", ")), type};
}

BodyWriter::Code BodyWriter::literal(Expr constant) {
  const Type type = type_of(constant);
  if (type == Type::boolean) return {constant->index ? "true" : "false", type};
  if (constant->index == std::numeric_limits<std::int64_t>::min()) return {"Int(1ULL << 63)", type};
  std::string text = type == Type::real ? fmt::to_string(constant->real) : fmt::to_string(constant->index);
  if (type == Type::wide) text += "LL";
  if (type == Type::real && text.find_first_of(".ein") == std::string::npos) text += ".0";
  return {text, type, text[0] == '-' ? prefix : primary};
}

std::string BodyWriter::wide_operand(Expr expr) { return operand(as(Type::wide, write(expr)), multiplicative); }

BodyWriter::Code BodyWriter::name(Expr expr, const Code& code, std::string_view wanted) {
  const Code variable{names_.take(wanted), code.type};
  line(fmt::format("const {} {} = {};", name_of(code.type), variable.text, code.text));
  return scopes_.back().named[expr] = variable;
}

BodyWriter::Code BodyWriter::write(Expr expr) {
  if (expr->is_constant()) return literal(expr);
  for (const Scope& scope : scopes_) {
    if (const auto known = scope.named.find(expr); known != scope.named.end()) return known->second;
  }
  if (++file_->operations > limits::compiled_operations) {
    throw SpecError{expr->origin.span, fmt::format("the spec compiles to more than {} operations, the limit",
                                                   limits::compiled_operations)};
  }
  if (expr->args.empty() || expr->op == Op::member) return compose(expr);
  const bool is_shared = uses_[expr] > 1;
  // A shared value that cannot fault is computed once, outside any branch, in the outermost loop that it can be.
  std::vector<Scope> inner;
  while (is_shared && !expr->may_fault && scopes_.size() > 1 &&
         !std::ranges::binary_search(expr->variables, scopes_.back().loop_variable)) {
    inner.push_back(std::move(scopes_.back()));
    scopes_.pop_back();
  }
  Code code = compose(expr);
  constexpr std::size_t longest_inline = 90;
  const bool is_variable = code.text.find_first_of("( ") == std::string::npos && code.level == primary;
  if (is_variable) {
    scopes_.back().named[expr] = code;
  } else if (is_shared || code.text.size() > longest_inline) {
    code = name(expr, code, fmt::format("t{}", ++temporaries_));
  }
  std::move(inner.rbegin(), inner.rend(), std::back_inserter(scopes_));
  return code;
}

BodyWriter::Code BodyWriter::compose(Expr expr) {
  if (expr->op == Op::select) return select(expr);
  if (expr->is_loop()) return loop(expr);
  std::vector<Code> args;
  for (const Expr arg : expr->args) args.push_back(write(arg));
  if (expr->op <= Op::member) return data(expr, args);
  switch (expr->op) {
    case Op::to_real: return as(Type::real, args[0]);
    case Op::to_int: return checked(expr, "to_int", args);
    case Op::checked_index: return checked(expr, "checked_index", args);
    case Op::in_range: return call("in_range", args, Type::boolean);
    case Op::clamp_index:
    case Op::wrap_index:
    case Op::mirror_index: return call(function_name(expr->op), args, Type::wide);
    case Op::equal: return infix(args[0], "==", args[1], Type::boolean, comparison);
    case Op::not_equal: return infix(args[0], "!=", args[1], Type::boolean, comparison);
    case Op::less: return infix(args[0], "<", args[1], Type::boolean, comparison);
    case Op::less_equal: return infix(args[0], "<=", args[1], Type::boolean, comparison);
    case Op::logical_not: return {"!" + operand(args[0], primary), Type::boolean, prefix};
    case Op::pick: {
      std::vector<std::string> entries;
      for (std::size_t k = 1; k < args.size(); ++k) entries.push_back(as(type_of(expr), args[k]).text);
      return {fmt::format("pick<{}>({}, {{{}}})", name_of(type_of(expr)), args[0].text, fmt::join(entries, ", ")),
              type_of(expr)};
    }
    default: return arithmetic(expr, std::move(args));
  }
}

BodyWriter::Code BodyWriter::data(Expr expr, const std::vector<Code>& args) const {
  if (expr->op == Op::member) {
    const std::string& member = members_.at(expr->index);
    return args.empty() ? Code{member, Type::narrow} : Code{fmt::format("{}[{}]", member, args[0].text), Type::real};
  }
  const std::string& name = file_->data.at({expr->op, expr->index});
  switch (expr->op) {
    case Op::param: return as(type_of(expr), {name, Type::real});
    case Op::dimension: return {name, Type::narrow};
    case Op::grid_slot: return call(name + ".slot", args, Type::narrow);
    case Op::pair_slot: return call(name + ".pair_slot", args, Type::narrow);
    default: break;
  }
  const Element element = file_->model.description.arrays[expr->index].element();
  if (element == Element::float32) return call("double", {call(name, args, Type::real)}, Type::real);
  return call(name, args, expr->is_real() ? Type::real : element == Element::int64 ? Type::wide : Type::narrow);
}

BodyWriter::Code BodyWriter::checked(Expr expr, const char* function, std::vector<Code> args) {
  std::vector<Check>& checks = file_->model.description.checks;
  const auto [entry, is_new] = file_->checks.try_emplace(expr, checks.size());
  if (is_new) checks.push_back(describe_check(file_->model, expr));
  args.push_back({fmt::format("fault, {}", entry->second), Type::narrow});
  uses_fault_ = true;
  return call(function, args, Type::wide);
}

BodyWriter::Code BodyWriter::arithmetic(Expr expr, std::vector<Code> args) {
  const Op op = expr->op;
  if (expr->is_checked) {
    if (op == Op::neg) args.insert(args.begin(), {"0", Type::narrow});
    return checked(expr, fmt::format("checked_{}", function_name(op == Op::neg ? Op::sub : op)).c_str(),
                   std::move(args));
  }
  // The narrowest type that holds the operands and every possible result.
  Type type = std::max({Type::narrow, type_of(expr), args.front().type, args.back().type});
  const Code left = args.back().type == type ? args.front() : as(type, args.front());
  switch (op) {
    case Op::neg: return {"-" + operand(as(type, args[0]), primary), type, prefix};
    case Op::add: return infix(left, "+", args[1], type, additive);
    case Op::sub: return infix(left, "-", args[1], type, additive);
    case Op::mul: return infix(left, "*", args[1], type, multiplicative);
    case Op::div: return infix(left, "/", args[1], type, multiplicative);
    default: break;
  }
  if ((op == Op::floor_div || op == Op::mod) && type != Type::real) {
    if (expr->args[0]->range.low >= 0) return infix(left, op == Op::mod ? "%" : "/", args[1], type, multiplicative);
    type = Type::wide;
  }
  for (Code& arg : args) arg = as(type, arg);
  return call(function_name(op), args, type);
}

std::vector<std::string> BodyWriter::pop_scope() {
  std::vector<std::string> lines = std::move(scopes_.back().lines);
  scopes_.pop_back();
  return lines;
}

void BodyWriter::append_block(const std::string& header, const std::vector<std::string>& body) {
  std::vector<std::string>& lines = scopes_.back().lines;
  if (header == "else") {
    lines.back() = "} else {";
  } else {
    lines.push_back(header + " {");
  }
  for (const std::string& statement : body) lines.push_back("  " + statement);
  lines.emplace_back("}");
}

BodyWriter::Code BodyWriter::select(Expr expr) {
  const Code condition = write(expr->args[0]);
  const Type type = type_of(expr);
  const auto branch = [&](Expr value) {
    open_block();
    const Code code = write(value);
    return std::pair(as(type, code), pop_scope());
  };
  auto [then, then_lines] = branch(expr->args[1]);
  auto [otherwise, otherwise_lines] = branch(expr->args[2]);
  if (then_lines.empty() && otherwise_lines.empty()) {
    if (type == Type::boolean && expr->args[2]->equals(0)) return infix(condition, "&&", then, type, conjunction);
    if (type == Type::boolean && expr->args[1]->equals(1)) return infix(condition, "||", otherwise, type, disjunction);
    return {fmt::format("{} ? {} : {}", operand(condition, disjunction), operand(then, disjunction), otherwise.text),
            type, ternary};
  }
  const std::string result = names_.take(fmt::format("t{}", ++temporaries_));
  line(fmt::format("{} {};", name_of(type), result));
  then_lines.push_back(fmt::format("{} = {};", result, then.text));
  otherwise_lines.push_back(fmt::format("{} = {};", result, otherwise.text));
  append_block(fmt::format("if ({})", condition.text), then_lines);
  append_block("else", otherwise_lines);
  return {result, type};
}

BodyWriter::Code BodyWriter::loop(Expr expr) {
  const Type type = type_of(expr);
  const Code count = write(expr->args[1]);
  const Code result{names_.take(fmt::format("t{}", ++temporaries_)), type};
  const std::string turn = names_.take("k");
  const Type counter = type_of(expr->args[1]) == Type::wide ? Type::wide : Type::narrow;
  scopes_.push_back({.named = {{expr->args[0], {turn, counter}}}, .loop_variable = expr->args[0]->index});
  const Code term = write(expr->args[2]);
  Code next = infix(result, "+", term, type, additive);
  if (expr->is_checked) next = checked(expr, "checked_add", {result, term});
  if (expr->op != Op::loop_sum) next = call(expr->op == Op::loop_min ? "min" : "max", {result, as(type, term)}, type);
  line(fmt::format("{} = {};", result.text, next.text));
  const std::vector<std::string> body = pop_scope();
  line(fmt::format("{} {} = {};", name_of(type), result.text,
                   literal(file_->model.ir.neutral(expr->op, expr->args[2])).text));
  append_block(fmt::format("for ({2} {0} = 0; {0} < {1}; ++{0})", turn, operand(count, additive), name_of(counter)),
               body);
  return result;
}

}  // namespace mrfc
