// The layout in which TRW-S runs on a grid, shared by its kernels and its driver. docs/architecture.md has a picture.
//
// Each plane of the grid is cut into strips of `lanes * band` rows, and lane k owns the k-th band of a strip's rows.
// Cell (step, j) is the vector whose lane k is the pixel
//     row = k * band + j,   column = step - k - shear * row.
// Visiting cells in order of (step, j) visits every pixel after all its neighbors that come earlier in raster order.
// The result is therefore that of plain sequential TRW-S, whatever the vector width or the number of threads.
#pragma once

#include "runtime/kernel/abi.h"

namespace mrfc::kernel {

/// How a pair's cost depends on its labels a and b, from cheapest to dearest to pass a message through.
enum class PairForm {
  potts,      ///< cap where a != b
  linear,     ///< min(step * |a - b|, cap)
  quadratic,  ///< min(step * (a - b)², cap)
  band,       ///< a function of |a - b| that is cap beyond a radius
  table,
};

constexpr int max_directions = 4;

/// Steps of unary costs that are computed at a time.
constexpr int fill_steps = 64;

/// Unary costs are stored for a whole multiple of this many steps.
constexpr int step_padding = 8;

/// An edge is a record of vectors: its one message (the last sent, in either direction), and then these.
enum EdgeSlot {
  sender_label,  ///< the label that the sender of the message chose
  edge_cap,
  edge_coefficients,  ///< linear: the step. quadratic, band: the costs at distance 1, 2, ... table: the weight, 1.0 at
                      ///< the top bit
};

/// Fixed-point unary costs are clipped here. Messages into a pixel sum to less, so a clipped label is never best.
template <class Number>
constexpr Number unary_ceiling = Number{1} << (8 * sizeof(Number) - 2);

/// A direction of edges, from a cell to one that is visited later.
struct Direction {
  int planes;
  int rows;
  int steps;
  int reach;          ///< linear, quadratic: the distance at which the cap applies
  const void* table;  ///< table: twice the fixed-point cost, as [earlier label][later label]
};

struct Strip {
  int plane;
  int first_row;
  void* unary;   ///< [step][j][label]
  void* labels;  ///< [step][j]
  /// The edge that leaves cell (step, j) is record `step * (band + direction.rows) + j` of `ahead`, and the one that
  /// enters it is the same record of `behind`. An edge between two bands has one copy for each side.
  void* ahead[max_directions];
  void* behind[max_directions];
  const Strip* above;
  const Strip* below;
};

struct StripLayout {
  int rank;
  int height;
  int width;
  int band;
  int shear;  ///< 1 where edges run down and to the left, else 0
  int steps;
  int lag;  ///< how many steps a strip runs behind the one above it
  Direction directions[max_directions];
  const void* no_edge;  ///< a record of zeros
};

struct UnarySource {
  const Data* data;
  const Function* function;
  double scale;  ///< a power of two
};

struct UnaryTotals {
  double base = 0;  ///< the sum of each pixel's least fixed-point cost, which its stored costs leave out
  int bits = 0;     ///< the bitwise or of the stored costs
  bool exact = true;
};

struct Pass {
  bool forward;

  /// Passes on a sixteenth more of each belief than TRW-S does. Labels settle sooner, but the bound does not hold.
  bool is_bold;
};

struct PassTotals {
  Int bound = 0;
  Int energy = 0;  ///< of the decoded labels
};

struct StripKernels {
  /// Stores the unary costs of `fill_steps` steps. False if a cost is not usable, such as NaN.
  /// `scratch` holds fill_steps * labels * (sizeof(double) + sizeof(vector)) bytes.
  bool (*fill)(const StripLayout&, const Strip&, const UnarySource&, int first_step, void* scratch, UnaryTotals&);
  /// Updates the messages of the steps [begin, end), in the order of the pass.
  void (*sweep)(const StripLayout&, const Strip&, const Pass&, int begin, int end, PassTotals&);
};

}  // namespace mrfc::kernel
