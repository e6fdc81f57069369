// The functions and constants of the expression language.
#pragma once

#include <string>
#include <vector>

#include "compiler/check/value.h"
#include "compiler/parse/syntax.h"

namespace mrfc {

class Expressions;

const std::vector<std::string>& builtin_function_names();
const std::vector<std::string>& builtin_constant_names();
bool is_builtin_constant(const std::string& name);
Expr builtin_constant(ir::Builder& ir, const std::string& name);

/// How to write what another language calls `name`, or empty.
std::string foreign_name_hint(const std::string& name);

Value call_builtin(Expressions& expressions, const Syntax& call);

void require_argument_count(const Syntax& call, std::size_t least, std::size_t most);

/// start + step * k for k = 0..count-1
struct LoopRange {
  Expr start;
  Expr step;
  Expr count;
};
LoopRange check_range(Expressions& expressions, const Syntax& loop);

}  // namespace mrfc
