#include "compiler/plan/relaxation.h"

#include <algorithm>

#include "compiler/analyze/curvature.h"
#include "compiler/analyze/derivatives.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

/// Whether a member is a label of this clique alone, as a line between two pixels or a match's outlier flag may be.
bool is_switch(const Description& model, const TermDescription& term, const Member& member, Expr slot) {
  const FieldDescription& field = model.fields[member.field];
  constexpr std::int64_t most_labels = 8;
  if (!field.is_discrete() || field.unique || !field.usage_cost.empty() || field.label_count > most_labels)
    return false;
  std::int64_t readers = 0;
  for (const TermDescription& other : model.terms)
    readers += std::ranges::count(other.members, member.field, &Member::field);
  if (readers > 1) return false;
  if (term.domain.kind == Domain::Kind::sites && member.variable != none) return true;
  const auto is_plain = [](Expr node) {
    return node->op == Op::coordinate || node->op == Op::grid_slot || node->op == Op::pair_slot;
  };
  const bool is_own_pair =
      term.domain.kind == Domain::Kind::neighbors && model.sites[field.sites].neighborhood == term.domain.neighborhood;
  return (is_own_pair || term.domain.sites == field.sites) && slot->op == Op::pair_slot &&
         std::ranges::all_of(ir::nodes_of({slot}), is_plain);
}

Expr minimize_out(ir::Builder& ir, Expr cost, int member, std::int64_t labels) {
  Expr least = nullptr;
  for (std::int64_t label = 0; label < labels; ++label) {
    const Expr option = ir.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>&) {
      return node->op == Op::member && node->index == member ? ir.integer(label) : nullptr;
    });
    least = least ? ir.make(Op::min, {least, option}) : option;
  }
  return least;
}

class Relaxer {
 public:
  Relaxer(ir::Builder& ir, int first_param)
      : ir_(ir),
        rounding_(ir.param(first_param, ValueType::real)),
        severity_(ir.param(first_param + 1, ValueType::real)) {}

  Expr round_kinks(Expr cost) const {
    return ir_.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>& args) -> Expr {
      if ((node->op != Op::abs && node->op != Op::sqrt) || !node->is_real() || !varies_continuously(node))
        return nullptr;
      return root(add(node->op == Op::abs ? mul(args[0], args[0]) : args[0], mul(rounding_, rounding_)));
    });
  }

  /// Graduated non-convexity. A cap gets the parabolic shoulder of Blake and Zisserman (1987). Any other robust
  /// function g(r²) becomes g(s r²) / s, which tends to a quadratic as the severity s falls.
  Expr ease(Expr cost) const {
    const Expr shouldered =
        ir_.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>& args) -> Expr {
          if (node->op != Op::min || !node->is_real() || varies_continuously(args[0]) == varies_continuously(args[1]))
            return nullptr;
          return varies_continuously(args[0]) ? shoulder(args[0], args[1]) : shoulder(args[1], args[0]);
        });
    if (shouldered != cost) return shouldered;
    const Expr shrunk = ir_.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>&) {
      const bool is_innermost =
          is_residual_square(node) && std::ranges::none_of(ir::nodes_of({node->args[0]}), is_residual_square);
      return is_innermost ? mul(severity_, node) : nullptr;
    });
    return shrunk == cost ? cost : ir_.make(Op::div, {shrunk, severity_});
  }

 private:
  Expr add(Expr a, Expr b) const { return ir_.make(Op::add, {a, b}); }
  Expr sub(Expr a, Expr b) const { return ir_.make(Op::sub, {a, b}); }
  Expr mul(Expr a, Expr b) const { return ir_.make(Op::mul, {a, b}); }
  Expr root(Expr x) const { return ir_.make(Op::sqrt, {x}); }

  /// min(value, cap), but smooth between severity * cap and cap / severity. At the least severity there is no cap.
  Expr shoulder(Expr value, Expr cap) const {
    const Expr within =
        ir_.both(ir_.make(Op::less, {mul(severity_, cap), value}), ir_.make(Op::less, {mul(severity_, value), cap}));
    const Expr bent = sub(mul(ir_.real(2), root(mul(severity_, mul(cap, value)))), mul(severity_, add(cap, value)));
    const Expr is_bent = ir_.both(ir_.make(Op::less, {ir_.real(0), cap}), within);
    const Expr eased =
        ir_.select(is_bent, ir_.make(Op::div, {bent, sub(ir_.real(1), severity_)}), ir_.make(Op::min, {value, cap}));
    return ir_.select(ir_.make(Op::less_equal, {severity_, ir_.real(Easing::least_severity)}), value, eased);
  }

  ir::Builder& ir_;
  Expr rounding_;
  Expr severity_;
};

