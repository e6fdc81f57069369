#include "compiler/analyze/cliques.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "compiler/limits.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

/// For each part of an expression, a condition on the data that holds wherever some labeling would evaluate it.
class Reach {
 public:
  Reach(ir::Builder& ir, const std::vector<Expr>& nodes) : ir_(&ir) {
    reach_[nodes.back()] = ir.boolean(true);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      const std::vector<Expr>& args = (*node)->args;
      for (std::size_t k = 0; k < args.size(); ++k) {
        if (!args[k]->reads_labels) continue;
        const bool is_branch = (*node)->op == Op::select && k > 0;
        const Expr here = is_branch ? both(of(*node), may_be(args[0], k == 1)) : of(*node);
        Expr& reach = reach_[args[k]];
        reach = reach ? either(reach, here) : here;
      }
    }
  }

  Expr of(Expr node) const { return reach_.at(node); }

  Expr either(Expr a, Expr b) const {
    const auto is_negation = [](Expr x, Expr y) { return x->op == Op::logical_not && x->args[0] == y; };
    if (b->equals(1) || is_negation(a, b) || is_negation(b, a)) return ir_->boolean(true);
    return a == b ? a : ir_->either(a, b);
  }

 private:
  Expr both(Expr a, Expr b) const { return b->equals(0) || a == b ? b : ir_->both(a, b); }

  Expr may_be(Expr condition, bool outcome) {
    if (!condition->reads_labels && condition->variables.empty())
      return outcome ? condition : ir_->make(Op::logical_not, {condition});
    const std::vector<Expr>& args = condition->args;
    if (condition->op == Op::logical_not) return may_be(args[0], !outcome);
    if (condition->op != Op::select) return ir_->boolean(true);
    if (const auto known = may_be_.find({condition, outcome}); known != may_be_.end()) return known->second;
    const Expr then = both(may_be(args[0], true), may_be(args[1], outcome));
    return may_be_[{condition, outcome}] = either(then, both(may_be(args[0], false), may_be(args[2], outcome)));
  }

  ir::Builder* ir_;
  std::unordered_map<Expr, Expr> reach_;
  std::map<std::pair<Expr, bool>, Expr> may_be_;
};

/// How many times `expr` holds the coordinate, if it is a sum of such and of other terms.
std::optional<int> coefficient(Expr expr, Expr coordinate) {
  constexpr int deepest = 16;
  if ((expr->coordinates & coordinate->coordinates) == 0) return 0;
  if (expr == coordinate) return 1;
  if ((expr->op != Op::add && expr->op != Op::sub) || expr->is_checked || expr->depth > deepest) return std::nullopt;
  const auto left = coefficient(expr->args[0], coordinate);
  const auto right = coefficient(expr->args[1], coordinate);
  if (!left || !right) return std::nullopt;
  return expr->op == Op::add ? *left + *right : *left - *right;
}

/// The one coordinate that an expression reads, or null.
Expr only_coordinate(Expr expr) {
  std::vector<Expr> leaves = ir::nodes_of({expr});
  std::erase_if(leaves, [](Expr node) { return node->op != Op::coordinate; });
  return leaves.size() == 1 ? leaves[0] : nullptr;
}

/// Fills in the variable and offset of a member that lies at a fixed offset from a variable.
void locate_member(TypedModel& model, const Domain& domain, Expr slot, Member& member) {
  if (model.description.fields[member.field].sites != domain.sites || slot->op == Op::pair_slot) return;
  const std::vector<Expr> indices = slot->op == Op::grid_slot ? slot->args : std::vector{slot};
  const auto rank = std::ssize(indices);
  std::int64_t variable = none;
  Offset offset;
  for (const Expr index : indices) {
    const Expr coordinate = only_coordinate(index);
    const Expr difference = coordinate ? offset_from(model.ir, index, coordinate) : nullptr;
    const auto length = difference ? model.ir.evaluate_integer(difference) : std::nullopt;
    constexpr std::int64_t longest = 1 << 28;
    if (!length || *length < -longest || *length > longest) return;
    if (offset.empty()) variable = coordinate->index / rank;
    if (coordinate->index != variable * rank + std::ssize(offset) || variable >= std::ssize(domain.variables)) return;
    offset.push_back(static_cast<int>(*length));
  }
  member.variable = static_cast<int>(variable);
  member.offset = std::move(offset);
}

}  // namespace

Expr offset_from(ir::Builder& ir, Expr expr, Expr coordinate) {
  return coefficient(expr, coordinate) == 1 ? ir.substitute(expr, {{coordinate, ir.integer(0)}}) : nullptr;
}

Clique infer_clique(TypedModel& model, int index) {
  const Expr cost = model.costs[index].expr;
  if (!cost) return {};
  TermDescription& term = model.description.terms[index];
  const std::vector<Expr> nodes = ir::nodes_of({cost});
  const auto is_unexpanded = [](Expr node) { return node->op == Op::field && !node->args[0]->variables.empty(); };
  if (std::ranges::any_of(nodes, is_unexpanded)) return {};

  const Reach reach(model.ir, nodes);
  Clique clique;
  std::map<std::pair<std::int64_t, Expr>, int> member_at;
  for (const Expr node : nodes) {
    if (node->op != Op::field) continue;
    const auto [entry, is_new] = member_at.try_emplace({node->index, node->args[0]}, clique.members.size());
    if (is_new) {
      clique.members.push_back({"", node->args[0], reach.of(node)});
      term.members.push_back({.field = static_cast<int>(node->index)});
    }
    Expr& is_read = clique.members[entry->second].is_read;
    is_read = reach.either(is_read, reach.of(node));
  }
  if (std::ssize(clique.members) > limits::clique_size) {
    throw Error(term.location, fmt::format("a clique of '{}' has {} labels, and the limit is {}", term.name,
                                           clique.members.size(), limits::clique_size));
  }
  for (std::size_t m = 0; m < term.members.size(); ++m) {
    Member& member = term.members[m];
    member.conditional = !clique.members[m].is_read->equals(1);
    locate_member(model, term.domain, clique.members[m].slot, member);
    clique.members[m].name = fmt::format("{}_{}", model.description.fields[member.field].name,
                                         member.is_own() ? term.domain.variables[member.variable] : std::to_string(m));
  }
  clique.cost = model.ir.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>& args) {
    if (node->op != Op::field) return Expr{};
    return model.ir.member(member_at.at({node->index, node->args[0]}), node, {args.begin() + 1, args.end()});
  });
  return clique;
}

}  // namespace mrfc
