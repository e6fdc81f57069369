// What generated code and the runtime hand each other. Files in this folder include no system header: they are
// embedded in the compiler and compiled in process.
#pragma once

namespace mrfc::kernel {

using Int = long long;

constexpr int max_grid_rank = 4;

/// The first failed check of a kernel call. A failed check yields a harmless value, and the call runs to its end.
struct Fault {
  int raised = 0;
  int check = 0;  ///< index into Description::checks
  Int value = 0;
  Int limit = 0;

  // `raised` has no branch, so that a loop which reads nothing else still vectorizes.
  [[gnu::always_inline]] void raise_if(bool failed, int which, Int offending = 0, Int bound = 0) {
    if (failed && !raised) {
      check = which;
      value = offending;
      limit = bound;
    }
    raised |= failed;
  }
};

struct ArrayData {
  const void* elements;
  const Int* shape;
};

/// A site is known by its slot: its row-major position in a labeling's array.
constexpr int no_slot = -1;

struct SiteData {
  int shape[max_grid_rank];   ///< of a grid
  const unsigned char* mask;  ///< of a grid; null where every site exists
  const void* pairs;          ///< of a set of pairs: the argument of `find_pair`
  int (*find_pair)(const void* pairs, int first, int second);
};

/// All that is known only at run time.
struct Data {
  const double* params;
  const int* dimensions;
  const ArrayData* arrays;
  const SiteData* sites;
};

/// The label of one member of a clique.
union Label {
  int index;             ///< discrete: the position in the label set
  const double* values;  ///< continuous: the components
};

/// In place of the first member's slot: the clique does not exist.
constexpr int no_clique = -2;

/// A clique is a row of ints: the coordinates of each of its variables, then its row number.
struct Batch {
  const int* cliques;
  int clique_stride;  ///< 0 repeats one clique
  const Label* labels;
  int label_stride;  ///< 0 repeats one set of labels
  int count;

  Batch item(Int k) const { return {cliques + k * clique_stride, 0, labels + k * label_stride, 0, 1}; }
};

constexpr int run_length = 256;

/// The entry points of one generated function. Those that the plan does not need are null.
struct Function {
  /// Its value for each item of the batch.
  void (*evaluate)(const Data&, const Batch&, double* values, Fault&);
  /// Each clique's member slots. A member that the clique does not read has `no_slot`.
  void (*members)(const Data&, const Batch&, int* slots, Fault&);
  /// Its sum over the cliques, under one array of labels for each field.
  double (*total)(const Data&, const Batch&, const void* const* labeling, Fault&);
  /// The same for `count` cliques that slide along the last grid axis, from `clique` on. NaN after a fault.
  double (*run_total)(const Data&, const int* clique, int count, const void* const* labeling);
  /// For each item: its slopes along each component of the continuous members; then, for each squared
  /// residual, the value's slope along that square and the residual's slopes within its reach. No fault is reported.
  void (*linearize)(const Data&, const Batch&, double* outputs);
  /// The same, or else the value, for up to `run_length` cliques that slide along the last axis. The first has its
  /// members at `slots`. Output j of clique k goes to outputs[j * run_length + k]. False after a fault. With slopes, an
  /// output that is not finite is written as 0, and counts as a fault.
  bool (*run_linearize)(const Data&, const int* clique, int count, const void* const* labeling, const int* slots,
                        bool with_slopes, double* outputs);
  /// values[label * stride + k] for `count` sites along the last grid axis, from `site` on. False after a fault.
  bool (*row)(const Data&, const int* site, int count, int labels, double* values, int stride);
};

}  // namespace mrfc::kernel
