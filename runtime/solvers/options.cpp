#include "runtime/solvers/options.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {

SolveOptions with_defaults(SolveOptions options, const SolveOptions& defaults) {
  const auto fill = [&](auto SolveOptions::* option) {
    if (!(options.*option)) options.*option = defaults.*option;
  };
  fill(&SolveOptions::solver);
  fill(&SolveOptions::gap);
  fill(&SolveOptions::iterations);
  fill(&SolveOptions::time_limit);
  fill(&SolveOptions::seed);
  return options;
}

void require_solver(const std::string& solver, const std::vector<std::string>& names) {
  if (std::ranges::count(names, solver) == 0)
    throw usage_error(fmt::format("unknown solver '{}'", solver), suggest_or_list(solver, names, "solvers"));
}

void require_limits(std::optional<int> iterations, std::optional<double> time_limit, int threads) {
  if (iterations.value_or(1) < 1) throw usage_error("the number of iterations must be 1 or more");
  if (!(time_limit.value_or(0) >= 0)) throw usage_error("the time limit must be 0 or more");
  if (threads < 0) throw usage_error("the number of threads must be 0 or more");
}

Error inapplicable(const std::string& solver, const std::string& obstacle, const std::string& usable) {
  return Error(fmt::format("the solver '{}' does not apply: {}", solver, obstacle), usable);
}

const char* to_string(StopReason reason) {
  constexpr const char* names[] = {"optimal", "gap", "target", "stalled", "iterations", "time_limit", "cancelled"};
  return names[static_cast<int>(reason)];
}

const char* explain(StopReason reason) {
  switch (reason) {
    case StopReason::optimal: return "the labeling is proved optimal";
    case StopReason::gap: return "the gap is small enough";
    case StopReason::target: return "the target is reached";
    case StopReason::stalled: return "progress stalled";
    case StopReason::iterations: return "the iteration limit is reached";
    case StopReason::time_limit: return "the time limit is reached";
    case StopReason::cancelled: break;
  }
  return "it was interrupted";
}

}  // namespace mrfc
