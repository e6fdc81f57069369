// The compile-time shape of the grid kernels.
#pragma once

#include "runtime/kernel/lanes.h"
#include "runtime/kernel/strip_abi.h"

namespace mrfc::kernel {

template <class Number>
struct NumberTraits;

template <>
struct NumberTraits<short> {
  using Unsigned = unsigned short;
  using Wide = int;
};

template <>
struct NumberTraits<int> {
  using Unsigned = unsigned;
  using Wide = Int;
};

template <class NumberType, int VectorBytes, int Labels, int Directions, PairForm Form, int Coefficients>
struct StripTypes : NumberTraits<NumberType> {
  using Number = NumberType;
  static constexpr int lanes = VectorBytes / sizeof(Number);
  using Vector = Lanes<Number, lanes>;
  static constexpr int labels = Labels;
  static constexpr int directions = Directions;
  static constexpr PairForm form = Form;
  static constexpr bool is_banded = Form == PairForm::quadratic || Form == PairForm::band;
  static constexpr int coefficients = Coefficients;
  static constexpr int record = Labels + edge_coefficients + Coefficients;

  /// Of the edge that leaves or enters a cell, where `edges` is a strip's `ahead` or `behind` for direction `d`.
  [[gnu::always_inline]] static Vector* record_at(const StripLayout& layout, void* edges, int d, int step, int j) {
    return static_cast<Vector*>(edges) + (Int{step} * (layout.band + layout.directions[d].rows) + j) * record;
  }

  [[gnu::always_inline]] static Vector* unary_at(const StripLayout& layout, const Strip& strip, int step, int j) {
    return static_cast<Vector*>(strip.unary) + (Int{step} * layout.band + j) * labels;
  }
};

}  // namespace mrfc::kernel
