// The landscape of any cliques, with its matrix sparse.
#pragma once

#include <memory>

#include "runtime/solvers/continuous/objective.h"

namespace mrfc {

class SparseLandscape : public Landscape {
 public:
  /// `point` must outlive the landscape, and keep its storage.
  SparseLandscape(const Problem& problem, std::vector<CliqueList> lists, Labeling& point);
  ~SparseLandscape() override;

  void ease(Easing easing) override { objective_.ease(easing); }
  void read_labels() override { objective_.read_labels(); }
  double value() const override { return objective_.value(); }
  const Labeling& point() const override { return objective_.point(); }
  void move(const Labeling& from, const Vector& step, double share) override { objective_.move(from, step, share); }
  void assemble(Vector& slopes) override;
  double curvature_along(const Vector& step) override;
  void solve(Vector& right, const StepRequest& request) override;
  std::int64_t bytes() const override;

 private:
  struct State;
  Objective objective_;
  std::unique_ptr<State> state_;
};

}  // namespace mrfc
