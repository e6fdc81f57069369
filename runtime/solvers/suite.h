// The solvers by name: when each applies, and how it runs.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "runtime/solvers/flow/fuser.h"
#include "runtime/solvers/workspace.h"

namespace mrfc {

struct Solver {
  const char* name;
  void (*run)(Workspace&);
  /// Why it does not apply to a model with its kind of labels, where that may be so.
  std::optional<std::string> (*obstacle)(Workspace&) = nullptr;
};

/// `auto` comes first.
std::span<const Solver> solver_suite();

/// Why a solver does not apply, or nothing if it does.
std::optional<std::string> obstacle_to(const Solver& solver, Workspace& workspace);

// The steps that the planner chains.
void run_trws(Workspace& workspace);
void run_cut(Workspace& workspace);
/// On the graph, if it applies. Returns whether it did.
bool try_cut(Workspace& workspace);
void run_qpbo(Workspace& workspace, Fuser::Effort effort);
void run_dp(Workspace& workspace);
void run_matching(Workspace& workspace);

}  // namespace mrfc
