// The minimum cut of a binary submodular grid energy. A site's neighbors follow from its number, so no arc is listed.
#pragma once

#include "runtime/solvers/grid/grid_energy.h"
#include "runtime/solvers/monitor.h"

namespace mrfc {

bool is_binary_submodular(const GridEnergy& energy);

/// Returns false, having done nothing, if a unary cost is NaN or faults, or a site has no finite one.
bool run_grid_cut(const Problem& problem, const GridEnergy& energy, Monitor& monitor);

}  // namespace mrfc
