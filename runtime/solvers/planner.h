// `auto`: choosing and chaining solvers by what the structure and the size of a problem show.
#pragma once

#include <string>
#include <vector>

#include "runtime/solvers/workspace.h"

namespace mrfc {

void run_planner(Workspace& workspace);

/// Finds the discrete labels. Any continuous ones are held at the monitor's best.
void run_discrete_planner(Workspace& workspace);

/// What is known of a model's pair costs before there is data.
struct Foresight {
  bool is_conditioned = false;
  bool are_tables_known = false;
  bool is_submodular = false;
  bool is_uniform = false;  ///< no pair has a weight of its own
  std::optional<StripShape> strip_shape;
};

/// The steps that `run_planner` will take, as far as they can be told.
std::vector<std::string> foresee_plan(const Description& model, const Foresight& foresight);

}  // namespace mrfc
