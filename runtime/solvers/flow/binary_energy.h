// An energy of binary variables, minimized by one cut if it is submodular and otherwise as far as roof duality goes
// (Hammer, Hansen and Simeone, 1984; QPBO).
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "runtime/solvers/flow/energy_part.h"

namespace mrfc {

/// Its variables are split into equal parts, which threads fill and search. The parts do not depend on the threads.
class BinaryEnergy {
 public:
  static constexpr std::int8_t undecided = -1;
  /// About what a pair takes while the energy is minimized.
  static constexpr int bytes_per_pair = 128;

  /// Starts again, and keeps the memory. `pairs` is about how many there will be, or their like in work.
  void reset(int variables, double pairs);
  int part_count() const { return static_cast<int>(parts_.size()); }
  EnergyPart& part(std::int64_t index) { return parts_[index]; }
  /// Any part takes any cost, but the one that owns its variables is the quickest.
  EnergyPart& part_of(int variable) { return parts_[variable / part_size_]; }

  bool is_submodular() const;

  /// Returns a lower bound, which is the minimum if every variable is decided. It gives up after about
  /// `steps_per_node`, or if `should_stop`, which several threads may call.
  Bound minimize(double steps_per_node, const std::function<bool()>& should_stop);
  /// 0, 1 or undecided. Giving the decided variables their values never raises the energy of a labeling.
  std::int8_t value(int variable) const { return values_[variable]; }

 private:
  class Network;

  std::vector<EnergyPart> parts_;
  int part_size_ = 1;
  Paged<std::int8_t> values_;
};

}  // namespace mrfc
