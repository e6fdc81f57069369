// Sequential min-sum message passing on any factor graph, in doubles. Usage costs and cliques with no diagram send
// no messages, but count in the energy.
#pragma once

#include "runtime/solvers/graph/search.h"

namespace mrfc {

enum class Messages {
  tree_reweighted,  ///< TRW-S (Kolmogorov, 2006 and 2015), which gives a lower bound
  plain,            ///< loopy belief propagation
};

void pass_messages(Search& search, Messages kind);

}  // namespace mrfc
