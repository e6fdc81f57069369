#include "runtime/solvers/continuous/split_energy.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/support/paged.h"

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

/// The costs of each unknown by itself, as they add up.
class OwnCosts {
 public:
  enum Part { curvature, center, weight, slope };

  explicit OwnCosts(std::int64_t unknowns) : unknowns_(unknowns), memory_(4 * unknowns * sizeof(double)) {
    // Few costs have an affine part, whose pages then stay untouched.
    populate((*this)[curvature], slope * unknowns * sizeof(double));
  }

  double* operator[](Part part) const { return memory_.as<double>() + part * unknowns_; }

 private:
  std::int64_t unknowns_;
  ZeroedPages memory_;
};

/// Reads a section of the runs into an energy of its own, on one thread.
class SplitReader {
 public:
  SplitReader(const Problem& problem, const RunList& runs, const Labeling& point, const OwnCosts& own)
      : problem_(&problem),
        runs_(&runs),
        labeling_(addresses_of(point)),
        own_(&own),
        energy_{.planes = Planes(problem)} {}

  /// False after a fault.
  bool read_band(std::int64_t band) {
    for (auto [number, end] = runs_->band(band); number < end; ++number) {
      const RunList::Run& run = runs_->runs()[number];
      const Split& split = problem_->model().terms[run.term].relaxation.value().split.value();
      outputs_.resize(std::max(outputs_.size(), output_count(split) * kernel::run_length));
      if (!runs_->evaluate(run, split.function, problem_->data(), labeling_, true, outputs_.data())) return false;
      vectorized([&]() __attribute__((flatten)) { read(run, split); });
    }
    return true;
  }

  /// Writes its share of the stretches, once all runs are read.
  void finish(std::span<SplitEnergy::Stretch> stretches) {
    for (SplitEnergy::Stretch& stretch : stretches) {
      const std::int64_t first = stretch.plane->start + stretch.slot;
      const auto keep = [&](OwnCosts::Part part) { return pool_.keep(own(part) + first, stretch.count); };
      stretch = {stretch.plane, stretch.slot, stretch.count, keep(curvature), keep(center), keep(slope), keep(weight)};
      for (int k = 0; k < stretch.count; ++k) {
        if (stretch.curvature[k] < energy_.strength * stretch.weight[k])
          energy_.strength = stretch.curvature[k] / stretch.weight[k];
      }
    }
  }

  void append_to(SplitEnergy& whole) && {
    whole.constant += energy_.constant;
    whole.strength = std::min(whole.strength, energy_.strength);
    for (const std::size_t end : energy_.first_piece) whole.first_piece.push_back(whole.pieces.size() + end);
    for (SplitEnergy::Piece piece : energy_.pieces) {
      piece.first_residual += whole.residuals.size();
      piece.end_residual += whole.residuals.size();
      piece.first_dual += whole.duals;
      whole.pieces.push_back(piece);
    }
    for (const auto& [offsets, first, end] : energy_.residuals)
      whole.residuals.push_back({offsets, first + whole.entries.size(), end + whole.entries.size()});
    whole.entries.insert(whole.entries.end(), energy_.entries.begin(), energy_.entries.end());
    whole.duals += energy_.duals;
    whole.pools.push_back(std::move(pool_));
  }

 private:
  using enum OwnCosts::Part;
  double* own(OwnCosts::Part part) const { return (*own_)[part]; }

  void read(const RunList::Run& run, const Split& split) {
    run_ = &run;
    next_ = outputs_.data();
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
    energy_.first_piece.push_back(energy_.pieces.size());
  }

  const double* take() { return std::exchange(next_, next_ + kernel::run_length); }

  std::int64_t unknown_of(int component) const {
    const Planes::Source& source = energy_.planes.of_term(run_->term)[component];
    const int slot = runs_->slot(*run_, source.member);
    return slot == kernel::no_slot ? none : energy_.planes.all()[source.plane].start + slot;
  }

