// Running solvers on a problem.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mrfc/solve.h"
#include "runtime/model/problem.h"
#include "runtime/solvers/grid/strip_compiler.h"

namespace mrfc {

struct Conditioned;

/// The names that `SolveOptions::solver` takes.
const std::vector<std::string>& solver_names();

/// Why no solver applies to a model, or nothing if one does. It needs no data.
std::optional<Diagnostic> solver_obstacle(const Description& model);

/// Throws if an option is out of range, or no solver applies.
void require_solvable(const Description& model, const SolveOptions& options);

/// `clock` gives the seconds spent solving so far. Throws if the named solver does not apply, or if no feasible
/// labeling is found. `conditioned` may be null.
Solution solve(const Problem& problem, const SolveOptions& options, StripCompiler& compiler,
               const Conditioned* conditioned, std::function<double()> clock);

}  // namespace mrfc
