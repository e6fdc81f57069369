#include "compiler/plan/relaxation.h"

#include <algorithm>
#include <cmath>

#include "compiler/analyze/atoms.h"
#include "compiler/analyze/curvature.h"
#include "compiler/analyze/derivatives.h"
#include "compiler/plan/fix_member.h"
#include "runtime/solvers/continuous/grid_landscape.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

enum class Readers { all, continuous };

/// Whether a member is a label of this clique alone, as a line between two pixels or a match's outlier flag may be,
/// among all terms or among those that read continuous labels.
bool is_switch(const Description& model, const TermDescription& term, const Member& member, Expr slot, Readers among) {
  const FieldDescription& field = model.fields[member.field];
  constexpr std::int64_t most_labels = 8;
  if (!field.is_discrete() || field.counts_uses() || field.label_count > most_labels) return false;
  std::int64_t readers = 0;
  for (const TermDescription& other : model.terms) {
    const bool is_discrete =
        std::ranges::all_of(other.members, [&](const Member& read) { return model.fields[read.field].is_discrete(); });
    if (among == Readers::all || !is_discrete)
      readers += std::ranges::count(other.members, member.field, &Member::field);
  }
  if (readers > 1) return false;
  if (term.domain.kind == Domain::Kind::sites && member.variable != none) return true;
  const auto is_plain = [](Expr node) {
    return node->op == Op::coordinate || node->op == Op::grid_slot || node->op == Op::pair_slot;
  };
  const bool is_own_pair =
      term.domain.kind == Domain::Kind::neighbors && model.sites[field.sites].neighborhood == term.domain.neighborhood;
  const bool is_own_site = term.domain.kind == Domain::Kind::sites && term.domain.sites == field.sites;
  return (is_own_pair || is_own_site) && slot->op == Op::pair_slot &&
         std::ranges::all_of(ir::nodes_of({slot}), is_plain);
}

/// The least cost over a member's labels, and the first label that gives it.
std::pair<Expr, Expr> minimize_out(ir::Builder& ir, Expr cost, int member, std::int64_t labels) {
  Expr least = fix_member(ir, cost, member, 0);
  Expr best = ir.real(0);
  for (int label = 1; label < labels; ++label) {
    const Expr option = fix_member(ir, cost, member, label);
    best = ir.select(ir.make(Op::less, {option, least}), ir.real(label), best);
    least = ir.make(Op::min, {least, option});
  }
  return {least, best};
}

class Relaxer {
 public:
  Relaxer(ir::Builder& ir, int first_param)
      : ir_(ir),
        rounding_(ir.param(first_param, ValueType::real)),
        severity_(ir.param(first_param + 1, ValueType::real)) {}

