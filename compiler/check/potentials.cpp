// The `potentials` section.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/check/constants.h"
#include "compiler/check/sections.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

Expr check_temperature(Context& context, const Yaml& node) {
  const std::optional<double> value = check_number(context, node, "the temperature", -INFINITY);
  if (value && !(*value > 0))
    throw SpecError{node.span, fmt::format("the temperature must be above 0, but is {}", *value)};
  return Expressions(context, "the temperature").check(node).element;
}

Domain check_domain(Context& context, const Binder& binder, Span span) {
  Domain domain;
  for (const Token& variable : binder.variables) domain.variables.push_back(variable.text);
  const auto count = static_cast<int>(binder.variables.size());
  const std::string& name = binder.set.text;
  const auto symbol = context.symbols.find(name);
  const auto is_a = [&](Symbol::Kind kind) { return symbol != context.symbols.end() && symbol->second.kind == kind; };
  if (count == 0 || (count == 1 && is_a(Symbol::Kind::neighborhood))) {
    throw SpecError{span, "a potential names each site of its cliques",
                    fmt::format("write '{} in {}'", is_a(Symbol::Kind::neighborhood) ? "p, q" : "p", name)};
  }
  if (count > 1 && is_a(Symbol::Kind::sites)) {
    throw SpecError{binder.set.span, fmt::format("'{}' is a site set, so it binds one variable", name),
                    "pairs come from a neighborhood"};
  }
  if (count == 1) {
    domain.sites = valid_sites(context, binder.set);
    return domain;
  }
  domain.neighborhood = valid_neighborhood(context, binder.set);
  const NeighborhoodDescription& neighborhood = context.description.neighborhoods[domain.neighborhood];
  domain.sites = neighborhood.sites;
  domain.kind = count == 3 && neighborhood.arity == 2 ? Domain::Kind::triangles : Domain::Kind::neighbors;
  if (domain.kind == Domain::Kind::neighbors && neighborhood.arity != unknown && count != neighborhood.arity) {
    throw SpecError{span,
                    fmt::format("the cliques of '{}' have {} sites{}, but this names {}", name, neighborhood.arity,
                                neighborhood.arity == 2 ? ", or 3 for its triangles" : "", count)};
  }
  return domain;
}

Value row_variable(Context& context, const Binder& binder, const Token& row, const Domain& domain, int coordinate) {
  if (domain.sites == none) throw AlreadyReported();
  const Expr rows =
      domain.kind == Domain::Kind::neighbors ? context.neighborhoods[domain.neighborhood].row_count : nullptr;
  if (!rows)
    throw SpecError{row.span, "'as' binds a row number, so it applies only to the rows of an 'edges' neighborhood"};
  require_name(row.text, row.span);
  if (std::ranges::count(binder.variables, row.text, &Token::text) > 0)
    throw SpecError{row.span, fmt::format("'{}' is bound twice", row.text)};
  return context.ir.coordinate(coordinate, rows);
}

void check_potential(Context& context, const Yaml::Entry& entry, Expr temperature) {
  ir::Builder& ir = context.ir;
  TermDescription term{entry.key->text, context.locate(entry.key->span)};
  const Entries entries(context.reporter, *entry.value, fmt::format("potential '{}'", term.name), entry.key->span,
                        {"over", "prior", "likelihood", "require", "when"});
  bool is_valid = context.attempt([&] { entries.require_any({"prior", "likelihood", "require"}); });
  const Yaml& over = entries.require("over");
  const Binder binder = parse_binder(over);
  is_valid &= context.attempt([&] { term.domain = check_domain(context, binder, over.span); });
  if (binder.variables.empty()) return;  // its expressions would only add unknown names

  Expressions expressions(context, "");
  CliqueExpr cost{.coordinates = bind_sites(expressions, binder, term.domain.sites)};
  if (binder.row) {
    Value row;
    is_valid &= context.attempt([&] {
      row = row_variable(context, binder, *binder.row, term.domain, static_cast<int>(cost.coordinates.size()) - 1);
    });
    expressions.bind(binder.row->text, row);
  }
  // Null after an error.
  const auto part = [&](const char* key, const char* noun, Expr absent) {
    const Yaml* node = entries.find(key);
    if (!node) return absent;
    Expr result = nullptr;
    expressions.set_place(fmt::format("the {} of {}", noun, entries.owner()));
    is_valid &= context.attempt([&] {
      const Value value = expressions.check(*node);
      result = absent->is_real() ? ir.to_real(expressions.scalar(value)) : expressions.condition(value);
    });
    return result;
  };
  const Expr when = part("when", "'when'", ir.boolean(true));
  expressions.assume(when, true);
  const Expr allowed = part("require", "'require'", ir.boolean(true));
  const Expr prior = part("prior", "prior", ir.real(0));
  const Expr likelihood = part("likelihood", "likelihood", ir.real(0));
  if (is_valid) {
    const Expr sum = ir.make(Op::add, {prior->equals(0) ? prior : ir.make(Op::div, {prior, temperature}), likelihood});
    cost.expr = ir.select(when, ir.select(allowed, sum, ir.real(INFINITY)), ir.real(0));
  }
  context.model.costs.push_back(std::move(cost));
  context.description.terms.push_back(std::move(term));
}

}  // namespace

void check_potentials(Context& context, const Yaml* potentials, const Yaml* temperature) {
  Expr divisor = context.ir.real(1);
  if (temperature) context.attempt([&] { divisor = check_temperature(context, *temperature); });
  for (const Yaml::Entry& entry : named_entries(context.reporter, potentials, "'potentials'")) {
    context.attempt([&] { check_potential(context, entry, divisor); });
  }
}

}  // namespace mrfc
