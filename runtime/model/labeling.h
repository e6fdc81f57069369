// Labelings as solvers hold them, and their conversion from and to arrays of label values.
#pragma once

#include <optional>
#include <vector>

#include "runtime/model/problem.h"
#include "runtime/support/paged.h"

namespace mrfc {

using Vector = Paged<double>;

/// The labels of one field, by slot. Those of sites that do not exist mean nothing.
struct FieldLabels {
  Paged<int> indices;  ///< discrete: positions in the label set
  Vector values;       ///< continuous: each site's components
};

using Labeling = std::vector<FieldLabels>;

/// A site's label as kernels take it. Slot 0 stands in for a member that is not read.
inline kernel::Label label_at(const Description& model, const Labeling& labeling, int field, int slot) {
  const std::int64_t site = std::max(slot, 0);
  if (model.fields[field].is_discrete()) return {.index = labeling[field].indices[site]};
  return {.values = &labeling[field].values[site * std::ssize(model.fields[field].blank)]};
}

/// Each field's labels, as kernels take a whole labeling.
std::vector<const void*> addresses_of(const Labeling& labeling);

/// Every site at its first label, or at its field's `blank`.
Labeling blank_labeling(const Problem& problem);

/// Reads an array for every field. Throws where a field has none, or a value is not one of its labels.
Labeling read_labeling(const Problem& problem, const Arrays& arrays);

/// The start that the caller's arrays and the spec's `init` expressions give, if they give any.
std::optional<Labeling> initial_labeling(const Problem& problem, const Arrays& arrays);

Arrays to_arrays(const Problem& problem, const Labeling& labeling);

}  // namespace mrfc
