// Each struct is taken apart by a structured binding, so that a new member stops this file from compiling.
#include "compiler/emit/literals.h"

#include <cmath>

namespace mrfc {

std::string literal(const std::pair<int, int>& pair) {
  return fmt::format("std::pair({}, {})", pair.first, pair.second);
}

namespace {

template <class T>
std::string member(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return fmt::format("Enumerator{{{}}}", static_cast<int>(value));
  } else if constexpr (requires { value.has_value(); }) {
    return value ? member(*value) : "std::nullopt";
  } else {
    return literal(value);
  }
}

template <class... Members>
std::string braced(const char* type, const Members&... members) {
  return fmt::format("{}{{{}}}", type, fmt::join(std::vector{member(members)...}, ", "));
}

}  // namespace

std::string literal(bool value) { return fmt::to_string(value); }
std::string literal(int value) { return fmt::to_string(value); }
std::string literal(std::int64_t value) { return fmt::to_string(value); }
std::string literal(std::uint64_t value) { return fmt::format("{}U", value); }
std::string literal(Element element) { return fmt::format("Element::{}", element_names[static_cast<int>(element)]); }

std::string literal(double value) {
  return std::isinf(value) ? fmt::format("{}kernel::inf", value < 0 ? "-" : "") : fmt::format("{:#}", value);
}

/// Whatever is not plain is written in octal, so that text stays text.
std::string literal(const std::string& text) {
  std::string escaped;
  for (const char byte : text) {
    const bool is_plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?';
    escaped += is_plain ? std::string(1, byte) : fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
  }
  return fmt::format("std::string(\"{}\")", escaped);
}

// These stand outside the unnamed namespace, so that the templates find them by their arguments.

static std::string literal(const Array& array) {
  if (!array.data()) return "Array()";
  constexpr const char* types[] = {"std::uint8_t", "std::uint16_t", "std::int32_t", "std::int64_t", "float", "double"};
  const std::string values =
      array.is_real() ? literal(array.to_vector<double>()) : literal(array.to_vector<std::int64_t>());
  return fmt::format("Array(Shape{}, std::vector<{}>{})", literal(array.shape()),
                     types[static_cast<int>(array.element())], values);
}

static std::string literal(const Location& location) {
  const auto& [file, line, column, length, line_text] = location;
  return braced("Location", file, line, column, length, line_text);
}

static std::string literal(const Axis& axis) {
  const auto& [dimension, size, is_spatial] = axis;
  return braced("Axis", dimension, size, is_spatial);
}

static std::string literal(const InputDescription& input) {
  const auto& [name, location, type, axes, fill, has_border] = input;
  return braced("\n      InputDescription", name, location, type, axes, fill, has_border);
}

static std::string literal(const SitesDescription& sites) {
  const auto& [name, location, kind, shape, mask, neighborhood, width] = sites;
  return braced("\n      SitesDescription", name, location, kind, shape, mask, neighborhood, width);
}

static std::string literal(const NeighborhoodDescription& neighborhood) {
  const auto& [name, location, kind, sites, arity, offsets, wrap, radius, nearest, array, where] = neighborhood;
  return braced("\n      NeighborhoodDescription", name, location, kind, sites, arity, offsets, wrap, radius, nearest,
                array, where);
}

static std::string literal(const FieldDescription& field) {
  const auto& [name, location, kind, sites, label_shape, label_count, first, values, nullable, unique, usage_cost, low,
               high, blank, group, init, site_label_counts] = field;
  return braced("\n      FieldDescription", name, location, kind, sites, label_shape, label_count, first, values,
                nullable, unique, usage_cost, low, high, blank, group, init, site_label_counts);
}

static std::string literal(const Domain& domain) {
  const auto& [kind, sites, neighborhood, variables] = domain;
  return braced("Domain", kind, sites, neighborhood, variables);
}

static std::string literal(const Member& site) {
  const auto& [field, variable, offset, conditional] = site;
  return braced("Member", field, variable, offset, conditional);
}

static std::string literal(const Product& product) {
  const auto& [weight, table] = product;
  return braced("Product", weight, table);
}

static std::string literal(const Diagram& diagram) {
  const auto& [next, witnesses, is_uniform] = diagram;
  return braced("Diagram", next, witnesses, is_uniform);
}

static std::string literal(const Atom& atom) {
  const auto& [is_norm, residuals] = atom;
  return braced("Atom", is_norm, residuals);
}

static std::string literal(const Split& split) {
  const auto& [function, affine, atoms] = split;
  return braced("Split", function, affine, atoms);
}

static std::string literal(const Relaxation& relaxation) {
  const auto& [function, reaches, is_convex, has_kinks, is_robust, is_rugged, switches, split] = relaxation;
  return braced("Relaxation", function, reaches, is_convex, has_kinks, is_robust, is_rugged, switches, split);
}

static std::string literal(const TermDescription& term) {
  const auto& [name, location, domain, members, function, products, diagram, relaxation, row_diagrams, diagram_by_row] =
      term;
  return braced("\n      TermDescription", name, location, domain, members, function, products, diagram, relaxation,
                row_diagrams, diagram_by_row);
}

static std::string literal(const Check& check) {
  const auto& [kind, location, subject, hint] = check;
  return braced("\n      Check", kind, location, subject, hint);
}

std::string literal(const Description& model) {
  const auto& [inputs, params, dimensions, arrays, sites, neighborhoods, fields, terms, checks, grid_unary] = model;
  return braced("Description", inputs, params, dimensions, arrays, sites, neighborhoods, fields, terms, checks,
                grid_unary);
}

std::string literal(const SolveOptions& options) {
  return fmt::format("SolveOptions{{.solver = {}, .gap = {}, .time_limit = {}, .iterations = {}, .seed = {}}}",
                     member(options.solver), member(options.gap), member(options.time_limit),
                     member(options.iterations), member(options.seed));
}

}  // namespace mrfc
