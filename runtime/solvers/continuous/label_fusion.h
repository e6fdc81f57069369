// Fusion moves between two labelings that have continuous labels (Lempitsky, Rother, Roth and Blake, 2010).
#pragma once

#include "runtime/solvers/monitor.h"

namespace mrfc {

/// Lets each site of one set keep all its labels, or take all those of `proposal`, as roof duality finds best. Returns
/// whether that lowered the energy. Switches are left to the caller. A site has no choice if its values differ by at
/// most `negligible_share` of the root mean square of their field's differences.
bool fuse_labelings(const Problem& problem, int sites, const Labeling& proposal, Labeling& point,
                    const Monitor& monitor, double negligible_share = 0);

}  // namespace mrfc
