// The typed IR: a graph of operations on single numbers, in which equal expressions are one node.
//
// A vector or matrix is an expression for its entry, in terms of axis variables. Indexing it is substitution.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "compiler/parse/source.h"
#include "runtime/model/description.h"

namespace mrfc::ir {

enum class Op {
  // Leaves. `index` tells which.
  constant,
  param,
  dimension,
  coordinate,
  variable,
  read,       ///< array `index` at indices that are in range
  grid_slot,  ///< of site set `index`, from coordinates
  pair_slot,  ///< of site set `index`, from its members' slots
  field,      ///< field `index` at a slot: the position of a discrete label, or, given a component, its value
  member,     ///< what clique inference turns `field` into: member `index`, and the component if there is one
  to_real,
  to_int,
  neg,
  abs,
  add,
  sub,
  mul,
  div,
  floor_div,
  mod,
  pow,
  min,
  max,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tan,
  lgamma,
  atan2,
  floor,
  ceil,
  round,
  equal,
  not_equal,
  less,
  less_equal,
  logical_not,
  select,  ///< condition, then, otherwise. Only the branch that is taken is evaluated
  pick,    ///< a position, then the entries
  // An index and the size of its axis.
  in_range,
  checked_index,
  clamp_index,
  wrap_index,
  mirror_index,
  // A variable, its number of values from 0 up, and the expression to reduce.
  loop_sum,
  loop_min,
  loop_max,
};

/// Bounds on the value of an integer.
struct Range {
  double low = -0x1p63;
  double high = 0x1p63;

  bool fits_int() const { return low > -0x1p31 && high < 0x1p31; }
};

/// Where an operation that may fault was written.
struct Origin {
  Span span;
  int owner = none;  ///< operations of different potentials stay apart, so that each error has its own place
  int check = none;  ///< the wording of a failed `checked_index`
};

struct Node;
using Expr = const Node*;

struct Node {
  Op op;
  ValueType type;
  std::int64_t index = 0;  ///< also the value of an integer constant
  double real = 0;
  std::vector<Expr> args;
  Expr extent = nullptr;  ///< where known, 0 <= value < extent
  Range range;
  Origin origin;

  bool is_checked = false;  ///< this operation may fault
  // Facts about the whole expression.
  bool may_fault = false;
  bool reads_labels = false;
  bool reads_inputs = false;
  bool reads_dimensions = false;
  bool prefers_real = false;      ///< an integer that `to_real` computes in doubles throughout
  std::uint64_t coordinates = 0;  ///< one bit for each that it reads
  std::vector<int> variables;     ///< free ones, sorted
  int depth = 1;
  int serial = 0;  ///< greater than those of its arguments

  bool is_real() const { return type == ValueType::real; }
  bool is_constant() const { return op == Op::constant; }
  bool is_loop() const { return op >= Op::loop_sum; }
  /// Of a constant.
  double value() const { return is_real() ? real : static_cast<double>(index); }
  bool equals(double number) const { return is_constant() && value() == number; }
};

inline std::uint64_t coordinate_bit(std::int64_t index) { return std::uint64_t{1} << (index < 63 ? index : 63); }

/// Whether this is a dimension or an input that the data has yet to bind.
inline bool is_unbound(const Description& model, Expr node) {
  return (node->op == Op::dimension && model.dimensions[node->index] == unknown) ||
         (node->op == Op::read && !model.arrays[node->index].data());
}

/// The distinct nodes of the expressions, each after its arguments.
std::vector<Expr> nodes_of(const std::vector<Expr>& roots);

}  // namespace mrfc::ir
