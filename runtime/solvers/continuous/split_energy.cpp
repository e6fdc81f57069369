#include "runtime/solvers/continuous/split_energy.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/populate.h"

namespace mrfc {
namespace {

using Row = std::array<double, kernel::run_length>;

std::size_t output_count(const Split& split) {
  std::size_t count = 1 + split.affine.size();
  for (const Atom& atom : split.atoms) {
    count += atom.is_norm;
    for (const Components& reach : atom.residuals) count += 1 + reach.size();
  }
  return count;
}

class SplitReader {
 public:
  SplitReader(const RunList& runs, SplitEnergy& energy)
      : runs_(&runs),
        energy_(&energy),
        unknowns_(energy.planes.unknowns()),
        own_costs_(4 * unknowns_ * sizeof(double)) {
    // Few costs have an affine part, whose pages then stay untouched.
    populate(own(curvature), slope * unknowns_ * sizeof(double));
  }

  void read(const RunList::Run& run, const Split& split, const double* outputs) {
    run_ = &run;
    next_ = outputs;
    add_constants(take());
    for (const int component : split.affine) {
      const double* slopes = take();
      const std::int64_t first = unknown_of(component);
      for (int k = 0; k < run.count && first != none; ++k) own(slope)[first + k] += slopes[k];
    }
    for (const Atom& atom : split.atoms) {
      const bool is_parabola =
          !atom.is_norm && atom.residuals[0].size() == 1 && unknown_of(atom.residuals[0][0]) != none;
      is_parabola ? read_parabolas(unknown_of(atom.residuals[0][0])) : read_piece(atom);
    }
    energy_->first_piece.push_back(energy_->pieces.size());
  }

  void finish() {
    for (const Planes::Plane& plane : energy_->planes.all()) {
      for (int slot = 0; slot < plane.slots; slot += kernel::run_length) {
        const int count = std::min(kernel::run_length, plane.slots - slot);
        const auto keep = [&](Own which) { return energy_->pool.keep(own(which) + plane.start + slot, count); };
        energy_->stretches.push_back({&plane, slot, count, keep(curvature), keep(center), keep(slope), keep(weight)});
      }
    }
    for (std::int64_t k = 0; k < unknowns_; ++k) {
      if (own(curvature)[k] < energy_->strength * own(weight)[k])
        energy_->strength = own(curvature)[k] / own(weight)[k];
    }
  }

 private:
  enum Own { curvature, center, weight, slope };
  double* own(Own which) const { return own_costs_.as<double>() + which * unknowns_; }

  const double* take() { return std::exchange(next_, next_ + kernel::run_length); }

  std::int64_t unknown_of(int component) const {
    const Planes::Source& source = energy_->planes.of_term(run_->term)[component];
    const int slot = runs_->slot(*run_, source.member);
    return slot == kernel::no_slot ? none : energy_->planes.all()[source.plane].start + slot;
  }

  void add_constants(const double* costs) {
    energy_->constant += sum(costs, run_->count);
    energy_->constant.widen(std::sqrt(run_->count * dot(costs, costs, run_->count)));
  }

  /// Two parabolas add up about their joint center, which loses nothing where the labels are far from 0.
  void read_parabolas(std::int64_t first) {
    const double* offsets = take();
    const double* slopes = take();
    double* __restrict curvatures = own(curvature) + first;
    double* __restrict centers = own(center) + first;
    Row rest;
    for (int k = 0, count = run_->count; k < count; ++k) {
      const double joint = curvatures[k] + slopes[k] * slopes[k];
      const double residual = offsets[k] + slopes[k] * centers[k];
      rest[k] = residual * residual / 2 * (joint > 0 ? curvatures[k] / joint : 1);
      centers[k] -= joint > 0 ? residual * slopes[k] / joint : 0;
      curvatures[k] = joint;
    }
    add_constants(rest.data());
  }

