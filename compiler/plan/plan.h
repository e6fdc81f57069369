// Which functions to generate, and with which entry points.
#pragma once

#include <string>
#include <vector>

#include "compiler/analyze/structure.h"

namespace mrfc {

enum class Purpose {
  energy,
  solve,
  tables,  ///< only the label tables of pair terms, as far as they need no data
};

/// An index `x + offset` that the interior form of a function takes to lie in 0..size-1.
struct InteriorIndex {
  ir::Expr offset;
  ir::Expr size;
};

/// See runtime/kernel/abi.h for the entry points.
struct PlannedFunction {
  std::string name;
  std::string comment;
  CliqueExpr value;
  int term = none;          ///< whose members its labels are
  int weighed_term = none;  ///< of a weight, which has no labels: whose cliques it is for
  bool evaluate = false;
  bool members = false;
  bool total = false;
  bool run_total = false;
  bool linearize = false;
  bool run_linearize = false;
  bool row = false;
  std::vector<ir::Expr> linearization;
  ir::Expr interior_value = nullptr;
  std::vector<InteriorIndex> interior;
  std::vector<PlannedFunction> columns;  ///< of the windows that a row reads: see windows.h
  int window_width = 0;                  ///< of such a column

  bool is_needed() const { return evaluate || members || total || run_linearize || row; }
};

using Plan = std::vector<PlannedFunction>;

/// Also records in the model's description where each function is in the plan.
Plan make_plan(TypedModel& model, const Structure& structure, Purpose purpose);

}  // namespace mrfc
