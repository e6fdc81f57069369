// What a generated model file includes: views of the data, and the loops that make entry points of its functions.
//
// A generated function is a struct, constructed from Data, with
//   double value(clique, labels, fault)
// A potential's also has `member_count`, `member_fields`, `member_sizes` (components; 0 if discrete) and
//   bool members(clique, slots, fault)
// If its members keep their offsets on a grid, it has that grid's `rank` and its number of `variables`.
// A relaxed cost also has `output_count` and
//   void slopes(clique, labels, outputs, fault)
// A fused unary cost also has `rank`, and a form of `value` that needs no border handling:
//   void interior(clique, labels, begin, end)   narrows [begin, end) along the last axis
//   double interior_value(clique, labels, fault)
// If it sums over windows, it has `window_count`, `widest_window` and
//   void for_windows(visit)   calls visit(column, width), where the column is such a cost too
// It reads column k at x from labels[1 + k].values[x - clique[rank]].
#pragma once

#include "runtime/kernel/abi.h"
#include "runtime/kernel/scalar.h"

namespace mrfc::kernel {

/// An input, list param or label table. `Last` is the last extent where it is compiled in, and otherwise 0.
template <class T, int Rank, int Last = 0>
struct Input {
  const T* elements;
  Int shape[Rank];

  explicit Input(const ArrayData& array) : elements(static_cast<const T*>(array.elements)) {
    for (int axis = 0; axis < Rank; ++axis) shape[axis] = array.shape[axis];
  }

  template <class... Index>
  [[gnu::always_inline]] T operator()(Index... index) const {
    Int position = 0;
    int axis = 0;
    ((position = position * (Last > 0 && axis == Rank - 1 ? Last : shape[axis]) + index, ++axis), ...);
    return elements[position];
  }
};

struct Sites {
  SiteData data;

  /// The slot of a grid site.
  template <class... Index>
  [[gnu::always_inline]] int slot(Index... index) const {
    unsigned position = 0;
    bool inside = true;
    int axis = 0;
    ((inside &= in_range(index, data.shape[axis]), position = position * data.shape[axis] + index, ++axis), ...);
    return inside && (!data.mask || data.mask[position]) ? static_cast<int>(position) : no_slot;
  }

  int pair_slot(int first, int second) const { return data.find_pair(data.pairs, first, second); }
};

template <class F>
[[gnu::flatten]] void evaluate(const Data& data, const Batch& batch, double* values, Fault& fault) {
  const F function{data};
  for (Int k = 0; k < batch.count; ++k) {
    values[k] = function.value(batch.cliques + k * batch.clique_stride, batch.labels + k * batch.label_stride, fault);
  }
}

template <class F>
[[gnu::flatten]] void linearize(const Data& data, const Batch& batch, double* __restrict outputs) {
  const F function{data};
  Fault fault;
  for (Int k = 0; k < batch.count; ++k, outputs += F::output_count) {
    function.slopes(batch.cliques + k * batch.clique_stride, batch.labels + k * batch.label_stride, outputs, fault);
  }
}

/// Slots written for each clique. One is kept for `no_clique` even where a potential reads no label.
template <class F>
constexpr int slot_count = F::member_count > 0 ? F::member_count : 1;

template <class F>
[[gnu::flatten]] void members(const Data& data, const Batch& batch, int* slots, Fault& fault) {
  const F function{data};
  for (Int k = 0; k < batch.count; ++k, slots += slot_count<F>) {
    slots[0] = no_slot;
    if (!function.members(batch.cliques + k * batch.clique_stride, slots, fault)) slots[0] = no_clique;
  }
}

/// The labels of a clique whose members are `shift` slots after those given.
template <class F>
struct LabelsAt {
  Label labels[slot_count<F>];

  [[gnu::always_inline]] LabelsAt(const void* const* labeling, const int* slots, int shift) {
    for (int member = 0; member < F::member_count; ++member) {
      const void* field = labeling[F::member_fields[member]];
      const Int slot = Int{max(slots[member], 0)} + shift;
      if (F::member_sizes[member] == 0) {
        labels[member].index = static_cast<const int*>(field)[slot];
      } else {
        labels[member].values = static_cast<const double*>(field) + slot * F::member_sizes[member];
      }
    }
  }
};

template <class F>
[[gnu::flatten]] double total(const Data& data, const Batch& batch, const void* const* labeling, Fault& fault) {
  const F function{data};
  Fault found;
  double sum = 0;
  for (Int k = 0; k < batch.count; ++k) {
    const int* clique = batch.cliques + k * batch.clique_stride;
    int slots[slot_count<F>];
    if (function.members(clique, slots, found))
      sum += function.value(clique, LabelsAt<F>(labeling, slots, 0).labels, found);
  }
  fault = found;
  return sum;
}

/// The cliques of a run, each one further along the last axis than the one before.
template <class F>
struct Slide {
  static constexpr int size = F::rank * F::variables;
  int first[size + 1];
  int clique[size + 1];

  explicit Slide(const int* start) {
    for (int entry = 0; entry <= size; ++entry) first[entry] = start[entry];
  }

