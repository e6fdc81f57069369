// Sequential min-sum message passing on any factor graph, in doubles. Usage costs and cliques with no diagram send
// no messages, but count in the energy. `unique` is one block of the dual: a linear assignment prices its seats.
#pragma once

#include <functional>
#include <span>

#include "runtime/solvers/graph/search.h"

namespace mrfc {

enum class Messages {
  tree_reweighted,  ///< TRW-S (Kolmogorov, 2006 and 2015), which gives a lower bound
  plain,            ///< loopy belief propagation
};

/// Hears, after each iteration, each label's unary cost plus all messages to it. Returning false ends the passes.
using BeliefListener = std::function<bool(std::span<const double> beliefs)>;

void pass_messages(Search& search, Messages kind, const BeliefListener& listener = {});

}  // namespace mrfc
