// Global labels: fields with one site, which every clique of a grid may read.
#pragma once

#include <optional>
#include <vector>

#include "compiler/check/model.h"

namespace mrfc {

struct GlobalFields {
  std::vector<int> fields;
  int other_field;
};

/// Set where the model is one field on a grid, and global ones with few enough values to try them all.
std::optional<GlobalFields> find_global_fields(const Description& model);

/// Leaves only the other field. The global labels become the last params, as positions in their label sets.
void turn_into_params(TypedModel& model, const GlobalFields& globals);

}  // namespace mrfc
