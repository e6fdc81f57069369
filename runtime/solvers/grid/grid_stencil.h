// Which models can be solved on their grid, with no list of edges. The spec alone decides this much.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "runtime/model/description.h"

namespace mrfc {

/// A displacement in planes, rows and columns.
using GridStep = std::array<int, 3>;

/// From a pair term's first member to its second: one step for each offset of its neighborhood, or one in all.
std::vector<GridStep> member_steps(const Description& model, const TermDescription& term);

/// `step` or its reverse, whichever leads to a later site.
GridStep forward_step(GridStep step);

/// Whether the step joins distinct sites, and some of them.
bool fits(const GridStep& step, const Shape& shape);

/// The distinct forward steps of all pair terms.
std::vector<GridStep> grid_directions(const Description& model);

enum class GridSolver {
  any,
  cut,  ///< with two labels, it takes more and longer steps
};

/// Why the model cannot be solved on its grid, or nothing if it can.
std::optional<std::string> grid_obstacle(const Description& model, GridSolver solver = GridSolver::any);

}  // namespace mrfc