  Expr round_kinks(Expr cost) const {
    return ir_.rewrite(cost, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>& args) -> Expr {
      // A test of whether a value is finite, such as `sample` makes, has no kink.
      if (node->op == Op::less && args[1]->is_constant() && args[1]->value() == INFINITY) return node;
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

  Expr while_eased(Expr eased, Expr otherwise) const {
    return ir_.select(ir_.make(Op::less, {severity_, ir_.real(1)}), eased, otherwise);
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
    const Expr scale = ir_.make(Op::div, {ir_.real(1), sub(ir_.real(1), severity_)});
    const Expr eased = ir_.select(is_bent, mul(bent, scale), ir_.make(Op::min, {value, cap}));
    return ir_.select(ir_.make(Op::less_equal, {severity_, ir_.real(Easing::least_severity)}), value, eased);
  }

  ir::Builder& ir_;
  Expr rounding_;
  Expr severity_;
};

/// The outputs of a function of one term's members.
class Outputs {
 public:
  Outputs(ir::Builder& ir, const Description& model, const TermDescription& term) : ir_(ir) {
    for (int member = 0; member < std::ssize(term.members); ++member) {
      const FieldDescription& field = model.fields[term.members[member].field];
      for (int k = 0; !field.is_discrete() && k < element_count(field.label_shape); ++k)
        components_.emplace_back(member, k);
    }
  }

  std::vector<Expr> all;

  void append_every_slope(Expr expr) {
    for (const auto& [member, k] : components_) all.push_back(derivative(ir_, expr, member, k));
  }

  /// Leaves out the slopes that are always 0, and returns the components of the others.
  Components append_slopes(Expr expr, Expr is_needed) {
    Components reach;
    for (int index = 0; index < std::ssize(components_); ++index) {
      const Expr slope = derivative(ir_, expr, components_[index].first, components_[index].second);
      if (slope->equals(0)) continue;
      all.push_back(slope->is_constant() ? slope : ir_.select(is_needed, slope, ir_.real(0)));
      reach.push_back(index);
    }
    return reach;
  }

  /// Its value where all labels are 0, and then its slopes.
  Components append_affine(Expr expr) {
    all.push_back(ir_.rewrite(expr, &ir::Node::reads_labels, [&](Expr node, const std::vector<Expr>&) {
      return node->op == Op::member ? ir_.real(0) : nullptr;
    }));
    return append_slopes(expr, ir_.boolean(true));
  }

 private:
  ir::Builder& ir_;
  std::vector<std::pair<int, int>> components_;
};

class TermRelaxer {
 public:
  TermRelaxer(TypedModel& model, int index, Purpose purpose, Plan& plan)
      : model_(model),
        ir_(model.ir),
        index_(index),
        term_(model.description.terms[index]),
        purpose_(purpose),
        plan_(plan) {}

  Relaxation relax(const Clique& clique, const Relaxer& relaxer) {
    const Expr cost = expose_squares(ir_, without_switches(clique));
    const bool has_only_intervals = std::ranges::all_of(
        model_.description.fields, [](const FieldDescription& field) { return field.kind == Kind::interval; });
    if (const auto split = has_only_intervals ? split_into_atoms(ir_, cost) : std::nullopt) plan_split(*split);
    result_.is_convex = is_convex(ir_, cost);
    result_.is_rugged = is_rugged(cost);
    const Expr rounded = relaxer.round_kinks(cost);
    Expr eased = result_.is_convex || result_.split || result_.is_rugged ? rounded : relaxer.ease(rounded);
    if (const Expr loose = without_interacting_switches(clique, cost); loose != cost && !result_.is_rugged)
      eased = relaxer.while_eased(relaxer.ease(relaxer.round_kinks(expose_squares(ir_, loose))), rounded);
    result_.has_kinks = rounded != cost;
    result_.is_robust = eased != rounded;
    plan_descent(eased);
    return result_;
  }

 private:
  using Kind = FieldDescription::Kind;

  int add(const char* suffix, const char* comment, Expr value, std::vector<Expr> outputs = {}) {
    if (purpose_ != Purpose::solve) return none;
    plan_.push_back({.name = term_.name + suffix,
                     .comment = comment,
                     .value = {value, model_.costs[index_].coordinates},
                     .term = index_,
                     .run_linearize = true,
                     .linearization = std::move(outputs)});
    return static_cast<int>(plan_.size()) - 1;
  }

  Expr without_switches(const Clique& clique) {
    Expr cost = clique.cost;
    for (int member = 0; member < std::ssize(term_.members); ++member) {
      if (!is_switch(model_.description, term_, term_.members[member], clique.members[member].slot, Readers::all))
        continue;
      const auto [least, best] =
          minimize_out(ir_, cost, member, model_.description.fields[term_.members[member].field].label_count);
      // The last to be minimized out is the first to be written back.
      result_.switches.emplace(result_.switches.begin(), member,
                               add("_switch", "The best label of a member that only this clique reads.", best));
      cost = least;
    }
    return cost;
  }

  /// Labels that also interact with each other, as lines along a contour do, can still be graduated as if they did not.
  Expr without_interacting_switches(const Clique& clique, Expr cost) {
    for (int index = 0; index < std::ssize(term_.members); ++index) {
      const Member& member = term_.members[index];
      const auto is_one = [&](Readers among) {
        return is_switch(model_.description, term_, member, clique.members[index].slot, among);
      };
      if (is_one(Readers::continuous) && !is_one(Readers::all))
        cost = minimize_out(ir_, cost, index, model_.description.fields[member.field].label_count).first;
    }
    return cost;
  }

  /// The outputs are the affine part, and then each atom's softness, if it has one, and its residuals.
  void plan_split(const SplitExpr& parts) {
    Outputs outputs(ir_, model_.description, term_);
    Split& split = result_.split.emplace(Split{.affine = outputs.append_affine(parts.affine)});
    for (const AtomExpr& part : parts.atoms) {
      Atom& atom = split.atoms.emplace_back(Atom{.is_norm = part.softness != nullptr});
      if (part.softness) outputs.all.push_back(part.softness);
      for (const Expr residual : part.residuals) atom.residuals.push_back(outputs.append_affine(residual));
    }
    split.function =
        add("_split", "The coefficients of the cost's convex pieces.", ir_.real(0), std::move(outputs.all));
  }

  /// The outputs are those of kernel::Function::linearize.
  void plan_descent(Expr cost) {
    if (purpose_ != Purpose::solve) return;
    Outputs outputs(ir_, model_.description, term_);

    outputs.append_every_slope(cost);
    for (const Expr node : ir::nodes_of({cost})) {
      if (!node->variables.empty() || !is_residual_square(node)) continue;
      const Expr weight = outputs.all.emplace_back(derivative(ir_, cost, node));
      result_.reaches.push_back(outputs.append_slopes(node->args[0], ir_.make(Op::less, {ir_.real(0), weight})));
    }
    result_.function =
        add("_relaxed", "The cost as it is descended, with its derivatives.", cost, std::move(outputs.all));
    plan_.back().evaluate = plan_.back().linearize = true;
    plan_.back().run_linearize = continuous_grid(model_.description) != none;
  }

  TypedModel& model_;
  ir::Builder& ir_;
  int index_;
  const TermDescription& term_;
  Purpose purpose_;
  Plan& plan_;
  Relaxation result_;
};

}  // namespace

void plan_relaxations(TypedModel& model, const Structure& structure, Purpose purpose, Plan& plan) {
  Description& description = model.description;
  const auto awaits_data = [](const FieldDescription& field) {
    return field.label_count == unknown || std::ranges::count(field.label_shape, unknown) > 0;
  };
  if (description.is_discrete() || std::ranges::any_of(description.fields, awaits_data)) return;
  description.params.insert(description.params.end(), {0, 1});
  model.param_names.insert(model.param_names.end(), {"rounding", "severity"});
  const Relaxer relaxer(model.ir, static_cast<int>(description.params.size()) - 2);
  for (int index = 0; index < std::ssize(description.terms); ++index) {
    const Clique& clique = structure.cliques[index];
    if (varies_continuously(clique.cost))
      description.terms[index].relaxation = TermRelaxer(model, index, purpose, plan).relax(clique, relaxer);
  }
}

}  // namespace mrfc
