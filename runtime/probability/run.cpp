#include "runtime/probability/run.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/model/energy.h"
#include "runtime/support/error.h"

namespace mrfc {

const char* to_string(Ending ending) {
  return std::array{"done", "converged", "iterations", "time_limit", "cancelled"}[static_cast<int>(ending)];
}

const char* to_string(Accuracy accuracy) {
  return std::array{"exact", "upper_bound", "lower_bound", "estimate"}[static_cast<int>(accuracy)];
}

void require_valid(const ProbabilityOptions& options, const std::vector<std::string>& names) {
  require_solver(options.solver.value_or("auto"), names);
  const auto require_within = [](std::optional<int> value, int least, int most, const char* what) {
    if (value && (*value < least || *value > most))
      throw usage_error(fmt::format("{} must be from {} to {}", what, least, most));
  };
  constexpr int billion = 1'000'000'000;
  require_within(options.samples, 1, billion, "the number of samples");
  require_within(options.chains, 1, 256, "the number of chains");
  require_within(options.burn_in, 0, billion, "the burn-in");
  require_within(options.thinning, 1, billion, "the thinning");
  require_within(options.iterations, 1, billion, "the number of iterations");
  require_limits(options.iterations, options.time_limit, options.threads);
}

std::optional<Labeling> ProbabilityRun::given_start() const {
  std::optional<Labeling> given = options.init.empty() ? std::nullopt : initial_labeling(problem, options.init);
  if (!given || evaluate_energy(problem, *given).total < INFINITY) return given;
  const Diagnostic broken = explain_forbidden(problem, *given);
  throw Error(broken.location, "the starting labels break " + broken.message);
}

std::function<void()> ProbabilityRun::poll() const {
  return [this] {
    if (is_over())
      throw Error(
          fmt::format("{} before there was a result", is_cancelled() ? "the run was interrupted" : "time ran out"));
  };
}

void ProbabilityRun::report(int iteration, double energy) {
  summary.iterations = iteration;
  if (options.on_progress && !options.on_progress({iteration, clock_(), energy})) is_refused_ = true;
}

void ProbabilityRun::log_step(const std::string& solver, const std::string& text) {
  if (!solver.empty()) summary.solver += (summary.solver.empty() ? "" : "+") + solver;
  summary.steps.push_back(solver.empty() ? text : solver + ": " + text);
}

ProbabilitySummary ProbabilityRun::finish() {
  summary.solve_seconds = clock_();
  return summary;
}

}  // namespace mrfc
