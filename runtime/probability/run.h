// What the steps of one call for samples or marginals share: the options, the clock and the summary.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mrfc/probability.h"
#include "runtime/model/labeling.h"
#include "runtime/solvers/options.h"

namespace mrfc {

/// Throws if an option is out of range, or the solver is not one of `names`.
void require_valid(const ProbabilityOptions& options, const std::vector<std::string>& names);

class ProbabilityRun {
 public:
  /// `clock` gives the seconds spent so far. `find_minimum` gives a feasible labeling of low energy, or throws.
  ProbabilityRun(const Problem& problem, const ProbabilityOptions& options, std::function<double()> clock,
                 std::function<Labeling()> find_minimum)
      : problem(problem), options(options), find_minimum(std::move(find_minimum)), clock_(std::move(clock)) {}

  const Problem& problem;
  const ProbabilityOptions& options;
  const std::function<Labeling()> find_minimum;
  ProbabilitySummary summary;

  /// The labeling that the caller gave, if any. Throws if it is forbidden.
  std::optional<Labeling> given_start() const;
  /// Whether time is up, or the caller has asked to stop. Any thread may ask.
  bool is_over() const { return is_cancelled() || (options.time_limit && clock_() >= *options.time_limit); }
  /// The share of the time limit that is spent, or 0 if there is none.
  double share_spent() const { return options.time_limit ? clock_() / *options.time_limit : 0; }
  /// For work that has no partial result: a function that throws once the run is over.
  std::function<void()> poll() const;
  void report(int iteration, double energy);
  void log_step(const std::string& solver, const std::string& text);
  /// Records why a run that is over ended early.
  void end_early() { summary.stop_reason = is_cancelled() ? Ending::cancelled : Ending::time_limit; }
  ProbabilitySummary finish();

 private:
  bool is_cancelled() const { return is_refused_ || (options.cancel && *options.cancel); }

  std::function<double()> clock_;
  bool is_refused_ = false;
};

}  // namespace mrfc
