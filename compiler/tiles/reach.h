// How far from its clique an expression looks, found by bounding every index.
#pragma once

#include <vector>

#include "compiler/check/model.h"

namespace mrfc {

/// For each axis of a grid whose extents are these dimensions. Where a clique's sites are that far from a cut, the
/// expression has the same value with and without what lies beyond. Throws, naming `owner`, if no distance will do.
/// `spreads` are how far apart the sites of one clique may be.
std::vector<double> reach_of(TypedModel& model, ir::Expr expr, const std::vector<ir::Expr>& extents,
                             const Shape& spreads, const std::string& owner, const Location& location);

/// "the spec cannot be solved in tiles: ..."
Error not_tileable(const Location& location, const std::string& cause, std::string hint = {});

}  // namespace mrfc
