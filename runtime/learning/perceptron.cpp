// The structured perceptron (Collins, 2002): make the given labelings the minima.
//
// It descends the energy of the truth less that of the minimum. Each param has a step of its own, which grows while its
// slope keeps its sign, so that params of any scale need few solves. The values with the fewest wrong labels are kept.
#include <algorithm>
#include <cmath>

#include "runtime/learning/lesson.h"
#include "runtime/support/error.h"

namespace mrfc {
namespace {

struct Trial {
  double error = 0;  ///< the share of the known labels that are wrong
  Theta slopes;
};

Trial try_values(const Lesson& lesson, const Theta& theta) {
  Trial trial{.slopes = Theta(theta.size())};
  double known = 0;
  for (const Example& example : lesson.examples) {
    const Variants variants = example.variants(theta, true);
    const Problem problem(variants.model(0), example.source().functions);
    const Labeling found = lesson.minimum_of(problem);
    const Theta of_truth = example.energy_slopes(variants, example.labeling());
    const Theta of_found = example.energy_slopes(variants, found);
    for (std::size_t k = 0; k < theta.size(); ++k) {
      if (std::abs(of_truth[k] - of_found[k]) > 1e-7 * std::abs(of_truth[k]))
        trial.slopes[k] += of_truth[k] - of_found[k];
    }
    for (int field = 0; field < std::ssize(found); ++field) {
      for (const int slot : problem.sites_of(field).slots()) {
        if (!example.is_known({field, slot})) continue;
        ++known;
        trial.error += found[field].indices[slot] != example.labeling()[field].indices[slot] ? 1 : 0;
      }
    }
  }
  if (known == 0) throw Error("no label is known, so there is nothing to learn from");
  trial.error /= known;
  return trial;
}

class Steps {
 public:
  explicit Steps(const Theta& start) : signs_(start.size()), has_moved_(start.size()) {
    for (const double value : start) lengths_.push_back(value == 0 ? 0.1 : std::abs(value) / 2);
  }

  bool has_moved(std::size_t k) const { return has_moved_[k]; }
  void shorten() {
    for (double& length : lengths_) length /= 4;
  }

  /// Returns whether any step is long enough to matter.
  bool take(const Theta& slopes, Theta& theta) {
    bool matters = false;
    for (std::size_t k = 0; k < theta.size(); ++k) {
      const int sign = slopes[k] > 0 ? -1 : slopes[k] < 0 ? 1 : 0;
      const bool has_turned = sign * signs_[k] < 0;
      lengths_[k] *= has_turned ? 0.5 : sign * signs_[k] > 0 ? 1.5 : 1;
      signs_[k] = has_turned ? 0 : sign;
      // A weight that changes its sign makes a much harder problem, so it comes to 0 before it does.
      const double next = theta[k] + sign * lengths_[k];
      const bool is_held = next * theta[k] <= 0 && std::abs(theta[k]) > lengths_[k] / 30;
      theta[k] = is_held ? theta[k] / 4 : next;
      has_moved_[k] = has_moved_[k] || sign != 0;
      matters |= sign != 0 && lengths_[k] > 0.01 * std::abs(theta[k]);
    }
    return matters;
  }

 private:
  Theta lengths_;
  std::vector<int> signs_;
  std::vector<bool> has_moved_;
};

}  // namespace

void fit_perceptron(Lesson& lesson) {
  if (!lesson.examples[0].problem().model().is_discrete())
    throw usage_error("the perceptron needs discrete labels", "use --method pseudo-likelihood");
  Theta theta = lesson.theta;
  Trial trial = try_values(lesson, theta);
  double least = trial.error;
  lesson.result.first_error = least;
  Steps steps(theta);
  const int most_rounds = lesson.options.iterations.value_or(40);
  int round = 1;
  for (; lesson.end_iteration(trial.error) && round < most_rounds && least > 0; ++round) {
    Theta next = theta;
    if (!steps.take(trial.slopes, next)) break;
    try {
      trial = try_values(lesson, next);
    } catch (const Error&) {
      // The spec does not allow those values.
      steps.shorten();
      continue;
    }
    theta = next;
    if (trial.error >= least) continue;
    least = trial.error;
    lesson.theta = theta;
  }
  lesson.result.last_error = least;
  for (std::size_t k = 0; k < theta.size(); ++k) {
    if (!steps.has_moved(k) && !lesson.is_stopped())
      lesson.doubts[k] =
          least == 0 ? "the given labels are the minima already" : "it favors neither the given labels nor the minima";
  }
  if (round == most_rounds && least > 0 && !lesson.is_stopped()) lesson.result.stop_reason = StopReason::iterations;
}

}  // namespace mrfc
