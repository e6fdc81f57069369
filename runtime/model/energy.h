// The energy of a labeling, in doubles. Every energy that mrfc reports comes from here, but for that of tiles.
#pragma once

#include "mrfc/solve.h"
#include "runtime/model/labeling.h"

namespace mrfc {

/// The same at any thread count. Throws a located error for a fault or a NaN.
Energy evaluate_energy(const Problem& problem, const Labeling& labeling);

/// Where a labeling of infinite energy first breaks a constraint.
Diagnostic explain_forbidden(const Problem& problem, const Labeling& labeling);

}  // namespace mrfc
