#include "compiler/ir/facts.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "runtime/kernel/scalar.h"

namespace mrfc::ir {
namespace {

double magnitude(Range range) { return std::max(-range.low, range.high); }

Range product(Range a, Range b) {
  const auto [low, high] = std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {low, high};
}

Range integer_range(const Node& node) {
  const Range a = node.args[0]->range;
  const Range b = node.args.back()->range;
  switch (node.op) {
    case Op::neg: return {-a.high, -a.low};
    case Op::abs: return {0, magnitude(a)};
    case Op::add: return {a.low + b.low, a.high + b.high};
    case Op::sub: return {a.low - b.high, a.high - b.low};
    case Op::mul: return node.args[0] == node.args[1] ? Range{0, product(a, a).high} : product(a, b);
    case Op::floor_div: return {a.low >= 0 && b.low >= 0 ? 0 : -magnitude(a), magnitude(a)};
    case Op::mod: return {std::min(b.low + 1, 0.0), std::max(b.high - 1, 0.0)};
    case Op::min: return {std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::max: return {std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::select:
    case Op::pick: {
      Range all = b;
      for (std::size_t k = 1; k < node.args.size(); ++k) {
        all = {std::min(all.low, node.args[k]->range.low), std::max(all.high, node.args[k]->range.high)};
      }
      return all;
    }
    case Op::checked_index:
    case Op::clamp_index:
    case Op::wrap_index:
    case Op::mirror_index: return {0, std::max(b.high - 1, 0.0)};
    case Op::loop_sum: return product({0, node.args[1]->range.high}, b);
    case Op::loop_min:
    case Op::loop_max: return b;
    default: return {};
  }
}

bool needs_check(const Node& node) {
  const bool may_overflow = magnitude(node.range) > 0x1.fp62;
  switch (node.op) {
    case Op::checked_index:
    case Op::to_int:
    case Op::pow: return true;
    case Op::floor_div:
    case Op::mod: return node.args[1]->range.low < 1;
    case Op::neg:
    case Op::abs:
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::loop_sum: return may_overflow;
    default: return false;
  }
}

/// Integer arithmetic on params is done in doubles where its result ends up real. The code is then the same whether
/// a param is 20 or 7.5, and a power or a rounded value cannot overflow.
bool prefers_real(const Node& node) {
  const auto any_from = [&](int first) {
    return std::any_of(node.args.begin() + first, node.args.end(), [](Expr arg) { return arg->prefers_real; });
  };
  switch (node.op) {
    case Op::param:
    case Op::pow:
    case Op::to_int: return true;
    case Op::neg:
    case Op::abs:
    case Op::add:
    case Op::sub:
    case Op::mul:
    case Op::min:
    case Op::max: return any_from(0);
    case Op::select:
    case Op::pick: return any_from(1);
    case Op::loop_sum: return any_from(2);
    default: return false;
  }
}

double fold_real(Op op, double a, double b) {
  switch (op) {
    case Op::neg: return -a;
    case Op::abs: return kernel::abs(a);
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::div: return a / b;
    case Op::floor_div: return kernel::floor_div(a, b);
    case Op::mod: return kernel::mod(a, b);
    case Op::pow: return kernel::pow(a, b);
    case Op::min: return kernel::min(a, b);
    case Op::max: return kernel::max(a, b);
    case Op::sqrt: return kernel::sqrt(a);
    case Op::exp: return kernel::exp(a);
    case Op::log: return kernel::log(a);
    case Op::sin: return kernel::sin(a);
    case Op::cos: return kernel::cos(a);
    case Op::tan: return kernel::tan(a);
    case Op::lgamma: return kernel::lgamma(a);
    case Op::atan2: return kernel::atan2(a, b);
    case Op::floor: return kernel::floor(a);
    case Op::ceil: return kernel::ceil(a);
    case Op::round: return kernel::round(a);
    default: return a;
  }
}

kernel::Int fold_integer(Op op, const Node& left, const Node& right, kernel::Fault& fault) {
  const kernel::Int a = left.index;
  const kernel::Int b = right.index;
  switch (op) {
    case Op::to_int: return kernel::to_int(left.real, fault, 0);
    case Op::neg: return kernel::checked_sub(0, a, fault, 0);
    case Op::abs: return kernel::checked_abs(a, fault, 0);
    case Op::add: return kernel::checked_add(a, b, fault, 0);
    case Op::sub: return kernel::checked_sub(a, b, fault, 0);
    case Op::mul: return kernel::checked_mul(a, b, fault, 0);
    case Op::floor_div: return kernel::checked_floor_div(a, b, fault, 0);
    case Op::mod: return kernel::checked_mod(a, b, fault, 0);
    case Op::pow: return kernel::checked_pow(a, b, fault, 0);
    case Op::min: return kernel::min(a, b);
    case Op::max: return kernel::max(a, b);
    case Op::equal: return left.is_real() ? left.real == right.real : a == b;
    case Op::not_equal: return left.is_real() ? left.real != right.real : a != b;
    case Op::less: return left.is_real() ? left.real < right.real : a < b;
    case Op::less_equal: return left.is_real() ? left.real <= right.real : a <= b;
    case Op::logical_not: return a == 0;
    case Op::in_range: return kernel::in_range(a, b);
    case Op::checked_index: return kernel::checked_index(a, b, fault, 0);
    case Op::clamp_index: return kernel::clamp_index(a, b);
    case Op::wrap_index: return kernel::wrap_index(a, b);
    default: return kernel::mirror_index(a, b);
  }
}

}  // namespace

void infer_facts(Node& node) {
  if (node.type == ValueType::boolean && !node.is_constant()) {
    node.range = {0, 1};
  } else if (node.type == ValueType::integer && node.op > Op::member) {
    node.range = integer_range(node);
    node.is_checked = needs_check(node);
    node.range = {std::max(node.range.low, Range().low), std::min(node.range.high, Range().high)};
  }
  node.prefers_real = node.type == ValueType::integer && prefers_real(node);
  node.may_fault = node.is_checked;
  for (const Expr arg : node.args) {
    node.may_fault |= arg->may_fault;
    node.reads_labels |= arg->reads_labels;
    node.reads_inputs |= arg->reads_inputs;
    node.reads_dimensions |= arg->reads_dimensions;
    node.coordinates |= arg->coordinates;
    node.variables.insert(node.variables.end(), arg->variables.begin(), arg->variables.end());
    node.depth = std::max(node.depth, arg->depth + 1);
  }
  std::ranges::sort(node.variables);
  node.variables.erase(std::unique(node.variables.begin(), node.variables.end()), node.variables.end());
  if (node.is_loop()) std::erase(node.variables, node.args[0]->index);
}

std::optional<Node> fold(const Node& node) {
  const bool is_arithmetic = node.op > Op::member && node.op != Op::select && node.op != Op::pick && !node.is_loop();
  if (!is_arithmetic || !std::ranges::all_of(node.args, &Node::is_constant)) return std::nullopt;
  const Node& left = *node.args.front();
  const Node& right = *node.args.back();
  if (node.is_real())
    return Node{.op = Op::constant, .type = node.type, .real = fold_real(node.op, left.value(), right.value())};
  kernel::Fault fault;
  const kernel::Int value = fold_integer(node.op, left, right, fault);
  if (fault.raised) return std::nullopt;
  return Node{.op = Op::constant, .type = node.type, .index = value};
}

std::vector<Expr> nodes_of(const std::vector<Expr>& roots) {
  std::vector<Expr> found;
  std::unordered_set<Expr> seen;
  const std::function<void(Expr)> visit = [&](Expr expr) {
    if (!seen.insert(expr).second) return;
    std::ranges::for_each(expr->args, visit);
    found.push_back(expr);
  };
  std::ranges::for_each(roots, visit);
  return found;
}

}  // namespace mrfc::ir