  void add_constants(const double* costs) {
    energy_.constant += sum(costs, run_->count);
    energy_.constant.widen(std::sqrt(run_->count * dot(costs, costs, run_->count)));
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
    SplitEnergy::Piece piece{.count = count,
                             .is_norm = atom.is_norm,
                             .softness = pool_.keep(atom.is_norm ? take() : ones_.data(), count),
                             .first_residual = energy_.residuals.size(),
                             .first_dual = energy_.duals};
    Row steps;
    std::fill_n(steps.begin(), count, 0);
    for (const Components& reach : atom.residuals) {
      SplitEnergy::Residual residual{pool_.keep(take(), count), energy_.entries.size()};
      Row magnitudes;
      std::fill_n(magnitudes.begin(), count, 0);
      for (const int component : reach) {
        const double* slopes = take();
        const std::int64_t first = unknown_of(component);
        if (first == none) continue;
        energy_.entries.push_back({first, pool_.keep(slopes, count)});
        double* __restrict weights = own(weight) + first;
        for (int k = 0; k < count; ++k) weights[k] += std::abs(slopes[k]);
        for (int k = 0; k < count; ++k) magnitudes[k] += std::abs(slopes[k]);
      }
      for (int k = 0; k < count; ++k) steps[k] = std::max(steps[k], magnitudes[k]);
      residual.end_entry = energy_.entries.size();
      energy_.residuals.push_back(residual);
      energy_.duals += count;
    }
    // A piece that reads nothing may take any step.
    for (int k = 0; k < count; ++k) steps[k] = 1 / std::max(steps[k], 1e-50);
    piece.steps = pool_.keep(steps.data(), count);
    piece.end_residual = energy_.residuals.size();
    energy_.pieces.push_back(piece);
  }

  const Problem* problem_;
  const RunList* runs_;
  std::vector<const void*> labeling_;
  const OwnCosts* own_;
  SplitEnergy energy_;
  RowPool pool_;
  std::vector<double> outputs_;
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
  std::int64_t rows = 0;
  for (const RowPool& pool : pools) rows += pool.bytes();
  return rows + static_cast<std::int64_t>(pieces.size() * sizeof(Piece) + residuals.size() * sizeof(Residual) +
                                          entries.size() * sizeof(Entry));
}

bool is_split(const Description& model) {
  return std::ranges::all_of(model.terms, [](const TermDescription& term) {
    return term.members.empty() || (term.relaxation && term.relaxation->split);
  });
}

std::unique_ptr<SplitEnergy> find_split_energy(const Problem& problem, const RunList& runs, const Labeling& point) {
  auto energy = std::make_unique<SplitEnergy>(SplitEnergy{.planes = Planes(problem), .first_piece = {0}});
  const OwnCosts own(energy->planes.unknowns());
  const std::int64_t bands = runs.band_count();
  constexpr std::int64_t least_bands = 16;
  constexpr std::int64_t most_sections = 8;
  const auto sections = static_cast<std::int64_t>(
      std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(bands / least_bands, 1, most_sections)));
  std::vector<SplitReader> readers;
  while (std::ssize(readers) < sections) readers.emplace_back(problem, runs, point, own);
  std::atomic<bool> is_sound = true;
  // The last band of a section adds to the unknowns of the next one, and so it waits.
  for (const bool is_last : {false, true}) {
    parallel_tasks(sections, [&](std::int64_t section) {
      const std::int64_t last = bands * (section + 1) / sections - 1;
      for (std::int64_t band = is_last ? last : bands * section / sections; band < last + is_last && is_sound; ++band) {
        if (!readers[section].read_band(band)) is_sound = false;
      }
    });
  }
  if (!is_sound) return nullptr;
  std::vector<SplitEnergy::Stretch>& stretches = energy->stretches;
  for (const Planes::Plane& plane : energy->planes.all()) {
    for (int slot = 0; slot < plane.slots; slot += kernel::run_length)
      stretches.push_back({&plane, slot, std::min(kernel::run_length, plane.slots - slot)});
  }
  parallel_tasks(sections, [&](std::int64_t section) {
    readers[section].finish({stretches.begin() + std::ssize(stretches) * section / sections,
                             stretches.begin() + std::ssize(stretches) * (section + 1) / sections});
  });
  for (SplitReader& reader : readers) std::move(reader).append_to(*energy);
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
