// The `sites` and `neighborhoods` sections.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compiler/check/constants.h"
#include "compiler/check/indexing.h"
#include "compiler/check/sections.h"
#include "compiler/limits.h"
#include "runtime/kernel/abi.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using SitesKind = SitesDescription::Kind;
using Kind = NeighborhoodDescription::Kind;

constexpr std::int64_t greatest_int = std::numeric_limits<int>::max();

/// Checks an entry when it is first needed, and throws unless it is valid.
template <class CheckEntry>
void require_valid(Context& context, State& state, const Token& name, CheckEntry check_entry) {
  if (state == State::checking)
    throw SpecError{name.span, fmt::format("'{}' is defined in terms of itself", name.text)};
  if (state == State::unchecked) {
    constexpr int deepest = 64;
    if (++context.pending_sets > deepest)
      throw SpecError{name.span, fmt::format("site sets are nested more than {} deep", deepest)};
    state = State::checking;
    state = context.attempt(check_entry) ? State::valid : State::invalid;
    --context.pending_sets;
  }
  if (state == State::invalid) throw AlreadyReported();
}

Token token_of(const Yaml& node, std::string_view what) { return {Token::Kind::name, text_of(node, what), node.span}; }

void check_mask(Context& context, const Yaml& node, SitesDescription& sites, const std::vector<Expr>& extents) {
  const Value& mask = input_named(context, node, sites.width,
                                  fmt::format("a bool input with {}", counted(sites.width, "axis", "axes")));
  if (mask.element->type != ValueType::boolean) {
    throw SpecError{node.span, fmt::format("the mask '{}' must be a bool input", node.text),
                    "declared bool, any value but 0 is true"};
  }
  for (int axis = 0; axis < sites.width; ++axis) {
    if (common_extent(context.ir, mask.shape[axis], extents[axis])) continue;
    throw SpecError{node.span, fmt::format("the mask '{}' and the grid '{}' differ in size along axis {}", node.text,
                                           sites.name, axis)};
  }
  sites.mask = mask.array;
}

void mark_spatial_axes(Context& context, const std::vector<Expr>& extents) {
  const auto is_same = [&](const Axis& axis, Expr extent) {
    return extent->op == ir::Op::dimension && context.model.dimension_names[extent->index] == axis.dimension;
  };
  for (InputDescription& input : context.description.inputs) {
    const auto first = std::search(input.axes.begin(), input.axes.end(), extents.begin(), extents.end(), is_same);
    if (first != input.axes.end()) std::for_each_n(first, extents.size(), [](Axis& axis) { axis.is_spatial = true; });
  }
}

void check_sites(Context& context, int index) {
  SiteInfo& info = context.sites[index];
  SitesDescription& sites = context.description.sites[index];
  const Entries entries(context.reporter, *info.entry.value, fmt::format("site set '{}'", sites.name),
                        info.entry.key->span, {"grid", "mask", "count", "cliques"});
  const std::string form = entries.one_of({"grid", "count", "cliques"});
  const Yaml& node = entries.require(form);
  if (form != "grid") entries.forbid("mask", "to a grid");
  if (form == "cliques") {
    sites.kind = SitesKind::cliques;
    sites.neighborhood = valid_neighborhood(context, token_of(node, "the name of a neighborhood"));
    const NeighborhoodDescription& pairs = context.description.neighborhoods[sites.neighborhood];
    if (pairs.arity > 2)
      throw SpecError{
          node.span, fmt::format("'cliques' needs pairs, but the rows of '{}' have {} sites", pairs.name, pairs.arity)};
    sites.width = 2 * context.description.sites[pairs.sites].width;
    if (sites.width > limits::site_coordinates) {
      throw SpecError{node.span, fmt::format("a site may have at most {} coordinates", limits::site_coordinates)};
    }
    return;
  }
  std::vector<Expr>& extents = context.model.site_extents[index];
  const auto add_extent = [&](const Yaml& extent) {
    const Whole size = check_whole(context, extent, fmt::format("the size of '{}'", sites.name), 0, greatest_int);
    extents.push_back(size.expr);
    sites.shape.push_back(size.value.value_or(unknown));
  };
  if (form == "count") return add_extent(node);
  sites.kind = SitesKind::grid;
  bool is_valid = true;
  for (const Yaml::Pointer& extent : items_of(node, 1, kernel::max_grid_rank, "1 to 4 sizes, such as [H, W]")) {
    is_valid &= context.attempt([&] { add_extent(*extent); });
  }
  if (!is_valid) throw AlreadyReported();
  sites.width = static_cast<int>(sites.shape.size());
  if (sites.width > 1) mark_spatial_axes(context, extents);
  if (const Yaml* mask = entries.find("mask")) context.attempt([&] { check_mask(context, *mask, sites, extents); });
}

