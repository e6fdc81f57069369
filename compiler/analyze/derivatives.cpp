#include "compiler/analyze/derivatives.h"

#include <algorithm>

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

/// Null stands for zero throughout, which keeps 0 * inf out of the results.
class Differentiator {
 public:
  /// `seed` gives the derivative of the nodes that are the variable, and null for all others. `only_turn` gives the
  /// one turn of a loop that depends on the variable, or null if any may.
  Differentiator(ir::Builder& ir, std::function<Expr(Expr)> seed, std::function<Expr(Expr)> only_turn = {})
      : ir_(ir), seed_(std::move(seed)), only_turn_(std::move(only_turn)) {}

  Expr of(Expr expr) {
    if (!expr->reads_labels || !expr->is_real()) return nullptr;
    if (const auto known = known_.find(expr); known != known_.end()) return known->second;
    const Expr seeded = seed_(expr);
    return known_[expr] = seeded ? seeded : by_rule(expr);
  }

  Expr or_zero(Expr expr) const { return expr ? expr : ir_.real(0); }

 private:
  Expr plus(Expr a, Expr b) const { return a && b ? ir_.make(Op::add, {a, b}) : a ? a : b; }
  Expr minus(Expr a, Expr b) const { return plus(a, b ? ir_.make(Op::neg, {b}) : nullptr); }
  Expr times(Expr a, Expr b) const { return a && b ? ir_.make(Op::mul, {a, b}) : nullptr; }
  /// All the slopes of a quotient or a root then share one division.
  Expr over(Expr a, Expr b) const { return a ? times(a, ir_.make(Op::div, {number(1), b})) : nullptr; }
  Expr choose(Expr condition, Expr a, Expr b) const {
    return a || b ? ir_.select(condition, or_zero(a), or_zero(b)) : nullptr;
  }
  Expr apply(Op op, Expr x) const { return ir_.make(op, {x}); }
  Expr number(double value) const { return ir_.real(value); }

  /// The slope of lgamma, by a central difference.
  Expr digamma(Expr x) const {
    const Expr step = times(number(1e-5), apply(Op::abs, x));
    return over(minus(apply(Op::lgamma, plus(x, step)), apply(Op::lgamma, minus(x, step))), times(number(2), step));
  }

  Expr by_rule(Expr expr) {
    const std::vector<Expr>& args = expr->args;
    if (expr->op <= Op::member) return nullptr;
    if (expr->op == Op::select) return choose(args[0], of(args[1]), of(args[2]));
    if (expr->op == Op::pick) return of_pick(args);
    if (expr->is_loop()) return of_loop(expr);
    const Expr a = args.front();
    const Expr b = args.back();
    const Expr da = of(a);
    const Expr db = of(b);
    if (!da && !db) return nullptr;
    switch (expr->op) {
      case Op::neg: return minus(nullptr, da);
      case Op::abs: return choose(ir_.make(Op::less, {a, number(0)}), minus(nullptr, da), da);
      case Op::add: return plus(da, db);
      case Op::sub: return minus(da, db);
      case Op::mul: return a == b ? times(times(number(2), a), da) : plus(times(da, b), times(a, db));
      case Op::div: return over(minus(da, times(expr, db)), b);
      case Op::mod: return minus(da, times(ir_.make(Op::floor_div, {a, b}), db));
      case Op::pow:
        return plus(times(times(b, ir_.make(Op::pow, {a, minus(b, number(1))})), da),
                    times(times(expr, apply(Op::log, a)), db));
      case Op::min: return choose(ir_.make(Op::less_equal, {a, b}), da, db);
      case Op::max: return choose(ir_.make(Op::less_equal, {b, a}), da, db);
      case Op::sqrt: return choose(ir_.make(Op::less, {number(0), a}), over(da, times(number(2), expr)), nullptr);
      case Op::exp: return times(expr, da);
      case Op::log: return over(da, a);
      case Op::sin: return times(apply(Op::cos, a), da);
      case Op::cos: return minus(nullptr, times(apply(Op::sin, a), da));
      case Op::tan: return times(plus(number(1), times(expr, expr)), da);
      case Op::lgamma: return times(digamma(a), da);
      case Op::atan2: return over(minus(times(b, da), times(a, db)), plus(times(a, a), times(b, b)));
      default: return nullptr;  // steps
    }
  }

  Expr of_pick(std::vector<Expr> args) {
    bool varies = false;
    for (std::size_t k = 1; k < args.size(); ++k) {
      varies |= of(args[k]) != nullptr;
      args[k] = or_zero(of(args[k]));
    }
    return varies ? ir_.make(Op::pick, std::move(args)) : nullptr;
  }

  Expr of_loop(Expr loop) {
    const std::vector<Expr>& args = loop->args;
    const Expr slope = of(args[2]);
    if (!slope) return nullptr;
    if (const Expr turn = only_turn_ && loop->op == Op::loop_sum ? only_turn_(loop) : nullptr)
      return ir_.substitute(slope, {{args[0], turn}});
    const auto sum = [&](Expr term) {
      return ir_.loop(Op::loop_sum, args[1], [&](Expr turn) { return ir_.substitute(term, {{args[0], turn}}); });
    };
    if (loop->op == Op::loop_sum) return sum(slope);
    // The mean over the items that tie for the extreme.
    const Expr is_extreme = ir_.make(Op::equal, {args[2], loop});
    return over(sum(choose(is_extreme, slope, nullptr)), sum(is_extreme));
  }

  ir::Builder& ir_;
  std::function<Expr(Expr)> seed_;
  std::function<Expr(Expr)> only_turn_;
  std::unordered_map<Expr, Expr> known_;
};

}  // namespace

Expr derivative(ir::Builder& ir, Expr expr, int member, int component) {
  const auto is_read = [&](Expr node) { return node->op == Op::member && node->index == member; };
  const auto seed = [&](Expr node) -> Expr {
    if (!is_read(node)) return nullptr;
    const Expr is_it = ir.make(Op::equal, {node->args[0], ir.integer(component)});
    return is_it->equals(0) ? nullptr : ir.to_real(is_it);
  };
  // Without this, a sum over a long label would leave a whole loop for each of its components.
  const auto only_turn = [&](Expr loop) -> Expr {
    const auto reads_by_turn = [&](Expr node) { return !is_read(node) || node->args[0] == loop->args[0]; };
    const Expr turns = loop->args[1];
    const bool is_one = turns->is_constant() && component < turns->value() &&
                        std::ranges::all_of(ir::nodes_of({loop->args[2]}), reads_by_turn);
    return is_one ? ir.integer(component) : nullptr;
  };
  Differentiator differentiator(ir, seed, only_turn);
  return differentiator.or_zero(differentiator.of(expr));
}

Expr derivative(ir::Builder& ir, Expr expr, Expr part) {
  Differentiator differentiator(ir, [&](Expr node) { return node == part ? ir.real(1) : nullptr; });
  return differentiator.or_zero(differentiator.of(expr));
}

}  // namespace mrfc
