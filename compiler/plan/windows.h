// Sums over a window that slides along a row. Neighboring sites share all but one of its columns.
#pragma once

#include <vector>

#include "compiler/ir/builder.h"

namespace mrfc {

/// The sum of `column` at x, x + 1, ..., x + width - 1.
struct Window {
  ir::Expr column;
  int width;
};

/// Rewrites a site's cost to read its windows' columns, and lists those windows. Window k is member 1 + k of the cost,
/// with the column at `x` as its component `position`.
ir::Expr share_columns(ir::Builder& ir, ir::Expr cost, ir::Expr x, ir::Expr position, std::vector<Window>& windows);

}  // namespace mrfc
