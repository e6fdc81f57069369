// Solving a grid under a few global labels: once for each of their values, which keeps the grid on its fast path.
#pragma once

#include "runtime/solvers/workspace.h"

namespace mrfc {

/// `solve_grid` is given each conditioned problem. The bound is the least of theirs.
void solve_conditioned(Workspace& whole, void (*solve_grid)(Workspace&));

}  // namespace mrfc
