// The solvers that improve a labeling and prove nothing. Each starts from the best labels so far.
#pragma once

#include <cmath>
#include <initializer_list>

#include "runtime/solvers/local/descent.h"

namespace mrfc {

using Move = bool (Descent::*)();

/// Makes rounds of these moves, and drops each kind once it fails to gain. It also ends after a round that gains less
/// than `least_gain` of the energy.
void descend(Search& search, std::initializer_list<Move> moves, double least_gain = 0);

/// Where it takes little time, descends from uniform labelings too, and fuses the results.
void descend_with_restarts(Search& search, std::initializer_list<Move> moves);

/// One long cooling. It takes as many sweeps as the limit on iterations allows, if there is one.
void run_annealing(Search& search);

/// When fusion ends: at whichever of these comes first.
struct FusionLimits {
  int failures;                 ///< in a row
  double work;                  ///< steps in all
  double idle_work = INFINITY;  ///< steps since the last gain
};

/// Fuses the best labels with fresh local minima.
void run_fusion(Search& search, const FusionLimits& limits);

/// For a search that ended with no feasible labels: labels that break few constraints, so that those are the ones to
/// blame.
std::vector<int> break_fewest(Search& search);

}  // namespace mrfc
