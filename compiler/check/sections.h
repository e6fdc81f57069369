// The checkers of a spec's top-level sections. A `declare` function only makes names known, so that order does not
// matter. `check` in check.cpp calls them all. A section's node is null where the spec has none.
#pragma once

#include "compiler/check/context.h"
#include "compiler/check/entries.h"

namespace mrfc {

// data.cpp
void check_params_and_inputs(Context& context, const Yaml* params, const Yaml* inputs, const ParamOverrides& overrides);
Border border_of(const Yaml* node);
/// The input that a scalar names. Throws unless it has `rank` axes.
const Value& input_named(Context& context, const Yaml& node, int rank, std::string_view example);

// topology.cpp
void declare_topology(Context& context, const Yaml* sites, const Yaml* neighborhoods);
void check_topology(Context& context);
/// The index of a valid site set or neighborhood. Throws otherwise.
int valid_sites(Context& context, const Token& name);
int valid_neighborhood(Context& context, const Token& name);
void check_wheres(Context& context);

// fields.cpp
void declare_fields(Context& context, const Yaml* labels);
void check_fields(Context& context);
void check_inits(Context& context);

// potentials.cpp
void check_potentials(Context& context, const Yaml* potentials, const Yaml* temperature);

class Expressions;
/// Binds a binder's variables to sites of a set, or to invalid values where `sites` is none. Returns the names of the
/// clique's coordinates, the last of which is its row number.
std::vector<std::string> bind_sites(Expressions& expressions, const Binder& binder, int sites);

}  // namespace mrfc
