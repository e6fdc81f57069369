// TRW-S on a grid, in fixed point.
#pragma once

#include <optional>
#include <string>

#include "runtime/solvers/grid/grid_energy.h"
#include "runtime/solvers/grid/strip_compiler.h"
#include "runtime/solvers/monitor.h"

namespace mrfc {

/// Widens its numbers as rounding requires. Returns nothing once
/// it has done what TRW-S can, or else why the work must go on in doubles.
std::optional<std::string> run_grid_trws(const Problem& problem, const GridEnergy& energy, StripCompiler& compiler,
                                         Monitor& monitor);

}  // namespace mrfc