  void read_piece(const Atom& atom) {
    const int count = run_->count;
    RowPool& pool = energy_->pool;
    SplitEnergy::Piece piece{.count = count,
                             .is_norm = atom.is_norm,
                             .softness = pool.keep(atom.is_norm ? take() : ones_.data(), count),
                             .first_residual = energy_->residuals.size(),
                             .first_dual = energy_->duals};
    Row steps;
    std::fill_n(steps.begin(), count, 0);
    for (const Components& reach : atom.residuals) {
      SplitEnergy::Residual residual{pool.keep(take(), count), energy_->entries.size()};
      Row magnitudes;
      std::fill_n(magnitudes.begin(), count, 0);
      for (const int component : reach) {
        const double* slopes = take();
        const std::int64_t first = unknown_of(component);
        if (first == none) continue;
        energy_->entries.push_back({first, pool.keep(slopes, count)});
        double* __restrict weights = own(weight) + first;
        for (int k = 0; k < count; ++k) weights[k] += std::abs(slopes[k]);
        for (int k = 0; k < count; ++k) magnitudes[k] += std::abs(slopes[k]);
      }
      for (int k = 0; k < count; ++k) steps[k] = std::max(steps[k], magnitudes[k]);
      residual.end_entry = energy_->entries.size();
      energy_->residuals.push_back(residual);
      energy_->duals += count;
    }
    // A piece that reads nothing may take any step.
    for (int k = 0; k < count; ++k) steps[k] = 1 / std::max(steps[k], 1e-50);
    piece.steps = pool.keep(steps.data(), count);
    piece.end_residual = energy_->residuals.size();
    energy_->pieces.push_back(piece);
  }

  const RunList* runs_;
  SplitEnergy* energy_;
  std::int64_t unknowns_;
  ZeroedPages own_costs_;
  const RunList::Run* run_ = nullptr;
  const double* next_ = nullptr;
  std::vector<double> ones_ = std::vector<double>(kernel::run_length, 1);
};

}  // namespace

const double* RowPool::keep(const double* row, int count) {
  const auto bits = [&](int k) { return std::bit_cast<std::uint64_t>(row[k]); };
  std::span<const double>& like = recent_[(bits(0) + 3 * bits(count / 2) + 7 * bits(count - 1)) % recent_.size()];
  if (std::ssize(like) >= count && std::memcmp(like.data(), row, count * sizeof(double)) == 0) return like.data();
  if (used_ + count > chunk_size) {
    require_memory(chunk_size * sizeof(double), "the primal-dual solver");
    chunks_.emplace_back(chunk_size * sizeof(double));
    used_ = 0;
  }
  double* kept = chunks_.back().as<double>() + std::exchange(used_, used_ + count);
  like = {kept, std::copy_n(row, count, kept)};
  return kept;
}

std::int64_t SplitEnergy::bytes() const {
  return pool.bytes() + static_cast<std::int64_t>(pieces.size() * sizeof(Piece) + residuals.size() * sizeof(Residual) +
                                                  entries.size() * sizeof(Entry));
}

bool is_split(const Description& model) {
  return std::ranges::all_of(model.terms, [](const TermDescription& term) {
    return term.members.empty() || (term.relaxation && term.relaxation->split);
  });
}

std::unique_ptr<SplitEnergy> find_split_energy(const Problem& problem, const RunList& runs, const Labeling& point) {
  auto energy = std::make_unique<SplitEnergy>(SplitEnergy{.planes = Planes(problem), .first_piece = {0}});
  SplitReader reader(runs, *energy);
  const std::vector<const void*> labeling = addresses_of(point);
  std::vector<double> outputs;
  for (const RunList::Run& run : runs.runs()) {
    const Split& split = problem.model().terms[run.term].relaxation.value().split.value();
    outputs.resize(std::max(outputs.size(), output_count(split) * kernel::run_length));
    if (!runs.evaluate(run, split.function, problem.data(), labeling, true, outputs.data())) return nullptr;
    vectorized([&]() __attribute__((flatten)) { reader.read(run, split, outputs.data()); });
  }
  reader.finish();
  return energy;
}

bool has_finite_dual(const SplitEnergy& energy) {
  return std::ranges::all_of(energy.stretches, [](const SplitEnergy::Stretch& stretch) {
    if (std::isfinite(stretch.plane->high - stretch.plane->low)) return true;
    for (int k = 0; k < stretch.count; ++k) {
      if (stretch.curvature[k] == 0 && (stretch.weight[k] != 0 || stretch.slope[k] != 0)) return false;
    }
    return true;
  });
}

}  // namespace mrfc
