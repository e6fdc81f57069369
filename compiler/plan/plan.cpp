#include "compiler/plan/plan.h"

#include <algorithm>

#include "compiler/analyze/cliques.h"
#include "compiler/plan/diagram.h"
#include "compiler/plan/relaxation.h"
#include "compiler/plan/windows.h"
#include "runtime/solvers/grid/grid_stencil.h"
#include "runtime/solvers/solve.h"

namespace mrfc {
namespace {

using ir::Expr;
using ir::Op;

int add(Plan& plan, PlannedFunction function) {
  plan.push_back(std::move(function));
  return static_cast<int>(plan.size()) - 1;
}

bool awaits_data(const Description& model, const TermDescription& term, Expr table) {
  const auto has_unknown_labels = [&](const Member& member) {
    return model.fields[member.field].label_count == unknown;
  };
  return std::ranges::any_of(term.members, has_unknown_labels) ||
         std::ranges::any_of(ir::nodes_of({table}), [&](Expr node) { return ir::is_unbound(model, node); });
}

/// Whether the cliques come in runs along a grid.
bool has_runs(const Description& model, const Domain& domain) {
  return model.sites[domain.sites].kind == SitesDescription::Kind::grid &&
         (domain.kind == Domain::Kind::sites ||
          (domain.kind == Domain::Kind::neighbors &&
           model.neighborhoods[domain.neighborhood].kind == NeighborhoodDescription::Kind::offsets));
}

/// Whether they also have their members at fixed offsets.
bool slides(const Description& model, const TermDescription& term) {
  return has_runs(model, term.domain) && std::ranges::all_of(term.members, [](const Member& member) {
           return member.variable != none && !member.conditional;
         });
}

void plan_term(TypedModel& model, const Clique& clique, int index, Purpose purpose, Plan& plan) {
  TermDescription& term = model.description.terms[index];
  const std::vector<std::string>& coordinates = model.costs[index].coordinates;
  const bool solves = purpose == Purpose::solve;
  term.function = add(plan, {.name = term.name,
                             .comment = "The cost of one clique.",
                             .value = {clique.cost, coordinates},
                             .term = index,
                             .evaluate = solves,
                             .members = solves,
                             .total = purpose != Purpose::tables,
                             .run_total = purpose != Purpose::tables && slides(model.description, term)});
  if (purpose == Purpose::energy) return;
  const bool may_be_grid = model.description.fields.size() == 1 && has_runs(model.description, term.domain);
  for (const Factors& factors : clique.products) {
    Product& product = term.products.emplace_back();
    if (factors.weight) {
      product.weight = add(plan, {.name = term.name + "_weight",
                                  .comment = "The factor of the cost that no label changes.",
                                  .value = {factors.weight, coordinates},
                                  .weighed_term = index,
                                  .evaluate = solves,
                                  .run_linearize = solves && may_be_grid});
    }
    product.table = add(plan, {.name = term.name + "_table",
                               .comment = "The factor of the cost that is the same for every pair.",
                               .value = {factors.table, {}},
                               .term = index,
                               .evaluate = solves || !awaits_data(model.description, term, factors.table)});
  }
}

/// Away from the edges, an index that moves with `x` needs no border rule, and the loop along a row can vectorize.
void find_interior(ir::Builder& ir, Expr x, PlannedFunction& function) {
  const auto moves = [&](Expr node) { return (node->coordinates & x->coordinates) != 0; };
  function.interior_value =
      ir.rewrite(function.value.expr, moves, [&](Expr node, const std::vector<Expr>& args) -> Expr {
        if (node->op < Op::in_range || node->op > Op::mirror_index) return nullptr;
        const Expr offset = offset_from(ir, node->args[0], x);
        const Expr size = node->args[1];
        if (!offset || offset->may_fault || !offset->variables.empty() || size->may_fault || !size->variables.empty())
          return nullptr;
        function.interior.push_back({offset, size});
        return node->op == Op::in_range ? ir.boolean(true) : args[0];
      });
}

PlannedFunction plan_grid_unary(TypedModel& model, const Structure& structure) {
  ir::Builder& ir = model.ir;
  const Description& description = model.description;
  const SitesDescription& grid = description.sites[description.fields[0].sites];
  PlannedFunction function{
      .name = "unary", .comment = "The sum of a site's own costs, for rows of the grid.", .row = true};
  Expr sum = ir.real(0);
  for (int term = 0; term < std::ssize(description.terms); ++term) {
    if (description.terms[term].members.size() != 1) continue;
    sum = ir.make(Op::add, {sum, structure.cliques[term].cost});
    function.term = term;
    function.value.coordinates = model.costs[term].coordinates;
  }
  std::vector<Expr> site;
  for (const Expr extent : model.site_extents[description.fields[0].sites])
    site.push_back(ir.coordinate(static_cast<int>(site.size()), extent));
  if (function.term == none) function.value.coordinates.assign(site.size() + 1, "at");
  std::vector<Window> windows;
  const Expr first = ir.coordinate(static_cast<int>(site.size()), nullptr);
  sum = share_columns(ir, sum, site.back(), ir.make(Op::sub, {site.back(), first}), windows);
  for (const auto& [column, width] : windows) {
    function.columns.push_back({.name = "column",
                                .comment = "One column of a window, which several sites share.",
                                .value = {column, function.value.coordinates},
                                .term = function.term,
                                .row = true,
                                .window_width = width});
    find_interior(ir, site.back(), function.columns.back());
  }
  function.value.coordinates.back() = "first";
  function.value.expr =
      grid.mask == none ? sum : ir.select(ir.read(grid.mask, ValueType::boolean, site), sum, ir.real(0));
  find_interior(ir, site.back(), function);
  return function;
}

}  // namespace

Plan make_plan(TypedModel& model, const Structure& structure, Purpose purpose) {
  Description& description = model.description;
  Plan plan;
  for (std::size_t index = 0; index < description.neighborhoods.size(); ++index) {
    if (!model.wheres[index].expr) continue;
    NeighborhoodDescription& neighborhood = description.neighborhoods[index];
    neighborhood.where = add(plan, {.name = neighborhood.name + "_where",
                                    .comment = "Whether a pair is kept.",
                                    .value = model.wheres[index],
                                    .evaluate = purpose != Purpose::tables});
  }
  for (int term = 0; term < std::ssize(description.terms); ++term) {
    if (structure.cliques[term].cost) {
      plan_term(model, structure.cliques[term], term, purpose, plan);
    } else if (purpose != Purpose::tables) {
      throw Error(description.terms[term].location, "the form of this potential depends on the size of the data",
                  "pass the inputs with -i");
    }
  }
  if (purpose == Purpose::energy) return plan;
  if (std::ranges::count(structure.cliques, nullptr, &Clique::cost) == 0)
    plan_relaxations(model, structure, purpose, plan);
  if (purpose == Purpose::tables) return plan;
  for (std::size_t index = 0; index < description.fields.size(); ++index) {
    if (!model.inits[index].expr) continue;
    FieldDescription& field = description.fields[index];
    field.init = add(plan, {.name = field.name + "_init",
                            .comment = "A site's starting label.",
                            .value = model.inits[index],
                            .evaluate = true,
                            .run_linearize = !field.is_discrete()});
  }

  if (solver_obstacle(description)) return plan;
  for (std::size_t index = 0; index < description.terms.size(); ++index) {
    TermDescription& term = description.terms[index];
    if (term.members.size() > 2 && !term.relaxation)
      term.diagram = find_diagram(model, term, structure.cliques[index].cost);
  }
  if (!grid_obstacle(description, GridSolver::cut))
    description.grid_unary = add(plan, plan_grid_unary(model, structure));
  return plan;
}

}  // namespace mrfc
