// The landscape of one field of reals on a grid, whose cliques are fixed stencils. It lists no cliques, and works on
// rows of them at a time.
#pragma once

#include <memory>

#include "runtime/solvers/continuous/landscape.h"

namespace mrfc {

/// Null if the problem is not of that kind, or is too stiff under `easing` for plain conjugate gradients in floats.
/// `point` must outlive the landscape.
std::unique_ptr<Landscape> make_grid_landscape(const Problem& problem, Labeling& point, Easing easing);

}  // namespace mrfc
