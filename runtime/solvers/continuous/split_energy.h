// A convex energy as numbers: a parabola and bounds for each unknown, and atoms of affine residuals that join them.
#pragma once

#include <array>
#include <memory>

#include "runtime/solvers/constant.h"
#include "runtime/solvers/continuous/run_list.h"
#include "runtime/support/memory.h"

namespace mrfc {

/// Keeps rows of numbers. A row that repeats a recent one is kept once, so that uniform weights stay in the cache.
class RowPool {
 public:
  const double* keep(const double* row, int count);
  std::int64_t bytes() const { return std::ssize(chunks_) * chunk_size * std::int64_t{sizeof(double)}; }

 private:
  static constexpr std::int64_t chunk_size = 1 << 18;
  std::vector<ZeroedPages> chunks_;
  std::int64_t used_ = chunk_size;
  std::array<std::span<const double>, 1021> recent_;
};

/// Each pointer is to a row, with one number for each clique of a run or each unknown of a stretch.
struct SplitEnergy {
  struct Entry {
    std::int64_t unknown;  ///< of the first clique
    const double* slopes;
  };
  struct Residual {
    const double* offsets;
    std::size_t first_entry;
    std::size_t end_entry;
  };
  /// An Atom. It has a dual variable for each clique of each residual.
  struct Piece {
    int count;
    bool is_norm;
    const double* softness;  ///< 1 for squares
    const double* steps;     ///< 1 over the greatest sum of the magnitudes of a residual's slopes
    std::size_t first_residual;
    std::size_t end_residual;
    std::int64_t first_dual;
  };
  /// An unknown x costs  curvature * (x - center)² / 2 + slope * x.
  struct Stretch {
    const Planes::Plane* plane;
    int slot;
    int count;
    const double* curvature;
    const double* center;
    const double* slope;
    const double* weight;  ///< the sum of the magnitudes of its slopes in residuals
  };

  std::int64_t bytes() const;

  Planes planes;
  Constant constant;
  std::vector<Stretch> stretches;
  std::vector<std::size_t> first_piece;  ///< of each run, and then their count
  std::vector<Piece> pieces;
  std::vector<Residual> residuals;
  std::vector<Entry> entries;
  std::int64_t duals = 0;
  /// The least curvature of an unknown over its weight.
  double strength = INFINITY;
  std::vector<RowPool> pools;
};

/// Whether every term that reads a label has a Split.
bool is_split(const Description& model);

/// Of the terms that read labels. Null where a weight is negative or a number is not finite.
std::unique_ptr<SplitEnergy> find_split_energy(const Problem& problem, const RunList& runs, const Labeling& point);

/// Whether every value of the dual variables gives a bound: each unknown has a curvature or two bounds of its own.
bool has_finite_dual(const SplitEnergy& energy);

}  // namespace mrfc