/// The offsets within a distance whose first non-zero entry is positive, in lexicographic order.
std::vector<Offset> offsets_within(int rank, double distance, int reach, Span span) {
  std::vector<Offset> offsets;
  Offset offset(rank);
  const std::function<void(int, double)> extend = [&](int axis, double squared) {
    if (axis == rank) {
      if (offset > Offset(rank)) offsets.push_back(offset);
      if (offsets.size() <= limits::offsets) return;
      throw SpecError{span, fmt::format("this gives a site more than {} later neighbors, the limit", limits::offsets)};
    }
    for (offset[axis] = squared == 0 ? 0 : -reach; offset[axis] <= reach; ++offset[axis]) {
      const double further = squared + static_cast<double>(offset[axis]) * offset[axis];
      if (std::sqrt(further) <= distance) extend(axis + 1, further);
    }
  };
  extend(0, 0);
  return offsets;
}

std::vector<Offset> check_connectivity(Context& context, const Yaml& node, const std::string& place, int rank) {
  static const std::vector<std::int64_t> by_rank[] = {{2}, {4, 8}, {6, 18, 26}, {}};
  const std::vector<std::int64_t>& allowed = by_rank[rank - 1];
  const auto connectivity = check_whole(context, node, place, 0, greatest_int).value;
  if (!connectivity) return {};
  const auto found = std::ranges::find(allowed, *connectivity);
  if (found != allowed.end()) return offsets_within(rank, std::sqrt(found - allowed.begin() + 1), 1, node.span);
  std::vector<std::string> choices;
  for (const std::int64_t choice : allowed) choices.push_back(std::to_string(choice));
  throw SpecError{node.span, fmt::format("a {}-D grid has no connectivity {}", rank, *connectivity),
                  choices.empty() ? "use 'radius: 1' for the nearest neighbors" : "use " + listed(choices)};
}

std::vector<Offset> check_offsets(Context& context, const Yaml& node, const std::string& place, int rank) {
  const Constants rows = check_constants(context, parse_expression(node), place);
  if (rows.shape.size() != 2 || rows.shape[1] != rank || std::cmp_greater(rows.shape[0], limits::offsets)) {
    throw SpecError{node.span, fmt::format("expected up to {} offsets of {} each, such as [{}]", limits::offsets,
                                           counted(rank, "entry", "entries"), bracketed(Offset(rank, 1)))};
  }
  constexpr double longest = 1 << 29;
  if (!std::ranges::all_of(rows.values,
                           [](double step) { return step == std::floor(step) && std::abs(step) <= longest; })) {
    throw SpecError{node.span, fmt::format("offsets are whole numbers of at most {}", longest)};
  }
  std::vector<Offset> offsets;
  for (auto row = rows.values.begin(); row != rows.values.end() && rows.is_known; row += rank)
    offsets.emplace_back(row, row + rank);
  return offsets;
}

