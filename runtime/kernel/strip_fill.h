// Unary costs into the strip layout: computed along rows as doubles, rounded down to fixed point, and transposed.
#pragma once

#include "runtime/kernel/scalar.h"
#include "runtime/kernel/strip_types.h"

namespace mrfc::kernel {

template <class S>
struct StripFill {
  using Number = typename S::Number;
  using Vector = typename S::Vector;
  static constexpr int group = group_size<Vector>;
  using Reals = Lanes<double, group>;
  using Ints = Lanes<int, group>;

  /// costs[label][step] for one lane. Steps that fall off the grid cost nothing.
  static bool compute(const StripLayout& layout, const UnarySource& source, int plane, int row, int first_column,
                      double* costs) {
    const int begin = max(first_column, 0);
    const int count = row < layout.height ? min(first_column + fill_steps, layout.width) - begin : 0;
    if (count < fill_steps) __builtin_memset(costs, 0, sizeof(double) * fill_steps * S::labels);
    if (count <= 0) return true;
    const int site[] = {plane, row, begin};
    return source.function->row(*source.data, site + 3 - layout.rank, count, S::labels, costs + (begin - first_column),
                                fill_steps);
  }

  /// Writes one lane's costs where `transpose` expects them: steps along a group, and lanes across vectors and groups.
  static bool quantize(const double* costs, double scale, int lane, Vector* staged, Rounding& totals) {
    const auto ceiling = broadcast<Reals>(double{unary_ceiling<Number>});
    Reals bases{};
    Reals magnitudes{};
    Reals lost{};
    Reals any_nan{};
    Ints bits{};
    for (int step = 0; step < fill_steps; step += group) {
      auto base = broadcast<Reals>(inf);
      for (int label = 0; label < S::labels; ++label) {
        const auto cost = load<Reals>(costs + label * fill_steps + step);
        base = lane_min(base, cost);
        any_nan += cost;
      }
      for (int k = 0; k < group; ++k) base[k] = floor(base[k] * scale / base_grain<Number>) * base_grain<Number>;
      bases += base;
      magnitudes += lane_abs(base);
      Number* out = reinterpret_cast<Number*>(staged + (step + lane % group) * S::labels) + lane / group * group;
      for (int label = 0; label < S::labels; ++label, out += S::lanes) {
        const Reals scaled = lane_min(load<Reals>(costs + label * fill_steps + step) * scale - base, ceiling);
        const Ints fixed = convert<int>(scaled);
        lost += scaled - convert<double>(fixed);
        bits |= fixed;
        store(out, convert<Number>(fixed));
      }
    }
    totals.base += lane_sum<double>(bases);
    totals.magnitude += lane_sum<double>(magnitudes);
    totals.exact &= lane_sum<double>(lost) == 0;
    for (int k = 0; k < group; ++k) totals.bits |= bits[k];
    return totals.magnitude < inf && lane_sum<double>(any_nan) > -inf;
  }

  static void transpose(const Vector* staged, int steps, Vector* unary, Int step_stride) {
    for (int step = 0; step < steps; step += group) {
      for (int label = 0; label < S::labels; ++label) {
        Vector square[group];
        for (int k = 0; k < group; ++k) square[k] = staged[(step + k) * S::labels + label];
        transpose_groups(square);
        for (int k = 0; k < group; ++k) unary[(step + k) * step_stride + label] = square[k];
      }
    }
  }

  static bool fill(const StripLayout& layout, const Strip& strip, const UnarySource& source, int first_step,
                   void* scratch, Rounding& totals) {
    auto* staged = static_cast<Vector*>(scratch);
    auto* costs = reinterpret_cast<double*>(staged + fill_steps * S::labels);
    for (int j = 0; j < layout.band; ++j) {
      for (int lane = 0; lane < S::lanes; ++lane) {
        const int row = lane * layout.band + j;
        const int first_column = first_step - lane - layout.shear * row;
        if (!compute(layout, source, strip.plane, strip.first_row + row, first_column, costs)) return false;
        if (!quantize(costs, source.scale, lane, staged, totals)) return false;
      }
      const Int step_stride = Int{layout.band} * S::labels;
      transpose(staged, min(fill_steps, layout.steps - first_step),
                static_cast<Vector*>(strip.unary) + first_step * step_stride + j * S::labels, step_stride);
    }
    return true;
  }
};

}  // namespace mrfc::kernel
