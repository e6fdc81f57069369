// A global start for a bounded field whose own costs have many local minima, as those of optical flow do.
#pragma once

#include "runtime/solvers/continuous/objective.h"
#include "runtime/solvers/monitor.h"

namespace mrfc {

/// Whether the field is bounded, has at most three components, and is read by a rugged term.
bool needs_label_scan(const Description& model, int field);

/// Tries a lattice of labels at all sites at once, and gives each site the label that does best around it. Returns the
/// field's values for a few sizes of "around".
std::vector<Vector> scan_labels(const Problem& problem, const Labeling& point, int field, const Monitor& monitor);

}  // namespace mrfc
