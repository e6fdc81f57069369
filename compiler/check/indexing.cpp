#include "compiler/check/indexing.h"

#include <fmt/format.h>

#include <cmath>

#include "compiler/limits.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

using SitesKind = SitesDescription::Kind;

/// Spreads vectors and pairs over the axes that they fill. A vector whose length is not yet known fills up to `axes`.
void flatten(Expressions& expressions, const Value& index, std::size_t axes, std::vector<Value>& out) {
  if (index.kind == Value::Kind::pair) {
    for (Value member : index.members) {
      member.span = index.span;
      flatten(expressions, member, axes, out);
    }
    return;
  }
  ir::Builder& ir = expressions.ir();
  if (expressions.numbers(index).rank() == 0) return out.push_back(index);
  const auto rest = static_cast<std::int64_t>(axes > out.size() ? axes - out.size() : 1);
  const std::int64_t length = ir.evaluate_integer(index.shape[0]).value_or(rest);
  if (index.rank() > 1 || length > limits::rank) {
    throw SpecError{index.span, fmt::format("an index is a number or a short vector, but this is {}",
                                            describe_shape(ir, index.shape))};
  }
  for (std::int64_t k = 0; k < length; ++k) {
    out.emplace_back(entry(ir, index, {ir.integer(k)})).span = index.span;
  }
}

std::vector<Value> flatten(Expressions& expressions, const std::vector<Value>& indices, std::size_t axes) {
  std::vector<Value> flat;
  for (const Value& index : indices) flatten(expressions, index, axes, flat);
  return flat;
}

std::vector<Value> integer_indices(Expressions& expressions, const std::vector<Value>& indices, std::size_t axes) {
  std::vector<Value> flat = flatten(expressions, indices, axes);
  for (const Value& index : flat) {
    if (!index.element->is_real()) continue;
    throw SpecError{index.span, "a real cannot be an index",
                    "use '//' or round(x) to get an integer, or sample(image, y, x) to interpolate"};
  }
  return flat;
}

/// Brings an index into range by the border rule. Under `zero`, narrows `inside` to where it already was.
Expr apply_border(ir::Builder& ir, Border border, Expr index, Expr size, Expr& inside) {
  constexpr Op by_border[] = {Op::checked_index, Op::clamp_index, Op::clamp_index, Op::wrap_index, Op::mirror_index};
  if (border == Border::zero) inside = ir.both(inside, ir.make(Op::in_range, {index, size}));
  return ir.make(by_border[static_cast<int>(border)], {index, size});
}

Value index_numbers(Expressions& expressions, const Value& base, const std::vector<Value>& indices, Span span) {
  Context& context = expressions.context();
  ir::Builder& ir = context.ir;
  const std::string name =
      base.array == none ? "this value" : fmt::format("'{}'", context.model.array_names[base.array]);
  if (std::ssize(indices) > base.rank()) {
    throw SpecError{span, base.rank() == 0
                              ? "a number cannot be indexed"
                              : fmt::format("{} has {}, but is given {}", name, counted(base.rank(), "axis", "axes"),
                                            counted(std::ssize(indices), "index", "indices"))};
  }
  const Border border = base.array == none ? Border::error : context.borders[base.array];
  const bool is_input = base.array != none && base.array < std::ssize(context.description.inputs);
  Expr inside = ir.boolean(true);
  std::vector<Expr> safe;
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const Expr index = indices[axis].element;
    const Expr size = base.shape[axis];
    const std::string subject = base.rank() == 1 ? name : fmt::format("axis {} of {}", axis, name);
    const bool is_past_end =
        index->is_constant() && size->is_constant() && index->index >= size->index && base.array == none;
    if (border == Border::error && ((index->is_constant() && index->index < 0) || is_past_end)) {
      throw SpecError{indices[axis].span, fmt::format("index {} is out of range for {}", index->index, subject),
                      is_past_end ? fmt::format("it has size {}, and indices start at 0", size->index)
                                  : "indices do not count from the end"};
    }
    ir.origin.span = indices[axis].span;
    ir.origin.check = context.index_check(
        subject,
        is_input ? "give the input a 'border' (clamp, zero, wrap or mirror), or guard the read with 'when'" : "");
    safe.push_back(apply_border(ir, border, index, size, inside));
  }
  ir.origin.span = span;
  Value result = subscript(ir, base, safe);
  result.element = ir.select(inside, result.element, ir.boolean(false));
  return result;
}

class SiteFinder {
 public:
  SiteFinder(Expressions& expressions, int field, Span span)
      : expressions_(&expressions), context_(&expressions.context()), field_(field), span_(span) {}

  /// Where a field with a zero border has its own label, and not 0.
  Expr inside = nullptr;

