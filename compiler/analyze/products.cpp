#include "compiler/analyze/products.h"

#include <algorithm>
#include <cmath>

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;
using Sum = std::vector<Factors>;

struct Entangled {};

/// Here a weight of 1 is the constant, and not null. Throws Entangled where data and labels cannot be parted.
class Factorizer {
 public:
  explicit Factorizer(ir::Builder& ir) : ir_(ir), one_(ir.real(1)), zero_(ir.real(0)) {}

  Sum of(Expr expr) {
    if (const auto known = known_.find(expr); known != known_.end()) return known->second;
    return known_[expr] = merged(split(expr));
  }

 private:
  Sum split(Expr expr) {
    const std::vector<Expr>& args = expr->args;
    if (expr->coordinates == 0) return expr->equals(0) ? Sum{} : Sum{{one_, ir_.to_real(expr)}};
    if (expr->op == Op::to_real) return of(args[0]);
    if (expr->op == Op::mul) return times(of(args[0]), of(args[1]));
    if (!expr->reads_labels) return {{ir_.to_real(expr), one_}};
    switch (expr->op) {
      case Op::neg: return negated(of(args[0]));
      case Op::add: return plus(of(args[0]), of(args[1]));
      case Op::sub: return plus(of(args[0]), negated(of(args[1])));
      case Op::div: return divided(of(args[0]), single(args[1]));
      case Op::select: return chosen(args[0], of(args[1]), of(args[2]));
      case Op::logical_not: return chosen(args[0], {}, {{one_, one_}});
      case Op::abs: {
        const Factors inner = single(args[0]);
        return {{ir_.make(Op::abs, {inner.weight}), ir_.make(Op::abs, {inner.table})}};
      }
      case Op::min:
      case Op::max: return extreme(expr->op, single(args[0]), single(args[1]));
      default: throw Entangled();
    }
  }

  Factors single(Expr expr) {
    const Sum sum = of(expr);
    if (sum.size() != 1) throw Entangled();
    return sum[0];
  }

  Sum merged(const Sum& terms) const {
    Sum sum;
    for (const Factors& term : terms) {
      const auto same_weight = std::ranges::find(sum, term.weight, &Factors::weight);
      const auto same_table = std::ranges::find(sum, term.table, &Factors::table);
      if (same_weight != sum.end()) {
        same_weight->table = ir_.make(Op::add, {same_weight->table, term.table});
      } else if (same_table != sum.end()) {
        same_table->weight = ir_.make(Op::add, {same_table->weight, term.weight});
      } else {
        sum.push_back(term);
      }
    }
    constexpr std::size_t most_products = 6;
    if (sum.size() > most_products) throw Entangled();
    return sum;
  }

  static Sum plus(Sum a, const Sum& b) {
    a.insert(a.end(), b.begin(), b.end());
    return a;
  }

  Sum negated(Sum sum) const {
    for (Factors& term : sum) term.table = ir_.make(Op::neg, {term.table});
    return sum;
  }

  Sum times(const Sum& left, const Sum& right) const {
    Sum sum;
    for (const Factors& a : left) {
      for (const Factors& b : right)
        sum.push_back({ir_.make(Op::mul, {a.weight, b.weight}), ir_.make(Op::mul, {a.table, b.table})});
    }
    return sum;
  }

  Sum divided(Sum sum, const Factors& divisor) const {
    for (Factors& term : sum)
      term = {ir_.make(Op::div, {term.weight, divisor.weight}), ir_.make(Op::div, {term.table, divisor.table})};
    return sum;
  }

  Sum chosen(Expr condition, Sum then, Sum otherwise) {
    if (condition->coordinates != 0 && condition->reads_labels) {
      const std::vector<Expr>& parts = condition->args;
      constexpr int most_splits = 64;
      if (++splits_ > most_splits) throw Entangled();
      if (condition->op == Op::logical_not) return chosen(parts[0], std::move(otherwise), std::move(then));
      if (condition->op != Op::select) throw Entangled();
      return chosen(parts[0], merged(chosen(parts[1], then, otherwise)), merged(chosen(parts[2], then, otherwise)));
    }
    if (condition->is_constant()) return condition->index ? then : otherwise;
    Expr Factors::* const guarded = condition->coordinates == 0 ? &Factors::table : &Factors::weight;
    for (Factors& term : then) term.*guarded = ir_.select(condition, term.*guarded, zero_);
    for (Factors& term : otherwise) term.*guarded = ir_.select(condition, zero_, term.*guarded);
    return plus(then, otherwise);
  }

  /// min(w * a, w * b) is w * min(a, b) unless w is negative. A NaN weight then makes the runtime tabulate the clique.
  Sum extreme(Op op, const Factors& a, const Factors& b) const {
    if (a.weight != b.weight) throw Entangled();
    const Expr weight = ir_.select(ir_.make(Op::less_equal, {zero_, a.weight}), a.weight, ir_.real(NAN));
    return {{weight, ir_.make(op, {a.table, b.table})}};
  }

  ir::Builder& ir_;
  Expr one_;
  Expr zero_;
  std::unordered_map<Expr, Sum> known_;
  int splits_ = 0;
};

}  // namespace

std::vector<Factors> factor(ir::Builder& ir, Expr cost) {
  try {
    Sum sum = Factorizer(ir).of(cost);
    for (Factors& term : sum) term.weight = term.weight->equals(1) ? nullptr : term.weight;
    std::ranges::sort(sum, {}, [](const Factors& term) { return term.weight ? term.weight->serial : -1; });
    return sum;
  } catch (const Entangled&) {
    return {};
  }
}

}  // namespace mrfc