/// The layout is that of kernel::Function::linearize.
std::vector<Expr> linearization(ir::Builder& ir, const Description& model, TermDescription& term, Expr cost) {
  std::vector<Expr> outputs{cost};
  const auto append_gradient = [&](Expr expr, Expr is_needed) {
    for (int member = 0; member < std::ssize(term.members); ++member) {
      const FieldDescription& field = model.fields[term.members[member].field];
      for (int k = 0; !field.is_discrete() && k < element_count(field.label_shape); ++k) {
        const Expr slope = derivative(ir, expr, member, k);
        outputs.push_back(slope->is_constant() ? slope : ir.select(is_needed, slope, ir.real(0)));
      }
    }
  };
  append_gradient(cost, ir.boolean(true));
  for (const Expr node : ir::nodes_of({cost})) {
    if (!node->variables.empty() || !is_residual_square(node)) continue;
    const Expr weight = outputs.emplace_back(derivative(ir, cost, node));
    append_gradient(node->args[0], ir.make(Op::less, {ir.real(0), weight}));
    ++term.relaxation->residuals;
  }
  return outputs;
}

}  // namespace

void plan_relaxations(TypedModel& model, const Structure& structure, Purpose purpose, Plan& plan) {
  Description& description = model.description;
  const auto awaits_data = [](const FieldDescription& field) {
    return field.label_count == unknown || std::ranges::count(field.label_shape, unknown) > 0;
  };
  if (description.is_discrete() || std::ranges::any_of(description.fields, awaits_data)) return;
  ir::Builder& ir = model.ir;
  description.params.insert(description.params.end(), {0, 1});
  model.param_names.insert(model.param_names.end(), {"rounding", "severity"});
  const Relaxer relaxer(ir, static_cast<int>(description.params.size()) - 2);
  for (int index = 0; index < std::ssize(description.terms); ++index) {
    TermDescription& term = description.terms[index];
    const Clique& clique = structure.cliques[index];
    if (!varies_continuously(clique.cost)) continue;
    Expr cost = clique.cost;
    for (int member = 0; member < std::ssize(term.members); ++member) {
      if (!is_switch(description, term, term.members[member], clique.members[member].slot)) continue;
      cost = minimize_out(ir, cost, member, description.fields[term.members[member].field].label_count);
    }
    cost = expose_squares(ir, cost);
    const bool convex = is_convex(ir, cost);
    const Expr rounded = relaxer.round_kinks(cost);
    const Expr eased = convex || is_rugged(cost) ? rounded : relaxer.ease(rounded);
    term.relaxation = {.function = static_cast<int>(plan.size()),
                       .is_convex = convex,
                       .has_kinks = rounded != cost,
                       .is_robust = eased != rounded,
                       .is_rugged = is_rugged(cost)};
    if (purpose != Purpose::solve) continue;
    plan.push_back({.name = term.name + "_relaxed",
                    .comment = "The cost as it is descended, with its derivatives.",
                    .value = {eased, model.costs[index].coordinates},
                    .term = index,
                    .evaluate = true,
                    .run_linearize = description.fields.size() == 1 && description.fields[0].label_shape.empty() &&
                                     slides(description, term),
                    .linearization = linearization(ir, description, term, eased)});
  }
}

}  // namespace mrfc
