#include "runtime/solvers/continuous/primal_dual.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/solvers/continuous/stretches.h"

namespace mrfc {
namespace {

using Piece = SplitEnergy::Piece;
using Stretch = SplitEnergy::Stretch;
using Row = std::array<double, kernel::run_length>;

std::span<const SplitEnergy::Residual> residuals_of(const SplitEnergy& energy, const Piece& piece) {
  return std::span(energy.residuals).subspan(piece.first_residual, piece.end_residual - piece.first_residual);
}

std::span<const SplitEnergy::Entry> entries_of(const SplitEnergy& energy, const SplitEnergy::Residual& residual) {
  return std::span(energy.entries).subspan(residual.first_entry, residual.end_entry - residual.first_entry);
}

/// Calls `visit(k, zero)` for k below `count`, where `zero` is a vector that stands for one k or several.
template <class Visit>
[[gnu::always_inline]] inline void for_each_pack(std::int64_t count, const Visit& visit) {
  std::int64_t k = 0;
  for (; k + 16 <= count; k += 16) visit(k, kernel::Lanes<double, 16>{});
  for (; k + 4 <= count; k += 4) visit(k, kernel::Lanes<double, 4>{});
  for (; k < count; ++k) visit(k, kernel::Lanes<double, 1>{});
}

std::int64_t first_unknown(const Stretch& stretch) { return stretch.plane->start + stretch.slot; }

}  // namespace

template <class Visit>
double PrimalDual::over_pieces(const Visit& visit) const {
  return runs_->over_bands([&](std::size_t begin, std::size_t end) {
    return vectorized([&]() __attribute__((flatten)) {
      double total = 0;
      for (std::size_t k = energy_->first_piece[begin]; k < energy_->first_piece[end]; ++k)
        total += visit(energy_->pieces[k]);
      return total;
    });
  });
}

template <class Visit>
double PrimalDual::over_unknowns(const Visit& visit) const {
  return over_stretches(std::ssize(energy_->stretches) * kernel::run_length,
                        [&](std::int64_t first, std::int64_t count) __attribute__((flatten)) {
                          double total = 0;
                          for (std::int64_t k = first / kernel::run_length; k < (first + count) / kernel::run_length;
                               ++k)
                            total += visit(energy_->stretches[k]);
                          return total;
                        });
}

PrimalDual::PrimalDual(const SplitEnergy& energy, const RunList& runs, const Labeling& point)
    : energy_(&energy), runs_(&runs), stride_(energy.planes.unknowns() + 40) {
  const std::size_t size = (work_count * stride_ + 2 * energy.duals) * sizeof(double);
  require_memory(static_cast<double>(size), "the primal-dual solver");
  work_ = ZeroedPages(size);
  for (const Planes::Plane& plane : energy.planes.all()) {
    for_each_entry(plane.slots,
                   [plane, from = &point[plane.field].values[plane.component],
                    to = vector(leading) + plane.start](std::int64_t k) { to[k] = from[k * plane.label_size]; });
  }
}

std::int64_t PrimalDual::bytes() const {
  return energy_->bytes() + runs_->bytes() + (work_count * stride_ + 2 * energy_->duals) * std::int64_t{sizeof(double)};
}

void PrimalDual::write(Labeling& point) const {
  for (const Planes::Plane& plane : energy_->planes.all()) {
    for_each_entry(plane.slots,
                   [plane, to = &point[plane.field].values[plane.component],
                    from = vector(labels) + plane.start](std::int64_t k) { to[k * plane.label_size] = from[k]; });
  }
}

/// Also adds the `pull` of the new duals to each unknown's.
void PrimalDual::step_duals(const Piece& piece, double length) const {
  using kernel::load;
  const std::span residuals = residuals_of(*energy_, piece);
  const std::int64_t count = piece.count;
  double* const own_duals = duals() + piece.first_dual;
  const double* const ahead = vector(leading);
  for_each_pack(count, [&]<class V>(std::int64_t k, const V&) __attribute__((always_inline)) {
    const V step = length * load<V>(piece.steps + k);
    V squares{};
    double* dual = own_duals + k;
    for (const SplitEnergy::Residual& residual : residuals) {
      V value = load<V>(residual.offsets + k);
      for (const auto [unknown, slopes] : entries_of(*energy_, residual))
        value += load<V>(slopes + k) * load<V>(ahead + unknown + k);
      value = load<V>(dual) + step * value;
      squares += value * value;
      kernel::store(std::exchange(dual, dual + count), value);
    }
    V divisor = 1 + step * load<V>(piece.softness + k);
    if (piece.is_norm) {
      for (int lane = 0; lane < kernel::lane_count<V>; ++lane) squares[lane] = std::sqrt(squares[lane]);
      divisor = squares > divisor ? squares : divisor;
    }
    const V shrink = 1 / divisor;
    while (dual != own_duals + k) {
      dual -= count;
      kernel::store(dual, load<V>(dual) * shrink);
    }
  });
  const double* dual = own_duals;
  for (const SplitEnergy::Residual& residual : residuals) {
    for (const SplitEnergy::Entry& entry : entries_of(*energy_, residual)) {
      for_each_pack(count, [dual, slopes = entry.slopes, at = vector(pull) + entry.unknown]<class V>(
                               std::int64_t k, const V&) __attribute__((always_inline)) {
        kernel::store(at + k, load<V>(at + k) + load<V>(slopes + k) * load<V>(dual + k));
      });
    }
    dual += count;
  }
}

/// The `leading` labels go on by `lead` of the step.
void PrimalDual::step_labels(const Stretch& shared, double length, double lead) const {
  const Stretch stretch = shared;
  const double stiffness = 1 / length;
  const double low = stretch.plane->low;
  const double high = stretch.plane->high;
  double* at = vector(labels) + first_unknown(stretch);
  double* ahead = vector(leading) + first_unknown(stretch);
  double* pulls = vector(pull) + first_unknown(stretch);
  MRFC_INDEPENDENT
  for (int k = 0; k < stretch.count; ++k) {
    const double slope = stretch.curvature[k] * (at[k] - stretch.center[k]) + stretch.slope[k] + pulls[k];
    const double resistance = std::max(stiffness * stretch.weight[k] + stretch.curvature[k], 1e-200);
    const double next = std::min(std::max(at[k] - slope / resistance, low), high);
    ahead[k] = next + lead * (next - at[k]);
    at[k] = next;
    pulls[k] = 0;
  }
}

/// The stages step the duals and the labels in turn.
void PrimalDual::run_stages(int stages, bool starts_with_duals) {
  const auto steps_labels = [&](int stage) { return (stage % 2 == 1) == starts_with_duals; };
  std::vector<double> lengths{length_};
  for (int stage = 0; stage < stages; ++stage)
    lengths.push_back(length_ /= steps_labels(stage) ? std::sqrt(1 + 2 * strength_ * length_) : 1);
  sweep_bands(runs_->band_count(), stages, [&](int stage, std::int64_t band) {
    vectorized([&]() __attribute__((flatten)) {
      if (!steps_labels(stage)) {
        const auto [begin, end] = runs_->band(band);
        for (std::size_t k = energy_->first_piece[begin]; k < energy_->first_piece[end]; ++k)
          step_duals(energy_->pieces[k], 1 / lengths[stage]);
        return;
      }
      const std::int64_t per_band = runs_->band_width() / kernel::run_length;
      const Stretch* of_plane = energy_->stretches.data();
      for (const Planes::Plane& plane : energy_->planes.all()) {
        const std::int64_t count = (std::int64_t{plane.slots} + kernel::run_length - 1) / kernel::run_length;
        for (std::int64_t k = band * per_band; k < std::min(count, (band + 1) * per_band); ++k)
          step_labels(of_plane[k], lengths[stage], lengths[stage + 1] / lengths[stage]);
        of_plane += count;
      }
    });
  });
}

/// Each atom is at least what its duals make of it, which is affine in the unknowns, and so they part.
Bound PrimalDual::dual_value() const {
  // One pass for the value, and one for the magnitudes behind it.
  const auto total = [&](auto is_magnitude) {
    const auto part = [](double value) { return decltype(is_magnitude)::value ? std::abs(value) : value; };
    const double of_pieces = over_pieces([&](const Piece& piece) {
      const double* dual = duals() + piece.first_dual;
      Row terms;
      double sum_of_terms = 0;
      for (const SplitEnergy::Residual& residual : residuals_of(*energy_, piece)) {
        for (int k = 0; k < piece.count; ++k) {
          terms[k] = part(dual[k] * residual.offsets[k]) + part(-dual[k] * dual[k] / 2 * piece.softness[k]);
        }
        sum_of_terms += sum(terms.data(), piece.count);
        dual += piece.count;
      }
      return sum_of_terms;
    });
    return of_pieces + over_unknowns([&](const Stretch& stretch) {
             const double* pulls = vector(pull) + first_unknown(stretch);
             const double low = stretch.plane->low;
             const double high = stretch.plane->high;
             Row terms;
             for (int k = 0; k < stretch.count; ++k) {
               const double slope = stretch.slope[k] + pulls[k];
               const double lowest = stretch.center[k] - (slope == 0 ? 0 : slope / stretch.curvature[k]);
               const double best = std::min(std::max(lowest, low), high);
               const double away = best - stretch.center[k];
               terms[k] = stretch.curvature[k] * away * away / 2 + part(slope * best) +
                          (decltype(is_magnitude)::value ? stretch.weight[k] * std::abs(best) : 0);
             }
             return sum(terms.data(), stretch.count);
           });
  };
  const Bound bound{total(std::false_type()), summation_error * total(std::true_type())};
  return std::isfinite(bound.value + bound.rounding) ? bound + energy_->constant.as_bound() : Bound{};
}

/// Moves the length toward the ratio of how far the labels and the duals have gone (Applegate et al., 2021).
void PrimalDual::balance() {
  const auto travel = [](const double* now, double* before, const double* scales, bool divides, int count) {
    double total = 0;
    for (int k = 0; k < count; ++k) {
      total += (now[k] - before[k]) * (now[k] - before[k]) * (divides ? 1 / scales[k] : scales[k]);
      before[k] = now[k];
    }
    return total;
  };
  const double of_labels = over_unknowns([&](const Stretch& stretch) {
    const std::int64_t first = first_unknown(stretch);
    return travel(vector(labels) + first, vector(last_labels) + first, stretch.weight, false, stretch.count);
  });
  const double of_duals = over_pieces([&](const Piece& piece) {
    double total = 0;
    for (std::int64_t k = 0; k < std::ssize(residuals_of(*energy_, piece)); ++k) {
      const std::int64_t first = piece.first_dual + k * piece.count;
      total += travel(duals() + first, last_duals() + first, piece.steps, true, piece.count);
    }
    return total;
  });
  if (of_labels > 0 && of_duals > 0)
    length_ *= std::sqrt(std::clamp(std::sqrt(of_labels / of_duals) / length_, 0.1, 10.0));
}

/// A step moves a label by up to the length, so that has to suit how far the labels will go.
void PrimalDual::start() {
  for_each_entry(stride_, [from = vector(leading), to = vector(labels)](std::int64_t k) { to[k] = from[k]; });
  // How far each residual is from 0, in the units of the labels, and how far each label is from its center.
  double distances = over_pieces([&](const Piece& piece) {
    double total = 0;
    for (const SplitEnergy::Residual& residual : residuals_of(*energy_, piece)) {
      Row values;
      std::copy_n(residual.offsets, piece.count, values.begin());
      for (const auto [unknown, slopes] : entries_of(*energy_, residual)) {
        for (int k = 0; k < piece.count; ++k) values[k] += slopes[k] * vector(labels)[unknown + k];
      }
      for (int k = 0; k < piece.count; ++k) total += std::abs(values[k]);
    }
    return total;
  });
  distances += over_unknowns([&](const Stretch& stretch) {
    const double* at = vector(labels) + first_unknown(stretch);
    double total = 0;
    for (int k = 0; k < stretch.count; ++k)
      total += stretch.curvature[k] > 0 ? stretch.weight[k] * std::abs(at[k] - stretch.center[k]) : 0;
    return total;
  });
  const double weights = over_unknowns([](const Stretch& stretch) { return sum(stretch.weight, stretch.count); });
  length_ = distances > 0 && weights > 0 ? distances / weights : 1;
  // Below this, the steps would shorten too slowly to matter.
  const bool is_strong = energy_->strength * length_ > 0.02;
  strength_ = is_strong ? std::min(0.35 * energy_->strength, 1e6 / length_) : 0;
  if (!is_strong) std::copy_n(vector(labels), stride_, vector(last_labels));
}

Bound PrimalDual::iterate(int iterations) {
  if (length_ == 0) start();
  // As many as leave bands enough for several threads.
  const auto stages_at_once = static_cast<int>(2 * std::clamp<std::int64_t>(runs_->band_count() / 24, 4, 16));
  for (int left = 2 * iterations - 1; left > 0; left -= stages_at_once)
    run_stages(std::min(left, stages_at_once), true);
  const Bound bound = dual_value();
  run_stages(1, false);
  if (strength_ == 0) balance();
  return bound;
}

Bound PrimalDual::bound_at_start() {
  length_ = 1e-60;  // so that the duals go all the way
  run_stages(1, true);
  return dual_value();
}

}  // namespace mrfc
