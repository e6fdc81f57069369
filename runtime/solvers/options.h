#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mrfc/diagnostic.h"
#include "mrfc/solve.h"

namespace mrfc {

/// The options, with those that are not set taken from a spec's `solver` section.
SolveOptions with_defaults(SolveOptions options, const SolveOptions& defaults);

// Checks that solving, sampling and learning share.
void require_solver(const std::string& solver, const std::vector<std::string>& names);
void require_limits(std::optional<int> iterations, std::optional<double> time_limit, int threads);
Error inapplicable(const std::string& solver, const std::string& obstacle, const std::string& usable);

}  // namespace mrfc
