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
constexpr int max_band = 24;

/// Steps of unary costs that are computed at a time.
constexpr int fill_steps = 64;

/// How far ahead a strip reads the edges of the one before it.
constexpr int steps_prefetched = 2;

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
  const void* table;  ///< table: twice the fixed-point cost, as [earlier label][later label], transposed, and 16 bytes
};

struct Strip {
  int plane;
  int first_row;
  void* unary;   ///< [step][j][label]
  void* labels;  ///< [step][j]: the best so far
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

/// A pixel's least cost is kept to this fraction of a unit, so that the likeliest label loses next to nothing.
template <class Number>
constexpr double base_grain = sizeof(Number) == 2 ? 0x1p-8 : 1;

/// What rounding did to some costs.
struct Rounding {
  double base = 0;       ///< the sum of each pixel's least fixed-point cost, which its stored costs leave out
  double magnitude = 0;  ///< the sum of their sizes
  int bits = 0;          ///< the bitwise or of the stored costs
  bool exact = true;
};

enum class Decoding {
  none,
  first,    ///< stores the labels, and sums their energy
  changes,  ///< lists the pixels whose label would differ from the stored one
};

struct Pass {
  bool forward;
  /// Unless 0, a pixel passes on 1 + 2^-restraint times its belief. Labels settle sooner, but the bound does not hold.
  int restraint;
  Decoding decoding;
};

struct Change {
  void* stored;  ///< the pixel's entry in Strip::labels
  Int rise;      ///< of its unary cost
  int slot;
  short from;
  short to;
};

struct PassTotals {
  Int bound = 0;
  Int energy = 0;
  Change* next_change = nullptr;  ///< with room for every pixel that is swept
};

/// The first pixel of a row of a coarser level.
struct CoarseRow {
  void* unary;
  const void* messages[max_directions];
};

/// The pixels of a level that one pixel of the next coarser level stands for.
struct Blocks {
  int side;        ///< along every axis: 2 or 4
  int face_shift;  ///< at most 2^face_shift edges go through a face
};

struct CoarseLevel {
  Blocks blocks;
  const StripLayout* layout;
  const CoarseRow* rows;  ///< [plane][row]
};

struct StripKernels {
  /// Stores the unary costs of `fill_steps` steps. False if a cost is not usable, such as NaN.
  /// `scratch` holds fill_steps * labels * (sizeof(double) + sizeof(vector)) bytes.
  bool (*fill)(const StripLayout&, const Strip&, const UnarySource&, int first_step, void* scratch, Rounding&);
  /// Updates the messages of the steps [begin, end), in a backward pass and in a forward one.
  void (*sweep[2])(const StripLayout&, const Strip&, Pass, int begin, int end, PassTotals&);
  /// Adds the strip's unary costs to those of its blocks, divided by 2^face_shift.
  void (*coarsen)(const StripLayout&, const Strip&, const CoarseLevel&);
  /// Makes such sums unary costs.
  void (*normalize)(const StripLayout&, const Strip&);
  /// Starts the messages of the blocks that begin in the steps [begin, end) from the coarser level's. A block lies
  /// within 2 * side + shear * band steps, whose edges must have their costs.
  void (*refine)(const StripLayout&, const Strip&, const CoarseLevel&, int begin, int end);
};

}  // namespace mrfc::kernel
