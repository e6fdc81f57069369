// The function that continuous solvers descend: a term's cost, with its switches minimized out, its kinks rounded and
// its robust functions eased, together with its derivatives. Two more params set how far, and can undo both.
#pragma once

#include "compiler/plan/plan.h"

namespace mrfc {

/// Appends a function for each term that reads a continuous label, and records it in the model's description.
void plan_relaxations(TypedModel& model, const Structure& structure, Purpose purpose, Plan& plan);

}  // namespace mrfc
