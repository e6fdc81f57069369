// Continuous minima against closed forms and exact algorithms.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "examples/scene.h"
#include "mrfc/mrfc.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

/// A field `f` on a line of sites, with a cost for each site and each two neighbors.
Solution solve_line(const std::vector<double>& data, const std::string& interval, const std::string& own,
                    const std::string& pair = "0") {
  const std::string spec = fmt::format(R"yaml(
inputs: {{y: "real[N]"}}
sites: {{line: {{grid: [N]}}}}
labels: {{f: {{over: line, interval: {}}}}}
neighborhoods: {{next: {{over: line, connectivity: 2}}}}
potentials:
  own: {{over: p in line, likelihood: "{}"}}
  pair: {{over: "p, q in next", prior: "{}"}}
)yaml",
                                       interval, own, pair);
  return load_text("line.yaml", spec).value().solve({{"y", reals({std::ssize(data)}, data)}}, {.gap = 1e-9}).value();
}

void check_labels(const Solution& solution, const std::vector<double>& expected, double tolerance) {
  for (std::int64_t k = 0; k < std::ssize(expected); ++k)
    CHECK(std::abs(solution.fields.at("f").at(k) - expected[k]) <= tolerance);
}

bool claims_global(const Solution& solution) {
  return std::ranges::any_of(solution.summary.steps,
                             [](const std::string& step) { return step.find("global minimum") != std::string::npos; });
}

TEST_CASE("bounds hold exactly") {
  const Solution solution = solve_line({-3, 0.25, 7}, "[0, 1]", "square(f[p] - y[p])");
  check_labels(solution, {0, 0.25, 1}, 1e-8);
  CHECK(solution.fields.at("f").at(0) == 0);
  CHECK(solution.fields.at("f").at(2) == 1);
  CHECK(claims_global(solution));
}

TEST_CASE("the scale of the costs does not matter") {
  for (const char* scale : {"1e-9", "1", "1e12"}) {
    check_labels(solve_line({0, 3}, "[-inf, inf]", fmt::format("{} * square(f[p] - y[p])", scale),
                            fmt::format("{} * square(f[p] - f[q])", scale)),
                 {1, 2}, 1e-6);
  }
}

TEST_CASE("total variation shrinks a step by its weight, and leaves the sides flat") {
  const Solution solution =
      solve_line({0, 0, 0, 0, 10, 10}, "[-inf, inf]", "square(f[p] - y[p]) / 2", "2 * abs(f[p] - f[q])");
  check_labels(solution, {0.5, 0.5, 0.5, 0.5, 9, 9}, 1e-3);
  CHECK(claims_global(solution));
}

TEST_CASE("an energy with no squares is minimized too") {
  check_labels(solve_line({0.5, 4, 30}, "[0, inf]", "f[p] - y[p] * log(f[p])"), {0.5, 4, 30}, 1e-2);
}

TEST_CASE("a rugged cost reaches its lowest valley") {
  const Solution solution = solve_line({-7, 2, 8}, "[-10, 10]", "square(f[p] - y[p]) / 20 - cos(4 * (f[p] - y[p]))");
  check_labels(solution, {-7, 2, 8}, 1e-2);
  CHECK(!claims_global(solution));
}

TEST_CASE("the weak string reaches the optimum that dynamic programming over its breaks finds") {
  constexpr int length = 120;
  constexpr double stiffness = 9;
  constexpr double break_cost = 400;
  samples::Noise noise;
  std::vector<double> data(length);
  for (int k = 0; k < length; ++k) data[k] = (k % 50 < 20 ? 40 : 0) + 4 * noise.normal();
  // Along an unbroken stretch, the least cost is  least + curvature * (f - center)²  in its last label f.
  std::vector<double> best(length + 1, INFINITY);
  best[0] = -break_cost;
  for (int start = 0; start < length; ++start) {
    double least = best[start] + break_cost;
    double curvature = 0;
    double center = 0;
    for (int end = start; end < length; ++end) {
      curvature = curvature * stiffness / (curvature + stiffness);
      least += curvature / (curvature + 1) * (center - data[end]) * (center - data[end]);
      center = (curvature * center + data[end]) / (curvature + 1);
      curvature += 1;
      best[end + 1] = std::min(best[end + 1], least);
    }
  }
  const Solution solution = solve_line(data, "[-inf, inf]", "square(f[p] - y[p])", "min(9 * square(f[p] - f[q]), 400)");
  CHECK(solution.summary.energy.total == doctest::Approx(best[length]).epsilon(1e-6));
  CHECK(!claims_global(solution));
}

TEST_CASE("a discrete solver is refused for continuous labels") {
  const auto result =
      load(MRFC_SOURCE_DIR "/specs/string.yaml").value().solve({{"observed", reals({2}, {1, 2})}}, {.solver = "trws"});
  check_contains(error_of(result), "some labels are continuous\n      = these do: auto and newton");
}

TEST_CASE("a label that several cliques read is chosen for all of them together") {
  const Model model = load_text("shared.yaml", R"yaml(
inputs: {seen: "real[N]"}
sites: {points: {grid: [N]}, bonds: {cliques: next}}
neighborhoods: {next: {over: points, connectivity: 2}, both: {over: bonds, all: true}}
labels: {f: {over: points, interval: [-inf, inf]}, line: {over: bonds, count: 2}}
potentials:
  data: {over: p in points, likelihood: "1000 * square(f[p] - seen[p])"}
  pull: {over: "a, b in both", prior: "1 if line[a] else square(f[a.first] - f[b.first])"}
)yaml")
                          .value();
  // Each of the first two lines is cheaper than its steps, though one of the first's is 0.
  const Array seen({4}, std::vector<double>{0, 3, 0, 0});
  CHECK(model.solve({{"seen", seen}}).value().summary.energy.total == doctest::Approx(3));
}

}  // namespace
}  // namespace mrfc::test
