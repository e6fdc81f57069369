// Models that are badly scaled, degenerate or infeasible, at sizes that enumeration cannot reach.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "runtime/solvers/graph/search.h"
#include "runtime/solvers/solve.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

constexpr const char* grid_spec = R"yaml(
inputs: {costs: "real[H, W, L]", strength: "real[1]", inside: "bool[H, W]"}
sites: {pixels: {grid: [H, W], mask: inside}}
labels: {f: {over: pixels, count: L}}
neighborhoods: {near: {over: pixels, connectivity: 4}}
potentials:
  own: {over: p in pixels, likelihood: "costs[p, f[p]]"}
  pair: {over: "p, q in near", prior: "strength[0] * min(abs(f[p] - f[q]), 2)"}
)yaml";

constexpr const char* matching_spec = R"yaml(
inputs: {costs: "real[H, W, L]", strength: "real[1]", inside: "bool[H, W]"}
sites: {pixels: {grid: [H, W], mask: inside}}
labels: {f: {over: pixels, count: L, unique: true, nullable: true}}
neighborhoods: {near: {over: pixels, connectivity: 8}}
potentials:
  own: {over: p in pixels, likelihood: "3 * strength[0] if f[p] == NULL else costs[p, f[p]]"}
  pair: {over: "p, q in near", when: "f[p] != NULL and f[q] != NULL", prior: "strength[0] * sin(f[p] * f[q] + p.x)"}
)yaml";

/// An eighth of the labels cost `barrier`, and the others `unit` times an ordinary cost.
Arrays make_inputs(int height, int width, int labels, double unit, double barrier, bool is_inside = true) {
  Random random(1);
  std::vector<double> costs(static_cast<std::size_t>(height) * width * labels);
  for (std::size_t k = 0; k < costs.size(); ++k) {
    costs[k] = unit * random.share();
    if (random.below(8) == 0 && k % labels != k / labels % labels) costs[k] = barrier;
  }
  return {{"costs", {{height, width, labels}, costs}},
          {"strength", reals({1}, {0.2 * unit})},
          {"inside", {{height, width}, std::vector<std::uint8_t>(costs.size() / labels, is_inside)}}};
}

void check_scales(const char* spec, int side, int labels, const std::vector<std::string>& solvers) {
  const Model model = load_text("scaled.yaml", spec).value();
  for (const std::string& solver : solvers) {
    const auto solve = [&](double unit, double barrier) {
      const std::optional<int> limit = solver == "auto" || solver == "fusion" ? std::nullopt : std::optional(150);
      return model.solve(make_inputs(side, side, labels, unit, barrier), {.solver = solver, .iterations = limit})
          .value()
          .summary;
    };
    const Summary plain = solve(1, 30);
    for (const auto& [unit, barrier] : {std::pair(1e-9, 3e-8), {1e12, 3e13}, {1, 1e15}, {1, INFINITY}, {1e-9, 1e15}}) {
      INFO(fmt::format("{}, with a unit of {} and a barrier of {}", solver, unit, barrier));
      const Summary scaled = solve(unit, barrier);
      const double slack =
          (solver == "auto" || solver == "trws" || solver == "cut" ? 0.002 : 0.02) * std::abs(plain.energy.total);
      CHECK(scaled.energy.total / unit <= plain.energy.total + slack);
      CHECK(scaled.lower_bound.value() / unit >= plain.lower_bound.value() - slack);
      CHECK(scaled.lower_bound.value() / unit <= plain.energy.total + 1e-9);
    }
  }
}

TEST_CASE("tiny, huge and infinite costs give the quality of a well-scaled model") {
  check_scales(grid_spec, 24, 5, {"auto", "trws", "bp", "dp", "expansion", "swap", "icm", "anneal", "exact"});
  check_scales(grid_spec, 24, 2, {"cut", "qpbo"});
  check_scales(matching_spec, 3, 10, {"auto", "fusion", "exact"});
}