void check_grid_form(Context& context, const Entries& entries, const std::string& form,
                     NeighborhoodDescription& neighborhood) {
  const SitesDescription& sites = context.description.sites[neighborhood.sites];
  if (sites.kind != SitesKind::grid) {
    throw SpecError{entries.key_span(form),
                    fmt::format("'{}' needs {}, and '{}' is not a grid", form,
                                form == "radius" ? "'points' or a grid" : "a grid", sites.name)};
  }
  const Yaml& node = entries.require(form);
  const std::string place = fmt::format("the {} of '{}'", form, neighborhood.name);
  neighborhood.kind = Kind::offsets;
  neighborhood.wrap = flag_of(entries.find("wrap"));
  if (form == "connectivity") {
    neighborhood.offsets = check_connectivity(context, node, place, sites.width);
  } else if (form == "offsets") {
    neighborhood.offsets = check_offsets(context, node, place, sites.width);
  } else if (const auto radius = check_number(context, node, place, 0)) {
    const auto reach = static_cast<int>(std::min<double>(*radius, limits::offsets + 1));
    neighborhood.offsets = offsets_within(sites.width, *radius, reach, node.span);
  }
}

void check_point_form(Context& context, const Entries& entries, const std::string& form,
                      NeighborhoodDescription& neighborhood) {
  const Yaml& node = entries.require(form);
  neighborhood.array = input_named(context, entries.require("points"), 2, "points such as real[N, 2]").array;
  if (form == "radius") {
    neighborhood.kind = Kind::radius;
    neighborhood.radius =
        check_number(context, node, fmt::format("the radius of '{}'", neighborhood.name), 0).value_or(0);
  } else {
    neighborhood.kind = Kind::nearest;
    neighborhood.nearest =
        check_whole(context, node, fmt::format("the 'nearest' of '{}'", neighborhood.name), 0, greatest_int)
            .value.value_or(0);
  }
}

void check_edges(Context& context, const Yaml& node, NeighborhoodDescription& neighborhood, NeighborhoodInfo& info) {
  const Value& edges = input_named(context, node, 2, "edges such as int[E, 2]");
  const std::int64_t columns = context.ir.evaluate_integer(edges.shape[1]).value_or(unknown);
  if (edges.element->type != ValueType::integer ||
      (columns != unknown && (columns < 2 || columns > limits::clique_size))) {
    throw SpecError{node.span,
                    fmt::format("edges are an int input with 2 to {} columns, but '{}' is {}", limits::clique_size,
                                node.text, type_text(context.description.inputs[edges.array]))};
  }
  neighborhood.kind = Kind::edges;
  neighborhood.array = edges.array;
  neighborhood.arity = static_cast<int>(columns);
  info.row_count = edges.shape[0];
}

void check_neighborhood(Context& context, int index) {
  NeighborhoodInfo& info = context.neighborhoods[index];
  NeighborhoodDescription& neighborhood = context.description.neighborhoods[index];
  const std::vector<std::string> forms{"connectivity", "offsets", "radius", "nearest", "edges", "all", "touching"};
  std::vector<std::string> keys{"over", "points", "where", "wrap"};
  keys.insert(keys.begin() + 1, forms.begin(), forms.end());
  const Entries entries(context.reporter, *info.entry.value, fmt::format("neighborhood '{}'", neighborhood.name),
                        info.entry.key->span, keys);
  info.binder = parse_binder(entries.require("over"));
  info.where = entries.find("where");
  if (info.binder.row) throw SpecError{info.binder.row->span, "'as' applies only in a potential"};
  neighborhood.sites = valid_sites(context, info.binder.set);
  const std::string form = entries.one_of(forms);
  const bool uses_points = form == "nearest" || (form == "radius" && entries.find("points"));
  const bool uses_grid = form == "connectivity" || form == "offsets" || (form == "radius" && !uses_points);
  if (!uses_points) entries.forbid("points", "with 'radius' or 'nearest'");
  if (!uses_grid) entries.forbid("wrap", "to the neighbors of a grid");
  if (uses_grid) {
    check_grid_form(context, entries, form, neighborhood);
  } else if (uses_points) {
    check_point_form(context, entries, form, neighborhood);
  } else if (form == "edges") {
    check_edges(context, entries.require(form), neighborhood, info);
  } else if (!flag_of(entries.find(form))) {
    throw SpecError{entries.require(form).span, fmt::format("'{}' can only be true", form)};
  } else if (form == "touching") {
    neighborhood.kind = Kind::touching;
    if (context.description.sites[neighborhood.sites].kind != SitesKind::cliques) {
      throw SpecError{
          entries.key_span(form),
          fmt::format("'touching' needs 'cliques' sites, and '{}' is not such a set", info.binder.set.text)};
    }
  }
  const auto variables = std::ssize(info.binder.variables);
  if (variables > 0 && neighborhood.arity != unknown && variables != neighborhood.arity) {
    throw SpecError{entries.require("over").span,
                    fmt::format("expected {} variables, as in 'i, j in {}'", neighborhood.arity, info.binder.set.text)};
  }
}

}  // namespace

