// Clique inference: which labels a potential reads, and under which conditions on the data.
#pragma once

#include "compiler/analyze/structure.h"

namespace mrfc {

/// Records the members in the term's description too.
Clique infer_clique(TypedModel& model, int term);

/// `expr - coordinate`, if that does not depend on the coordinate, and else null.
ir::Expr offset_from(ir::Builder& ir, ir::Expr expr, ir::Expr coordinate);

}  // namespace mrfc