  [[gnu::always_inline]] const int* operator()(int k) {
    for (int entry = 0; entry <= size; ++entry)
      clique[entry] = first[entry] + (entry < size && entry % F::rank == F::rank - 1 ? k : 0);
    return clique;
  }
};

template <class F>
[[gnu::always_inline, gnu::flatten]] inline bool run_values(const F& function, Slide<F> slide_to, int count,
                                                            const void* const* labeling, const int* slots, int shift,
                                                            double* __restrict values) {
  Fault fault;
  for (int k = 0; k < count; ++k)
    values[k] = function.value(slide_to(shift + k), LabelsAt<F>(labeling, slots, shift + k).labels, fault);
  return !fault.raised;
}

template <class F>
[[gnu::flatten]] bool run_linearize(const Data& data, const int* first, int count, const void* const* labeling,
                                    const int* slots, bool with_slopes, double* __restrict outputs) {
  const F function{data};
  Slide<F> slide_to(first);
  if constexpr (requires { F::output_count; }) {
    Fault fault;
    Int not_finite = 0;
    for (int k = 0; k < count && with_slopes; ++k) {
      double own[F::output_count];
      function.slopes(slide_to(k), LabelsAt<F>(labeling, slots, k).labels, own, fault);
#ifdef __clang__
#pragma clang loop unroll(full)
#endif
      for (int j = 0; j < F::output_count; ++j) {
        const bool is_finite = abs(own[j]) < inf;
        outputs[j * run_length + k] = is_finite ? own[j] : 0;
        not_finite |= is_finite ? 0 : -1;
      }
    }
    if (with_slopes) return !fault.raised && !not_finite;
  }
  return run_values(function, slide_to, count, labeling, slots, 0, outputs);
}

template <class F>
[[gnu::flatten]] double run_total(const Data& data, const int* first, int count, const void* const* labeling) {
  const F function{data};
  Slide<F> slide_to(first);
  // Only the cliques at the two ends can lack a member.
  Fault fault;
  int slots[slot_count<F>];
  while (count > 0 && !function.members(slide_to(count - 1), slots, fault)) --count;
  int begin = 0;
  while (begin < count && !function.members(slide_to(begin), slots, fault)) ++begin;
  // Several sums at once, in an order that no vector width changes.
  constexpr int lanes = 8;
  double sums[lanes]{};
  for (int shift = 0; shift < count - begin; shift += run_length) {
    const int length = min(run_length, count - begin - shift);
    double values[run_length + lanes];
    fault.raised |= !run_values(function, Slide<F>(slide_to(begin)), length, labeling, slots, shift, values);
    for (int lane = 0; lane < lanes; ++lane) values[length + lane] = 0;
    for (int k = 0; k < length; k += lanes) {
      for (int lane = 0; lane < lanes; ++lane) sums[lane] += values[k + lane];
    }
  }
  double sum = 0;
  for (const double part : sums) sum += part;
  return fault.raised ? nan : sum;
}

/// Sites in one vectorized stretch of `row`.
constexpr int row_block = 16;

/// The values of `count` sites from `first` on, under the same labels.
template <class F>
[[gnu::always_inline, gnu::flatten]] inline void stretch_values(const F& function, const int* site, int first,
                                                                int count, const Label* labels,
                                                                double* __restrict values, Fault& fault) {
  int clique[F::rank + 1];
  for (int axis = 0; axis < F::rank - 1; ++axis) clique[axis] = site[axis];
  int& x = clique[F::rank - 1] = clique[F::rank] = first;
  const int last = first + count;
  Int begin = first;
  Int end = last;
  function.interior(clique, labels, begin, end);
  if (end - begin < row_block) begin = end = last;
  for (int at = first; at < last; ++at) {
    if (at == begin) at = static_cast<int>(end);
    if (at == last) break;
    x = at;
    values[at - first] = function.value(clique, labels, fault);
  }
  for (Int block = begin; block < end; block += row_block) {
    // The last block overlaps the one before it, in place of a scalar remainder.
    const int start = static_cast<int>(min(block, end - row_block));
#ifdef __clang__
#pragma clang loop vectorize_width(row_block) unroll(disable)
#endif
    for (int k = 0; k < row_block; ++k) {
      x = start + k;
      values[Int{start} - first + k] = function.interior_value(clique, labels, fault);
    }
  }
}

template <class F>
[[gnu::always_inline]] inline void window_values(const F& function, const int* site, int count, Label label,
                                                 double* __restrict values, Fault& fault) {
  for (int done = 0; done < count; done += run_length) {
    const int first = site[F::rank - 1] + done;
    const int length = min(run_length, count - done);
    double columns[F::window_count][run_length + F::widest_window];
    Label labels[1 + F::window_count]{label};
    int window = 0;
    function.for_windows([&](const auto& column, int width) __attribute__((always_inline)) {
      stretch_values(column, site, first, length + width - 1, &label, columns[window], fault);
      labels[1 + window].values = columns[window];
      ++window;
    });
    stretch_values(function, site, first, length, labels, values + done, fault);
  }
}

template <class F>
[[gnu::flatten]] bool row(const Data& data, const int* first, int count, int labels, double* __restrict values,
                          int stride) {
  const F function{data};
  int site[F::rank];
  for (int axis = 0; axis < F::rank; ++axis) site[axis] = first[axis];
  Fault fault;
  for (int index = 0; index < labels; ++index, values += stride) {
    const Label label{index};
    if constexpr (requires { F::window_count; }) {
      window_values(function, site, count, label, values, fault);
    } else {
      stretch_values(function, site, site[F::rank - 1], count, &label, values, fault);
    }
  }
  return !fault.raised;
}

}  // namespace mrfc::kernel
