// The files that `mrfc run` writes.
#pragma once

#include "compiler/cli/arguments.h"

namespace mrfc::cli {

/// Throws, before any work is done, if an output cannot be written or would replace a file that the run needs.
void check_outputs(const Model& model, const Arguments& arguments);

/// Writes every output that it can, and returns the errors of the others.
Diagnostics write_outputs(const Model& model, const Arguments& arguments, const Solution& solution);

}  // namespace mrfc::cli