TEST_CASE("continuous models reach the same minimum at any scale of their costs") {
  for (const char* smoothness : {"square(f[p] - f[q])", "abs(f[p] - f[q])", "min(square(f[p] - f[q]), 0.1)"}) {
    const Model model = load_text("scaled.yaml", fmt::format(R"yaml(
inputs: {{costs: "real[H, W, L]", strength: "real[1]"}}
sites: {{pixels: {{grid: [H, W]}}}}
labels: {{f: {{over: pixels, interval: [-9, 9]}}}}
neighborhoods: {{near: {{over: pixels, connectivity: 4}}}}
potentials:
  own: {{over: p in pixels, likelihood: "strength[0] * square(f[p] - costs[p, 0] - (p.x > 9))"}}
  pair: {{over: "p, q in near", prior: "strength[0] * 0.3 * {}"}}
)yaml",
                                                             smoothness))
                            .value();
    const auto energy = [&](double unit) {
      const Arrays inputs{{"costs", make_inputs(20, 20, 1, 1, 0).at("costs")}, {"strength", reals({1}, {unit})}};
      return model.solve(inputs).value().summary.energy.total / unit;
    };
    for (const double unit : {1e-9, 1e12}) {
      INFO(fmt::format("{}, with a unit of {}", smoothness, unit));
      CHECK(energy(unit) <= 1.001 * energy(1));
    }
  }
}

TEST_CASE("continuous labels that a huge weight pins leave the rest as low as a large one does") {
  const Model model = load_text("pinned.yaml", R"yaml(
inputs: {costs: "real[H, W, L]", weight: "real[1]"}
sites: {pixels: {grid: [H, W]}}
labels: {f: {over: pixels, interval: [-inf, inf]}}
neighborhoods: {n4: {over: pixels, connectivity: 4}}
potentials:
  own: {over: p in pixels, prior: "square(f[p] - costs[p, 0])"}
  pin: {over: p in pixels, when: "(7 * p.y + p.x) % 31 == 0", prior: "weight[0] * square(f[p] - 5)"}
  pair: {over: "p, q in n4", prior: "3 * square(f[p] - f[q])"}
)yaml")
                          .value();
  const auto energy = [&](double weight) {
    const Arrays inputs{{"costs", make_inputs(70, 70, 1, 1, 0).at("costs")}, {"weight", reals({1}, {weight})}};
    return model.solve(inputs).value().summary.energy.total;
  };
  CHECK(energy(1e15) == doctest::Approx(energy(1e8)).epsilon(1e-6));
}

TEST_CASE("one row, one column, one pixel, one label and an empty mask work with every solver") {
  for (const char* spec : {grid_spec, matching_spec}) {
    const Model model = load_text("degenerate.yaml", spec).value();
    for (const auto& [height, width, labels, is_inside] : {std::tuple(1, 7, 3, true),
                                                           {7, 1, 3, true},
                                                           {1, 1, 3, true},
                                                           {3, 3, 1, true},
                                                           {1, 1, 1, true},
                                                           {3, 3, 3, false}}) {
      const Arrays inputs = make_inputs(height, width, labels, 1, INFINITY, is_inside);
      const Summary best = model.solve(inputs, {.gap = 0}).value().summary;
      CHECK(best.optimal);
      if (!is_inside) CHECK(best.energy.total == 0);
      for (const std::string& solver : solver_names()) {
        INFO(fmt::format("{} on {} by {} with {} labels", solver, height, width, labels));
        const Result<Solution> result = model.solve(inputs, {.solver = solver});
        if (!result) {
          check_contains(error_of(result), "does not apply");
          continue;
        }
        CHECK(result.value().summary.energy.total ==
              model.evaluate(inputs, result.value().fields).value().energy.total);
        CHECK(result.value().summary.energy.total >= best.energy.total - 1e-12);
      }
    }
  }
}

TEST_CASE("an infeasible model names the requirement that fails, and where") {
  const Model model = load_text("clash.yaml", R"yaml(
params: {labels: 3}
sites: {pixels: {grid: [20, 20]}}
labels: {f: {over: pixels, count: labels}}
neighborhoods: {near: {over: pixels, connectivity: 4}}
potentials:
  liking: {over: p in pixels, likelihood: "sin(7 * p.x + 3 * p.y * f[p])"}
  gentle: {over: "p, q in near", require: "abs(f[p] - f[q]) <= 1"}
  pinned: {over: p in pixels, when: "p.y == 11 and 4 <= p.x <= 5", require: "f[p] == 2 * (p.x - 4)"}
)yaml")
                          .value();
  const std::string error = error_of(model.solve({}));
  check_contains(error, "no labeling is feasible");
  check_contains(error, "p = [11, ");
  CHECK((error.find("'gentle'") != std::string::npos || error.find("'pinned'") != std::string::npos));
}

}  // namespace
}  // namespace mrfc::test
