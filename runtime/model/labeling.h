// Labelings as solvers hold them, and their conversion from and to arrays of label values.
#pragma once

#include <optional>
#include <vector>

#include "runtime/model/problem.h"

namespace mrfc {

/// The labels of one field, by slot. Sites that do not exist hold 0.
struct FieldLabels {
  std::vector<int> indices;    ///< discrete: positions in the label set
  std::vector<double> values;  ///< continuous: each site's components
};

using Labeling = std::vector<FieldLabels>;

/// Every site at its first label, or at zero.
Labeling blank_labeling(const Problem& problem);

/// Reads an array for every field. Throws where a field has none, or a value is not one of its labels.
Labeling read_labeling(const Problem& problem, const Arrays& arrays);

/// The start that the caller's arrays and the spec's `init` expressions give, if they give any.
std::optional<Labeling> initial_labeling(const Problem& problem, const Arrays& arrays);

Arrays to_arrays(const Problem& problem, const Labeling& labeling);

}  // namespace mrfc
