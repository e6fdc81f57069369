// What follows about a node from its arguments.
#pragma once

#include <optional>

#include "compiler/ir/node.h"

namespace mrfc::ir {

/// Fills in the range of an operation, whether it needs a check, and the facts that it inherits.
void infer_facts(Node& node);

/// The constant that an operation on constants gives, unless it would fault.
std::optional<Node> fold(const Node& node);

}  // namespace mrfc::ir
