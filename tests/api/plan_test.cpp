// The plan that `mrfc check` foresees from a spec, against the steps that `auto` takes on data.
#include <doctest/doctest.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "examples/samples.h"
#include "mrfc/mrfc.h"

namespace {

void check_plan(const std::string& name, const mrfc::Params& params, const mrfc::Arrays& inputs) {
  INFO(name);
  const mrfc::Model model = mrfc::load(name, params).value();
  std::string plan;
  for (const std::string& step : model.explain(inputs).value().plan) plan += step + '\n';
  INFO(plan);
  const mrfc::Summary summary = model.solve(inputs, {.gap = 0}).value().summary;
  std::istringstream solvers(summary.solver);
  // Each solver that ran is named, in the order in which they ran.
  std::string rest = plan;
  for (std::string solver; std::getline(solvers, solver, '+');) {
    INFO(solver);
    std::smatch found;
    REQUIRE(std::regex_search(rest, found, std::regex("\\b" + solver + "\\b")));
    rest = found.suffix();
  }
  const auto is_on_grid = [](const std::string& text) { return text.find("on the grid") != std::string::npos; };
  CHECK(is_on_grid(plan) == std::ranges::any_of(summary.steps, is_on_grid));
}

TEST_CASE("the plan names the solvers that run, and whether they keep to the grid") {
  for (const char* name :
       {"stereo", "segment", "volume", "register", "contours", "edges", "graph", "grouping", "mesh", "feature-stereo"})
    check_plan(name, {}, samples::make(name, 0.05).inputs);
  check_plan("auto-logistic", {{"size", 8}}, {});
  check_plan("multi-level-logistic", {{"size", 5}}, {});
}

}  // namespace
