// The pipeline from a parsed spec to generated C++.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "compiler/check/check.h"
#include "compiler/plan/plan.h"

namespace mrfc {

struct Program {
  std::unique_ptr<TypedModel> model;
  Structure structure;
  Plan plan;
  std::string source;
};

/// The stages take a fraction of a millisecond, so they run afresh for each set of inputs.
Program lower(const Spec& spec, const ParamOverrides& params, const Binding& data, Purpose purpose);

/// The same for the model with its global labels as params, if it has such and that puts it on the grid's fast path.
std::optional<Program> lower_conditioned(const Program& whole, const Spec& spec, const ParamOverrides& params,
                                         const Binding& data, Purpose purpose);

}  // namespace mrfc
