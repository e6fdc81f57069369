// What all solvers share while they run: the best labeling, the best bound, the clock and the rules for stopping.
#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mrfc/solve.h"
#include "runtime/model/labeling.h"
#include "runtime/solvers/constant.h"

namespace mrfc {

/// Thrown out of a long set-up when the run has to end.
struct Abandoned {};

class Monitor {
 public:
  /// `clock` gives the seconds spent solving so far.
  Monitor(const Problem& problem, const SolveOptions& options, std::function<double()> clock);
  /// For a step within another run. It counts as cancelled once that is out of time.
  Monitor(const Monitor& outer, const SolveOptions& options);

  /// Evaluates a labeling, keeps it if it is the best so far, and returns its energy.
  double offer(Labeling labeling);
  /// The energy of a labeling that the solver holds and will offer before it returns.
  void expect(double energy) { expected_ = std::min(expected_, energy); }
  void raise_bound(Bound bound);
  /// The size against which the rounding of a bound is judged, where the bound itself happens to be near 0.
  void set_ordinary_energy(double size) { ordinary_energy_ = size; }
  /// `bound` holds as it is, and an energy up to `proof_level` is optimal.
  void raise_bound(double bound, double proof_level);

  double energy() const { return std::min(expected_, best_energy_.total); }
  double bound() const { return bound_; }
  const std::optional<Labeling>& best() const { return best_; }
  double proof_level() const { return proof_level_; }
  const SolveOptions& options() const { return *options_; }
  double seconds() const { return clock_(); }
  bool has_target() const { return options_->target.has_value(); }
  /// Whether the caller has said when to stop, so that a search may go on for longer without a gain.
  bool is_patient() const { return has_target() || options_->time_limit; }
  /// Whether the caller has left it open when to stop, and the gap is under twice the default.
  bool is_close_enough() const;

  /// Whether a labeling of this energy would end the run.
  bool satisfies(double energy) const { return reached(energy).has_value(); }
  bool out_of_time() const { return is_cancelled() || (options_->time_limit && clock_() >= *options_->time_limit); }
  /// Throws Abandoned if time is up. With no labeling yet, a set-up gets a moment's grace to reach a useful one.
  void abandon_setup_if_late() const;
  /// Whether the run should end now. It never ends without a labeling.
  bool done() const { return stop_reason().has_value(); }
  void end_iteration();

  /// `solvers` are the names, joined by '+', of those that the step runs.
  void log_step(const std::string& solvers, const std::string& text);
  void log_steps_of(const Monitor& other);
  void log_memory(std::int64_t bytes) { summary_.solver_bytes = std::max(summary_.solver_bytes, bytes); }

  Summary summary() const;

 private:
  bool is_cancelled() const {
    return cancelled_ || (options_->cancel && *options_->cancel) || (outer_ && outer_->out_of_time());
  }
  std::optional<StopReason> reached(double energy) const;
  std::optional<StopReason> stop_reason() const;
  Progress progress() const;

  const Problem* problem_;
  const SolveOptions* options_;
  std::function<double()> clock_;
  const Monitor* outer_ = nullptr;
  std::optional<Labeling> best_;
  Energy best_energy_{.total = INFINITY};
  double expected_ = INFINITY;
  double bound_ = -INFINITY;
  double proof_level_ = -INFINITY;  ///< an energy up to here is optimal
  double ordinary_energy_ = 0;
  bool cancelled_ = false;
  Summary summary_;
};

/// Tells when the gap of an iterative solver has stopped closing.
class StallDetector {
 public:
  explicit StallDetector(const Monitor& monitor) : least_gain_(monitor.has_target() ? 0.002 : 0.03) {}

  /// Called once for each iteration, with the solver's own best energy and bound.
  bool stalled(double energy, double bound);
  /// Whether the last few of those iterations have gained next to nothing.
  bool is_still() const;

 private:
  double least_gain_;
  std::vector<std::pair<double, double>> history_;
};

}  // namespace mrfc
