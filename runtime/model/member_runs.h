// A term's cliques, in runs that a kernel evaluates a vector at a time.
#pragma once

#include <functional>
#include <span>

#include "runtime/model/problem.h"

namespace mrfc {

/// In a run, every `slide_rank`th coordinate of a clique rises by 1 from one clique to the next.
int slide_rank(const Description& model, const Domain& domain);

/// Up to kernel::run_length cliques. Each has its members one slot after those of the one before.
struct MemberRun {
  std::span<const int> clique;  ///< the first, as kernels take it
  std::span<const int> slots;   ///< of its members. One that the run does not read has kernel::no_slot
  int count;
};

/// Visits the cliques that exist in the blocks [begin, end), in order.
void for_member_runs(const Problem& problem, int term, std::int64_t begin, std::int64_t end,
                     const std::function<void(const MemberRun&)>& visit);

}  // namespace mrfc