  Expr slot(int sites, const std::vector<Value>& indices) {
    ir::Builder& ir = context_->ir;
    const SitesDescription& set = context_->description.sites[sites];
    if (set.kind == SitesKind::cliques) {
      const bool is_whole_pair = indices.size() == 1 && indices[0].kind == Value::Kind::pair;
      const int base = context_->description.neighborhoods[set.neighborhood].sites;
      std::vector<Value> members = is_whole_pair && indices[0].members[0].sites == base ? indices[0].members : indices;
      if (members.size() != 2) throw wrong_site(span_, "a pair of sites", fmt::format("write {}[p, q]", field_name()));
      for (Value& member : members) member.span = is_whole_pair ? indices[0].span : member.span;
      return ir.slot(Op::pair_slot, sites, {slot(base, {members[0]}), slot(base, {members[1]})});
    }
    if (indices.size() == 1 && indices[0].sites != none && !is_interchangeable(indices[0].sites, sites)) {
      throw wrong_site(indices[0].span, fmt::format("a site of '{}', not of '{}'", set.name,
                                                    context_->description.sites[indices[0].sites].name));
    }
    const std::vector<Expr>& extents = context_->model.site_extents[sites];
    const std::vector<Value> flat = integer_indices(*expressions_, indices, extents.size());
    if (flat.size() != extents.size()) {
      throw wrong_site(span_, fmt::format("a site of '{}', which has {}, not {}", set.name,
                                          counted(std::ssize(extents), "coordinate"), flat.size()));
    }
    return set.kind == SitesKind::grid ? grid_slot(sites, flat) : numbered_slot(sites, flat[0]);
  }

 private:
  const std::string& field_name() const { return context_->description.fields[field_].name; }

  SpecError wrong_site(Span span, const std::string& wanted, std::string hint = {}) const {
    return {span, fmt::format("the field '{}' is indexed by {}", field_name(), wanted), std::move(hint)};
  }

  /// Grids of one rank may be read at each other's sites, and so may sets with the same count.
  bool is_interchangeable(int a, int b) const {
    const SitesKind kind = context_->description.sites[a].kind;
    if (kind != context_->description.sites[b].kind || kind == SitesKind::cliques) return false;
    const std::vector<Expr>& first = context_->model.site_extents[a];
    const std::vector<Expr>& second = context_->model.site_extents[b];
    return kind == SitesKind::grid ? first.size() == second.size() : first == second;
  }

  Expr label_free(const Value& index) const {
    if (!index.element->reads_labels) return index.element;
    throw SpecError{index.span, fmt::format("the field '{}' cannot be indexed by a label", field_name()),
                    "which sites form a clique must not depend on their labels"};
  }

  Expr grid_slot(int sites, const std::vector<Value>& indices) {
    ir::Builder& ir = context_->ir;
    const Border border = context_->fields[field_].border;
    inside = ir.boolean(true);
    std::vector<Expr> coordinates;
    for (const Value& index : indices) {
      const Expr extent = context_->model.site_extents[sites][coordinates.size()];
      coordinates.push_back(border == Border::error ? label_free(index)
                                                    : apply_border(ir, border, label_free(index), extent, inside));
    }
    return ir.slot(Op::grid_slot, sites, std::move(coordinates));
  }

  Expr numbered_slot(int sites, const Value& index) const {
    ir::Builder& ir = context_->ir;
    ir.origin.span = index.span;
    ir.origin.check = context_->index_check(fmt::format("the site set '{}'", context_->description.sites[sites].name));
    return ir.make(Op::checked_index, {label_free(index), context_->model.site_extents[sites][0]});
  }

  Expressions* expressions_;
  Context* context_;
  int field_;
  Span span_;
};

Value read_field(Expressions& expressions, int index, const std::vector<Value>& indices, Span span) {
  Context& context = expressions.context();
  ir::Builder& ir = context.ir;
  const FieldInfo& info = context.fields[index];
  const FieldDescription& field = context.description.fields[index];
  if (info.state == State::invalid) throw AlreadyReported();
  if (info.state != State::valid) throw SpecError{span, fmt::format("{} may not read labels", expressions.place())};
  SiteFinder finder(expressions, index, span);
  const Expr slot = finder.slot(field.sites, indices);
  ir.origin.span = span;
  Value label;
  if (field.kind == FieldDescription::Kind::integers) {
    label = ir.make(Op::add, {ir.discrete_label(index, slot, info.label_count), info.first});
  } else if (field.kind == FieldDescription::Kind::values) {
    label = subscript(ir, info.values, {ir.discrete_label(index, slot, info.label_count)});
  } else {
    Expr component = ir.integer(0);
    for (int axis = 0; axis < std::ssize(info.label_shape); ++axis) {
      component = ir.make(Op::add, {ir.make(Op::mul, {component, info.label_shape[axis]}), ir.axis(axis)});
    }
    label = Value(ir.continuous_label(index, slot, component), info.label_shape);
  }
  if (finder.inside) label.element = ir.select(finder.inside, label.element, ir.integer(0));
  if (field.nullable) label.maybe_null = {label.element};
  return label;
}

}  // namespace

