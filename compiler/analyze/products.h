// Splitting a cost into functions of the clique alone and functions of the labels alone.
//
// This is only algebra on the expression. What kind of function each part is, the runtime reads off its values.
#pragma once

#include "compiler/analyze/structure.h"

namespace mrfc {

/// A few products that sum to the cost, with any unweighted one first. Empty if the cost has no such form.
std::vector<Factors> factor(ir::Builder& ir, ir::Expr cost);

}  // namespace mrfc
