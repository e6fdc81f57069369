// Putting a program into words.
#pragma once

#include <optional>
#include <vector>

#include "compiler/api/program.h"
#include "compiler/jit/jit.h"
#include "mrfc/mrfc.h"
#include "runtime/solvers/grid/strip_compiler.h"
#include "runtime/solvers/pair_structure.h"

namespace mrfc {

struct PairFinding {
  bool awaits_data = false;
  std::optional<PairStructure> structure;
};

/// For a program made for Purpose::tables: what the values of each term show.
std::vector<PairFinding> find_structures(const Program& program, Jit& jit);

/// The grid kernel that a solve would start with, where that can be told.
std::optional<StripShape> expected_strip_shape(const Program& program, const std::vector<PairFinding>& findings,
                                               int vector_bytes);

/// All but the plan.
Explanation explain_program(const Program& program, const std::vector<PairFinding>& findings);

std::vector<std::string> describe_plan(const Program& program, const std::vector<PairFinding>& findings,
                                       bool is_conditioned, int vector_bytes);

}  // namespace mrfc