Value index_value(Expressions& expressions, const Value& base, const std::vector<Value>& indices, Span span) {
  if (base.kind == Value::Kind::field) return read_field(expressions, base.field, indices, span);
  return index_numbers(expressions, base, integer_indices(expressions, indices, expressions.comparable(base).rank()),
                       span);
}

Value attribute_of(Expressions& expressions, const Value& base, const Syntax& attribute) {
  const std::string& name = attribute.text;
  if (base.kind == Value::Kind::pair) {
    if (name == "first" || name == "second") return base.members[name == "first" ? 0 : 1];
    throw SpecError{attribute.text_span, fmt::format("a pair has no '.{}'", name), "it has .first and .second"};
  }
  ir::Builder& ir = expressions.ir();
  const int from_end = name == "x" ? 1 : name == "y" ? 2 : name == "z" ? 3 : 0;
  if (from_end == 0 || expressions.numbers(base).rank() != 1 ||
      ir.evaluate_integer(base.shape[0]).value_or(from_end) < from_end) {
    throw SpecError{attribute.text_span, fmt::format("{} has no '.{}'", describe_shape(ir, base.shape), name),
                    name == "T"
                        ? "write transpose(m)"
                        : ".x, .y and .z are the last entries of a grid site, and a pair has .first and .second"};
  }
  return entry(ir, base, {ir.make(Op::sub, {base.shape[0], ir.integer(from_end)})});
}

Value sample(Expressions& expressions, const Value& image, const std::vector<Value>& position) {
  ir::Builder& ir = expressions.ir();
  const Span span = ir.origin.span;
  if (expressions.comparable(image).array == none)
    throw SpecError{image.span, "'sample' reads an input, given by its name"};
  const std::vector<Value> coordinates = flatten(expressions, position, image.rank());
  const std::function<Value(std::vector<Value>)> interpolate = [&](std::vector<Value> corner) {
    if (corner.size() == coordinates.size()) return index_numbers(expressions, image, corner, span);
    const Value& coordinate = coordinates[corner.size()];
    const Expr at = ir.to_real(coordinate.element);
    const Expr below = ir.make(Op::floor, {at});
    const Expr share = ir.make(Op::sub, {at, below});
    ir.origin.span = coordinate.span;
    corner.emplace_back(ir.make(Op::to_int, {below})).span = coordinate.span;
    const Value low = interpolate(corner);
    corner.back().element = ir.make(Op::add, {corner.back().element, ir.integer(1)});
    const Value high = interpolate(corner);
    // Exactly on a pixel, the next one gives the slope, unless it is past the edge or infinite.
    const Expr has_next = ir.both(ir.make(Op::in_range, {corner.back().element, image.shape[corner.size() - 1]}),
                                  ir.make(Op::less, {ir.make(Op::abs, {ir.to_real(high.element)}), ir.real(INFINITY)}));
    const Expr mixes = ir.either(ir.make(Op::less, {ir.real(0), share}), has_next);
    // The low corner is read outside any branch, so that its code is written once.
    const Expr low_share = ir.select(mixes, ir.make(Op::sub, {ir.real(1), share}), ir.real(1));
    const Expr high_part = ir.select(mixes, ir.make(Op::mul, {share, high.element}), ir.real(0));
    return Value(ir.make(Op::add, {ir.make(Op::mul, {low_share, low.element}), high_part}), low.shape);
  };
  if (std::ssize(coordinates) > image.rank()) return index_numbers(expressions, image, coordinates, span);
  return interpolate({});
}

Value site_variable(Context& context, int sites, const std::string& name, std::vector<std::string>& coordinates) {
  const SitesDescription& set = context.description.sites[sites];
  Value site;
  if (set.kind == SitesKind::cliques) {
    const int base = context.description.neighborhoods[set.neighborhood].sites;
    site.kind = Value::Kind::pair;
    for (const char* part : {"_first", "_second"})
      site.members.push_back(site_variable(context, base, name + part, coordinates));
  } else {
    std::vector<Value> entries;
    for (const Expr extent : context.model.site_extents[sites]) {
      const char axis = "tzyx"[4 - set.width + entries.size()];
      entries.emplace_back(context.ir.coordinate(static_cast<int>(coordinates.size()), extent));
      coordinates.push_back(set.kind == SitesKind::grid ? fmt::format("{}_{}", name, axis) : name);
    }
    site = set.kind == SitesKind::grid ? stack(context.ir, entries) : entries[0];
  }
  site.sites = sites;
  return site;
}

}  // namespace mrfc
