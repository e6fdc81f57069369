// The decision diagram of a large clique, by partial evaluation.
//
// Fixing the members' labels one at a time leaves an expression in the others. Equal leftovers are one state, so a
// cost that only asks whether all labels agree, or counts them, has few states however it is spelled.
#pragma once

#include <optional>

#include "compiler/analyze/structure.h"

namespace mrfc {

/// Nothing if the diagram is too large.
std::optional<Diagram> find_diagram(TypedModel& model, const TermDescription& term, ir::Expr cost);

}  // namespace mrfc
