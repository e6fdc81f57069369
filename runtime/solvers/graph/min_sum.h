// Min-sum arithmetic on a few costs at a time. `Count` is their number where that is compiled in, and otherwise 0.
#pragma once

#include <algorithm>
#include <cstdint>

#include "runtime/kernel/lanes.h"
#include "runtime/solvers/pair_table.h"

namespace mrfc::min_sum {

using Pack = kernel::Lanes<double, 4>;
constexpr int lanes = kernel::lane_count<Pack>;

/// The entry at k as a double, or those from k on as a Pack.
template <class V>
[[gnu::always_inline]] inline V at(const double* costs, std::int64_t k) {
  return kernel::load<V>(costs + k);
}

/// costs[k] = value(k, zero), where `zero` is a double, or a Pack that stands for several k.
template <int Count, class Value>
[[gnu::always_inline]] inline void assign(double* costs, int count, Value value) {
  if constexpr (Count > 0) count = Count;
  int k = 0;
#pragma GCC unroll 1
  for (; k + lanes <= count; k += lanes) kernel::store(costs + k, value(k, Pack{}));
  for (int rest = 0; rest < lanes - 1; ++rest) {
    if (k + rest < count) costs[k + rest] = value(k + rest, 0.0);
  }
}

/// The least of such values.
template <int Count, class Value>
[[gnu::always_inline]] inline double least(int count, Value value) {
  if constexpr (Count > 0) count = Count;
  if (count < lanes) {
    double best = value(0, 0.0);
    for (int k = 1; k < lanes - 1; ++k) best = k < count ? kernel::lane_min(best, value(k, 0.0)) : best;
    return best;
  }
  Pack best = value(0, Pack{});
  int k = lanes;
  for (; k + lanes <= count; k += lanes) best = kernel::lane_min(best, value(k, Pack{}));
  double rest = kernel::lane_min(kernel::lane_min(best[0], best[2]), kernel::lane_min(best[1], best[3]));
  for (; k < count; ++k) rest = kernel::lane_min(rest, value(k, 0.0));
  return rest;
}

template <int Count>
[[gnu::always_inline]] inline double least_of(const double* costs, int count) {
  return least<Count>(count, [=]<class V>(int k, V) { return at<V>(costs, k); });
}

template <int Count>
[[gnu::always_inline]] inline void add(double* costs, int count, const double* more) {
  assign<Count>(costs, count, [=]<class V>(int k, V) { return at<V>(costs, k) + at<V>(more, k); });
}

/// costs[k] = min(costs[k], start + weight * rival[k])
template <int Count>
[[gnu::always_inline]] inline void relax(double* costs, int count, double start, double weight, const double* rival) {
  assign<Count>(costs, count,
                [=]<class V>(int k, V) { return kernel::lane_min(at<V>(costs, k), start + weight * at<V>(rival, k)); });
}

/// out[b] = min over a of (in[a] + min(weight * entry(a, b), ceiling)), or with entry(b, a) if not `from_rows`.
template <int Count>
[[gnu::always_inline]] inline void pass_message(const PairTable& table, double weight, double ceiling, bool from_rows,
                                                const double* in, double* out) {
  const int rows = Count > 0 ? Count : table.rows();
  const int columns = Count > 0 ? Count : table.columns();
  const double capped = least_of<Count>(in, from_rows ? rows : columns) + std::min(weight * table.greatest(), ceiling);
  const double* costs = table.entries().data();
  constexpr int most_in_band = 5;
  if (table.form() == PairForm::table && !from_rows) {
    for (int row = 0; row < rows; ++row, costs += columns) {
      const auto through = [=]<class V>(int a, V) { return at<V>(in, a) + weight * at<V>(costs, a); };
      out[row] = std::min(capped, least<Count>(columns, through));
    }
  } else if (table.form() == PairForm::table || (Count > 0 && table.form() != PairForm::potts)) {
    assign<Count>(out, columns, [=](int, auto zero) { return zero + capped; });
    for (int row = 0; row < rows; ++row, costs += columns) relax<Count>(out, columns, in[row], weight, costs);
  } else if (table.form() != PairForm::potts && (table.form() != PairForm::linear || table.reach() <= most_in_band)) {
    assign<Count>(out, rows, [=, reach = table.reach()]<class V>(int b, V zero) {
      V best = zero + capped;
      const int end = std::min(b + static_cast<int>(sizeof(V) / sizeof(double)) - 1 + reach, rows);
      for (std::int64_t a = std::max(b - reach + 1, 0); a < end; ++a)
        best = kernel::lane_min(best, in[a] + weight * at<V>(costs, a * rows + b));
      return best;
    });
  } else {
    assign<Count>(out, rows, [=]<class V>(int b, V zero) { return kernel::lane_min(at<V>(in, b), zero + capped); });
    if (Count > 0 || table.form() == PairForm::potts) return;
    const double step = weight * costs[1];
    double best = out[0];
    for (int b = 1; b < rows; ++b) out[b] = best = std::min(out[b], best + step);
    for (int b = rows - 2; b >= 0; --b) out[b] = best = std::min(out[b], best + step);
  }
}

/// Adds min(weight * entry(a, b), ceiling) for each b, or with entry(b, a) if not `from_rows`.
template <int Count>
[[gnu::always_inline]] inline void add_line(const PairTable& table, double weight, double ceiling, bool from_rows,
                                            int a, double* costs) {
  const int columns = Count > 0 ? Count : table.columns();
  if (from_rows || table.form() != PairForm::table) {
    const double* row = &table.entries()[std::int64_t{a} * columns];
    assign<Count>(costs, columns, [=]<class V>(int b, V zero) {
      return at<V>(costs, b) + kernel::lane_min(weight * at<V>(row, b), zero + ceiling);
    });
    return;
  }
  for (int b = 0; b < (Count > 0 ? Count : table.rows()); ++b) costs[b] += std::min(weight * table(b, a), ceiling);
}

}  // namespace mrfc::min_sum