void declare_topology(Context& context, const Yaml* sites, const Yaml* neighborhoods) {
  const auto declare_all = [&](const Yaml* section, const char* what, Symbol::Kind kind, auto& infos,
                               auto& descriptions) {
    context.attempt([&] {
      for (const Yaml::Entry& entry : named_entries(context.reporter, section, what)) {
        context.attempt([&] {
          context.declare(entry.key->text, entry.key->span, kind, static_cast<int>(infos.size()));
          infos.push_back({entry});
          descriptions.push_back({entry.key->text, context.locate(entry.key->span)});
        });
      }
    });
  };
  declare_all(sites, "'sites'", Symbol::Kind::sites, context.sites, context.description.sites);
  context.model.site_extents.resize(context.sites.size());
  declare_all(neighborhoods, "'neighborhoods'", Symbol::Kind::neighborhood, context.neighborhoods,
              context.description.neighborhoods);
}

int valid_sites(Context& context, const Token& name) {
  const int index = context.find(name.text, name.span, Symbol::Kind::sites).index;
  require_valid(context, context.sites[index].state, name, [&] { check_sites(context, index); });
  return index;
}

int valid_neighborhood(Context& context, const Token& name) {
  const int index = context.find(name.text, name.span, Symbol::Kind::neighborhood).index;
  require_valid(context, context.neighborhoods[index].state, name, [&] { check_neighborhood(context, index); });
  return index;
}

void check_topology(Context& context) {
  for (const SiteInfo& info : context.sites)
    context.attempt([&] { valid_sites(context, token_of(*info.entry.key, "a name")); });
  for (const NeighborhoodInfo& info : context.neighborhoods) {
    context.attempt([&] { valid_neighborhood(context, token_of(*info.entry.key, "a name")); });
  }
}

std::vector<std::string> bind_sites(Expressions& expressions, const Binder& binder, int sites) {
  Context& context = expressions.context();
  context.ir.origin.owner = context.owners++;
  std::vector<std::string> coordinates;
  std::vector<std::string> names;
  for (const Token& variable : binder.variables) {
    context.attempt([&] {
      require_name(variable.text, variable.span);
      if (std::ranges::count(names, variable.text) > 0)
        throw SpecError{variable.span, fmt::format("'{}' is bound twice", variable.text)};
    });
    names.push_back(variable.text);
    expressions.bind(variable.text,
                     sites == none ? Value() : site_variable(context, sites, variable.text, coordinates));
  }
  // With no variables, the coordinates are there all the same.
  if (binder.variables.empty() && sites != none) site_variable(context, sites, "site", coordinates);
  coordinates.push_back(binder.row ? binder.row->text : "component");
  return coordinates;
}

void check_wheres(Context& context) {
  for (std::size_t index = 0; index < context.neighborhoods.size(); ++index) {
    const NeighborhoodInfo& info = context.neighborhoods[index];
    const NeighborhoodDescription& neighborhood = context.description.neighborhoods[index];
    CliqueExpr& where = context.model.wheres.emplace_back();
    if (!info.where) continue;
    context.attempt([&] {
      Expressions expressions(context, fmt::format("the 'where' of '{}'", neighborhood.name));
      where.coordinates = bind_sites(expressions, info.binder, info.state == State::valid ? neighborhood.sites : none);
      where.expr = expressions.condition(expressions.check(*info.where));
      if (where.expr->reads_labels) {
        throw SpecError{info.where->span, fmt::format("{} may not read labels", expressions.place()),
                        "use 'when' in a potential"};
      }
    });
  }
}

}  // namespace mrfc
