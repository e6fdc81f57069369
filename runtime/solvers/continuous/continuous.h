// Solving a model with continuous labels, and any discrete ones beside them.
#pragma once

#include "runtime/solvers/workspace.h"

namespace mrfc {

void run_newton(Workspace& workspace);

/// The steps that `run_newton` takes, and whether they end at a global minimum. The terms need their relaxations.
std::vector<std::string> describe_newton(const Description& model);

}  // namespace mrfc
