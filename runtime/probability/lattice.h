// A discrete model of one field on a grid, whose pair costs lie along fixed steps. Unlike the grid solvers' models, it
// may wrap around and reach past adjacent sites.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/solvers/binary_split.h"
#include "runtime/solvers/grid/grid_energy.h"

namespace mrfc {

struct Lattice {
  const Problem* problem;
  GridEnergy pairs;
  bool wraps = false;
  /// With two labels, by direction: the tables in `pairs` keep only the Potts part, and `SiteCosts` takes the rest.
  std::vector<BinarySplit> splits;

  GridStep site_at(int slot) const;
  /// Of the pair from this site along a direction: 0 if there is none. `other` is as `slot_after` gives it.
  static double weight(const GridEdges& edges, int slot, int other);
  /// The slot of the site one step on, or `none` if that is off the grid.
  int slot_after(const GridStep& site, const GridStep& step) const;
  /// Whether its tree width is plainly past the reach of exact methods.
  bool is_wide() const;
};

std::optional<Lattice> find_lattice(const Problem& problem);

/// Each site's own costs, less the least of them.
class SiteCosts {
 public:
  explicit SiteCosts(const Lattice& lattice);

  /// Whether all sites have the same costs, which are then stored once.
  bool is_uniform() const { return std::ssize(costs_) == labels_; }
  std::int64_t start_of(std::int64_t slot) const { return is_uniform() ? 0 : slot * labels_; }
  std::span<const float> all() const { return costs_; }

 private:
  std::int64_t labels_;
  std::vector<float> costs_;
};

}  // namespace mrfc
