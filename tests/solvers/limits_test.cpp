// How a run ends.
#include <doctest/doctest.h>

#include "runtime/solvers/solve.h"
#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

TinyModel hard_graph() { return Generator(1, Costs::real).graph({.sites = 300, .labels = 3}); }

TEST_CASE("each limit ends a run, and is named") {
  for (const TinyModel& model : {hard_graph(), Generator(1, Costs::real).grid({{30, 30}, 3, 8, Table::any, true})}) {
    const Summary one = model.solve({.gap = 0, .iterations = 1}).value().summary;
    CHECK(one.stop_reason == StopReason::iterations);
    CHECK(one.iterations == 1);
    CHECK(model.solve({.gap = 0, .time_limit = 0}).value().summary.stop_reason == StopReason::time_limit);
    CHECK(model.solve({.gap = 10}).value().summary.stop_reason == StopReason::gap);
    const Summary reached = model.solve({.target = one.energy.total}).value().summary;
    CHECK(reached.stop_reason == StopReason::target);
    CHECK(reached.energy.total <= one.energy.total);
  }
}

TEST_CASE("the trace only improves, and ends at the result") {
  const Summary summary = hard_graph().solve({}).value().summary;
  CHECK(summary.stop_reason == StopReason::stalled);
  for (std::size_t k = 1; k < summary.trace.size(); ++k) {
    CHECK(summary.trace[k].energy <= summary.trace[k - 1].energy + 1e-9);
    CHECK(summary.trace[k].lower_bound >= summary.trace[k - 1].lower_bound);
  }
  CHECK(summary.trace.back().energy == summary.energy.total);
}

TEST_CASE("every solver can be cancelled, and returns a labeling with its true energy") {
  const TinyModel model = hard_graph();
  for (const std::string& solver : solver_names()) {
    if (solver == "cut" || solver == "qpbo" || solver == "newton") continue;
    INFO(solver);
    const std::atomic<bool> cancel = true;
    const Solution at_once = model.solve({.solver = solver, .cancel = &cancel}).value();
    const Solution after_one =
        model.solve({.solver = solver, .on_progress = [](const Progress&) { return false; }}).value();
    CHECK(after_one.summary.iterations == 1);
    for (const Solution& solution : {at_once, after_one}) {
      CHECK(solution.summary.stop_reason == StopReason::cancelled);
      CHECK(solution.summary.energy.total == doctest::Approx(model.energy(labels_of(solution))));
    }
  }
}

}  // namespace
}  // namespace mrfc::test
