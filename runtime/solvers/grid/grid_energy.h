// The pair costs of a model that is solved on its grid: for each direction, one table and a weight for each edge.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "runtime/solvers/constant.h"
#include "runtime/solvers/grid/grid_stencil.h"
#include "runtime/solvers/pair_structure.h"
#include "runtime/support/paged.h"

namespace mrfc {

/// The weights of the edges in one direction.
struct EdgeWeights {
  /// By the slot of the earlier site. Empty where all are `greatest_weight`.
  Paged<double> weights;
  double greatest_weight = 1;

  const std::uint8_t* mask = nullptr;  ///< with no weights: an edge needs both its sites
  int slot_offset = 0;                 ///< from the earlier site to the later

  bool is_uniform() const { return weights.empty() && !mask; }
  /// Of an edge that lies on the grid.
  double weight(std::int64_t earlier) const {
    if (!weights.empty()) return weights[earlier];
    return !mask || (mask[earlier] & mask[earlier + slot_offset]) ? greatest_weight : 0;
  }
};

struct GridEdges : EdgeWeights {
  GridStep step;
  PairTable table;  ///< [earlier site's label][later site's label]

  double greatest_cost() const { return greatest_weight * table.greatest(); }
};

struct GridEnergy {
  GridStep extent;
  int labels = 0;
  std::vector<GridEdges> directions;
  Constant constant;

  std::int64_t site_count() const { return std::int64_t{extent[0]} * extent[1] * extent[2]; }
  double greatest_cost() const;
};

/// For one field on a grid, with pairs along fixed steps: its pair costs, or why their values rule out the grid.
std::variant<GridEnergy, std::string> find_grid_energy(const Problem& problem);

}  // namespace mrfc
