// Derivatives, as IR. At a kink they are those of one side, and a square root's at 0 is 0.
#pragma once

#include "compiler/ir/builder.h"

namespace mrfc {

/// With respect to one component of a continuous member.
ir::Expr derivative(ir::Builder& ir, ir::Expr expr, int member, int component);

/// With respect to one of its parts, as if that were a variable.
ir::Expr derivative(ir::Builder& ir, ir::Expr expr, ir::Expr part);

}  // namespace mrfc
