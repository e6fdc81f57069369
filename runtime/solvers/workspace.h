// The forms of a problem that solvers work on, each built when one first needs it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "runtime/solvers/graph/search.h"
#include "runtime/solvers/grid/grid_energy.h"
#include "runtime/solvers/grid/strip_compiler.h"

namespace mrfc {

/// A model with its global labels turned into its last params, which leaves one field on a grid.
struct Conditioned {
  Description* model;
  const kernel::Function* functions;
  std::vector<int> global_fields;  ///< of the whole model
  int grid_field;
};

class SplitSearch;

class Workspace {
 public:
  Workspace(const Problem& problem, Monitor& monitor, StripCompiler& compiler, const Conditioned* conditioned = nullptr)
      : problem(problem), monitor(monitor), compiler(compiler), conditioned(conditioned) {}

  const Problem& problem;
  Monitor& monitor;
  StripCompiler& compiler;
  const Conditioned* conditioned;

  /// Null where the problem cannot be solved on its grid.
  const GridEnergy* grid() { return find_grid(GridSolver::any); }
  /// Why `grid()` is null.
  std::string why_no_grid() const;
  /// Null unless one cut on the grid solves the problem.
  const GridEnergy* grid_to_cut();
  Search& search();
  /// It goes on from where it last stopped.
  SplitSearch& exact_search();
  /// Where the graph was built: a labeling that breaks few constraints.
  std::optional<Labeling> least_forbidden();
  /// Hands the monitor any labels that it has yet to see.
  void flush();

 private:
  const GridEnergy* find_grid(GridSolver solver);

  std::optional<std::variant<GridEnergy, std::string>> grid_;
  std::unique_ptr<Search> search_;
  std::shared_ptr<SplitSearch> exact_search_;
};

}  // namespace mrfc
