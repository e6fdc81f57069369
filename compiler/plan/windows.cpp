#include "compiler/plan/windows.h"

#include <algorithm>
#include <map>
#include <unordered_map>

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

constexpr int widest_window = 41;

class ColumnFinder {
 public:
  ColumnFinder(ir::Builder& ir, Expr x, Expr position, std::vector<Window>& windows)
      : ir_(ir), x_(x), position_(position), windows_(windows) {}

  /// From the top down, so that each sum is met whole.
  Expr rewrite(Expr expr, bool is_in_sum) {
    if (!moves(expr) || !ir_.has_room_to_spare()) return expr;
    if (const auto known = done_.find(expr); known != done_.end()) return known->second;
    Expr result = is_sum(expr) && !is_in_sum && expr->variables.empty() ? share(expr) : nullptr;
    if (!result) {
      std::vector<Expr> args = expr->args;
      for (Expr& arg : args) arg = rewrite(arg, is_sum(expr));
      result = ir_.rebuild(expr, std::move(args));
    }
    return done_[expr] = result;
  }

 private:
  bool moves(Expr expr) const { return (expr->coordinates & x_->coordinates) != 0; }
  static bool is_sum(Expr expr) { return (expr->op == Op::add || expr->op == Op::loop_sum) && !expr->is_checked; }
  Expr plus(Expr sum, Expr term) { return sum ? ir_.make(Op::add, {sum, term}) : term; }

  void list_terms(Expr expr, std::vector<Expr>& terms) {
    constexpr std::size_t most_terms = 4000;
    const bool opens = is_sum(expr) && moves(expr) && terms.size() < most_terms && ir_.has_room_to_spare();
    const auto turns = opens && expr->is_loop() ? ir_.evaluate_integer(expr->args[1]) : std::nullopt;
    if (turns && *turns <= widest_window && !expr->args[1]->reads_dimensions) {
      for (int turn = 0; turn < *turns; ++turn)
        list_terms(ir_.substitute(expr->args[2], {{expr->args[0], ir_.integer(turn)}}), terms);
    } else if (opens && !expr->is_loop()) {
      for (const Expr arg : expr->args) list_terms(arg, terms);
    } else {
      terms.push_back(expr);
    }
  }

  /// An index as x + constant + rest.
  struct Offset {
    std::int64_t constant = 0;
    Expr rest = nullptr;
    int moving_parts = 0;
    bool has_x = false;
  };

  void split(Expr expr, int sign, Offset& offset) {
    if ((expr->op == Op::add || expr->op == Op::sub) && !expr->is_checked) {
      split(expr->args[0], sign, offset);
      split(expr->args[1], expr->op == Op::sub ? -sign : sign, offset);
    } else if (expr->is_constant() && expr->range.fits_int()) {
      offset.constant += sign * expr->index;
    } else if (moves(expr)) {
      ++offset.moving_parts;
      offset.has_x |= expr == x_ && sign > 0;
    } else {
      offset.rest = plus(offset.rest, sign > 0 ? expr : ir_.make(Op::neg, {expr}));
    }
  }

  /// The term at x + shift, with its indices in a form that is the same however they were reached.
  Expr shifted(Expr term, int shift) {
    const auto index = [&](Expr node, const std::vector<Expr>& /*args*/) -> Expr {
      constexpr int deepest_index = 12;
      if (node->is_real() || node->depth > deepest_index) return nullptr;
      Offset offset;
      split(node, 1, offset);
      if (!offset.has_x || offset.moving_parts > 1) return nullptr;
      const Expr moved = ir_.make(Op::add, {x_, ir_.integer(offset.constant + shift)});
      return offset.rest ? plus(moved, offset.rest) : moved;
    };
    return ir_.rewrite(term, [&](Expr node) { return moves(node); }, index);
  }

  /// The terms that are the first at x, x + 1, and so on.
  std::vector<Expr> row_from(Expr first, const std::map<Expr, int>& unused) {
    std::vector<Expr> row;
    while (std::ssize(row) < widest_window && ir_.has_room_to_spare()) {
      const auto found = unused.find(shifted(first, static_cast<int>(row.size())));
      if (found == unused.end() || found->second == 0 || std::ranges::count(row, found->first) > 0) break;
      row.push_back(found->first);
    }
    return row;
  }

  /// Null if the sum holds no window.
  Expr share(Expr sum) {
    constexpr int least_width = 3;
    std::vector<Expr> terms;
    list_terms(sum, terms);
    if (std::ssize(terms) < least_width) return nullptr;
    std::map<Expr, int> unused;
    for (Expr& term : terms) ++unused[term = shifted(term, 0)];
    // Columns are computed whatever conditions stand around the sum, and pass through doubles.
    std::vector<std::vector<Expr>> rows;
    for (const Expr term : terms) {
      const bool is_exact = term->is_real() || std::max(-term->range.low, term->range.high) < 0x1p40;
      if (moves(term) && term->reads_inputs && !term->may_fault && is_exact) rows.push_back(row_from(term, unused));
    }
    std::ranges::stable_sort(rows, std::greater(), &std::vector<Expr>::size);
    std::map<int, Expr> columns;
    for (const std::vector<Expr>& row : rows) {
      if (std::ssize(row) < least_width || std::ranges::any_of(row, [&](Expr term) { return unused[term] == 0; }))
        continue;
      for (const Expr term : row) --unused[term];
      Expr& column = columns[static_cast<int>(row.size())];
      column = plus(column, row[0]);
    }
    if (columns.empty()) return nullptr;

    Expr total = nullptr;
    for (const auto& [width, column] : columns) {
      windows_.push_back({ir_.to_real(column), width});
      for (int k = 0; k < width; ++k) {
        const Expr component = ir_.make(Op::add, {position_, ir_.integer(k)});
        total = plus(total, ir_.member(static_cast<int>(windows_.size()), ir_.real(0), {component}));
      }
    }
    if (!sum->is_real()) total = ir_.make(Op::to_int, {total});
    for (const Expr term : terms) total = unused[term]-- > 0 ? plus(total, rewrite(term, true)) : total;
    return total;
  }

  ir::Builder& ir_;
  Expr x_;
  Expr position_;
  std::vector<Window>& windows_;
  std::unordered_map<Expr, Expr> done_;
};

}  // namespace

Expr share_columns(ir::Builder& ir, Expr cost, Expr x, Expr position, std::vector<Window>& windows) {
  return ColumnFinder(ir, x, position, windows).rewrite(cost, false);
}

}  // namespace mrfc
