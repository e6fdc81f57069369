#include "compiler/plan/diagram.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

ir::Range range_of(Expr expr) {
  if (expr->op == Op::to_real) return expr->args[0]->range;
  return expr->is_real() && !expr->is_constant() ? ir::Range{-INFINITY, INFINITY} : expr->range;
}

/// The result of an operation whose operands' ranges leave no doubt, or null.
Expr decide(ir::Builder& ir, Op op, Expr a, Expr b) {
  const auto is_exact = [](double bound) { return std::abs(bound) < 0x1p53; };
  const ir::Range left = range_of(a);
  const ir::Range right = range_of(b);
  if (a->may_fault || b->may_fault ||
      !std::ranges::all_of(std::array{left.low, left.high, right.low, right.high}, is_exact))
    return nullptr;
  const bool is_below = left.high < right.low;
  const bool is_above = left.low > right.high;
  const bool is_at_most = left.high <= right.low;
  const bool is_at_least = left.low >= right.high;
  switch (op) {
    case Op::equal:
    case Op::not_equal: return is_below || is_above ? ir.boolean(op == Op::not_equal) : nullptr;
    case Op::less: return is_below || is_at_least ? ir.boolean(is_below) : nullptr;
    case Op::less_equal: return is_at_most || is_above ? ir.boolean(is_at_most) : nullptr;
    case Op::min: return is_at_most ? a : is_at_least ? b : nullptr;
    case Op::max: return is_at_most ? b : is_at_least ? a : nullptr;
    default: return nullptr;
  }
}

/// Writes a sum, minimum or maximum as op(constant, rest), so that it matters only what its known terms come to.
Expr gather_constants(ir::Builder& ir, Op op, const std::vector<Expr>& args) {
  Expr known = nullptr;
  Expr rest = nullptr;
  const auto join = [&](Expr term) {
    Expr& part = term->is_constant() ? known : rest;
    part = part ? ir.make(op, {part, term}) : term;
  };
  for (const Expr arg : args) {
    arg->op == op && arg->args[0]->is_constant() ? void(std::ranges::for_each(arg->args, join)) : join(arg);
  }
  return known && rest ? ir.make(op, {known, rest}) : nullptr;
}

/// What is left of a cost once a member's label is known.
Expr fix_member(ir::Builder& ir, Expr cost, int member, int label) {
  return ir.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>& args) -> Expr {
    if (node->op == Op::member) return node->index == member ? ir.integer(label) : nullptr;
    if (args.size() != 2 || args == node->args) return nullptr;
    if (const Expr decided = decide(ir, node->op, args[0], args[1])) return decided;
    return node->op == Op::add || node->op == Op::min || node->op == Op::max ? gather_constants(ir, node->op, args)
                                                                             : nullptr;
  });
}

}  // namespace

std::optional<Diagram> find_diagram(TypedModel& model, const TermDescription& term, Expr cost) {
  ir::Builder& ir = model.ir;
  // With params as constants, partial sums fold and more states coincide.
  const auto value_of_param = [&](Expr node, const std::vector<Expr>&) {
    return node->op == Op::param ? ir.evaluate(node) : nullptr;
  };
  std::vector<Expr> states{ir.rewrite(cost, [](Expr) { return true; }, value_of_param)};
  Diagram diagram{.witnesses = {{}}, .is_uniform = cost->coordinates == 0};
  for (int member = 0; member < std::ssize(term.members); ++member) {
    const std::int64_t labels = model.description.fields[term.members[member].field].label_count;
    constexpr std::int64_t most_transitions = 1 << 16;
    if (labels == unknown || std::ssize(states) * labels > most_transitions) return std::nullopt;
    std::vector<int>& next = diagram.next.emplace_back();
    std::vector<Expr> further;
    std::vector<std::vector<int>> witnesses;
    std::unordered_map<Expr, int> state_of;
    for (std::size_t state = 0; state < states.size(); ++state) {
      for (int label = 0; label < labels; ++label) {
        if (!ir.has_room_to_spare()) return std::nullopt;
        const Expr rest = fix_member(ir, states[state], member, label);
        const auto [entry, is_new] = state_of.try_emplace(rest, further.size());
        next.push_back(entry->second);
        if (!is_new) continue;
        further.push_back(rest);
        witnesses.emplace_back(diagram.witnesses[state]).push_back(label);
      }
    }
    states = std::move(further);
    diagram.witnesses = std::move(witnesses);
  }
  return diagram;
}

}  // namespace mrfc
