// Large cliques, global labels, coupled fields and hard constraints, each against an answer worked out here.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

std::vector<double> random_costs(int count) {
  Generator generator(7, Costs::whole);
  std::vector<double> costs(count);
  for (double& cost : costs) cost = generator.below(100);
  return costs;
}

TEST_CASE("a term that wants 30 sites all the same gets messages, a bound and moves, however it is spelled") {
  constexpr int rows = 6;
  constexpr int sites = 30;
  constexpr int labels = 8;
  constexpr double lambda = 900;
  const std::vector<double> costs = random_costs(rows * sites * labels);
  // Each row stands alone: it takes its best common label, or pays and lets each site choose.
  double optimum = 0;
  for (auto row = costs.begin(); row != costs.end(); row += std::int64_t{sites} * labels) {
    std::vector<double> common(labels);
    double apart = lambda;
    for (auto site = row; site != row + std::int64_t{sites} * labels; site += labels) {
      std::transform(site, site + labels, common.begin(), common.begin(), std::plus());
      apart += *std::min_element(site, site + labels);
    }
    optimum += std::min(apart, std::ranges::min(common));
  }
  for (const char* differs :
       {"any(f[r, k] != f[r, 0] for k in range(30))", "not all(f[r, k] == f[r, k + 1] for k in range(29))",
        "max(f[r, k] for k in range(30)) > min(f[r, k] for k in range(30))"}) {
    const std::string spec = fmt::format(R"yaml(
inputs: {{costs: "real[R, 30, 8]"}}
sites: {{cells: {{grid: [R, 30]}}, rows: {{count: R}}}}
labels: {{f: {{over: cells, count: 8}}}}
potentials:
  own: {{over: p in cells, likelihood: "costs[p, f[p]]"}}
  same: {{over: r in rows, when: "{}", prior: {}}}
)yaml",
                                         differs, lambda);
    INFO(std::string(differs));
    const Model model = load_text("same.yaml", spec).value();
    const Arrays inputs{{"costs", {{rows, sites, labels}, costs}}};
    for (const char* solver : {"auto", "trws"}) {
      const Summary summary = model.solve(inputs, {.solver = solver, .gap = 0}).value().summary;
      CHECK(summary.lower_bound == optimum);
      if (solver == std::string("auto")) CHECK(summary.energy.total == optimum);
    }
    CHECK(model.solve(inputs, {.solver = "expansion"}).value().summary.energy.total == optimum);
  }
}

TEST_CASE("a clique too tangled for a diagram is still solved, and claims no bound") {
  const Model model = load_text("tangled.yaml", R"yaml(
inputs: {worth: "real[12]"}
sites: {items: {count: 12}, whole: {count: 1}}
labels: {f: {over: items, count: 6}}
potentials:
  own: {over: i in items, likelihood: "square(f[i] - 2)"}
  total: {over: w in whole, prior: "abs(sum(worth[k] * f[k] for k in range(12)) - 24)"}
)yaml")
                          .value();
  const Summary summary = model.solve({{"worth", {{12}, std::vector(12, 1.0)}}}).value().summary;
  CHECK(summary.energy.total == 0);
  CHECK(!summary.lower_bound);
}

TEST_CASE("a global label is solved for with the grid under it on its fast path") {
  constexpr int gains = 3;
  const std::vector<double> costs = random_costs(gains * 9 * 3);
  TinyModel truth{.sites = 10, .labels = 3, .energy = [&](const Labels& f) {
                    double sum = 7.0 * f[9];
                    for (int p = 0; p < 9; ++p) {
                      sum += costs[(f[9] * 9 + p) * 3 + f[p]];
                      sum += 10 * (1 + f[9]) * ((p % 3 < 2 && f[p] != f[p + 1]) + (p < 6 && f[p] != f[p + 3]));
                    }
                    return sum;
                  }};
  const Model model = load_text("global.yaml", R"yaml(
inputs: {costs: "real[3, H, W, 3]"}
sites: {pixels: {grid: [H, W]}, image: {count: 1}}
labels: {gain: {over: image, count: 3}, f: {over: pixels, count: 3}}
neighborhoods: {n4: {over: pixels, connectivity: 4}}
potentials:
  own: {over: p in pixels, likelihood: "costs[gain[0], p, f[p]]"}
  pair: {over: "p, q in n4", prior: "10 * (1 + gain[0]) * (f[p] != f[q])"
}
  modest: {over: i in image, prior: "7 * gain[i]"}
)yaml")
                          .value();
  const Solution solution = model.solve({{"costs", {{gains, 3, 3, 3}, costs}}}).value();
  Labels labels = labels_of(solution);
  labels.push_back(static_cast<int>(solution.fields.at("gain").at(0)));
  CHECK(truth.energy(labels) == truth.optimum());
  CHECK(solution.summary.lower_bound == truth.optimum());
  CHECK(solution.summary.steps.at(1).find("on the grid") != std::string::npos);
}

TEST_CASE("a long chain is solved exactly, with no recursion to overflow") {
  constexpr int sites = 200000;
  constexpr int labels = 4;
  const std::vector<double> costs = random_costs(sites * labels);
  std::vector<double> best(labels);
  for (auto site = costs.begin(); site != costs.end(); site += labels) {
    const double changed = std::ranges::min(best) + 30;
    for (int label = 0; label < labels; ++label) best[label] = site[label] + std::min(best[label], changed);
  }
  const Model model = load_text("chain.yaml", R"yaml(
inputs: {costs: "real[N, L]"}
sites: {steps: {grid: [N]}}
labels: {f: {over: steps, count: L}}
neighborhoods: {next: {over: steps, connectivity: 2}}
potentials:
  own: {over: p in steps, likelihood: "costs[p, f[p]]"}
  pair: {over: "p, q in next", prior: "30 * (f[p] != f[q])"
  }
)yaml")
                          .value();
  const Summary summary = model.solve({{"costs", {{sites, labels}, costs}}}).value().summary;
  CHECK(summary.solver == "dp");
  CHECK(summary.optimal);
  CHECK(summary.energy.total == std::ranges::min(best));
}

TEST_CASE("messages on a large graph close in on its optimum, with the same labels on any number of threads") {
  constexpr int side = 100;
  const std::vector<double> costs = random_costs(side * side * 2);
  // Every cost is submodular, so a cut knows the optimum. The cliques are of each form that messages tell apart.
  const Model model = load_text("torus.yaml", R"yaml(
inputs: {costs: "real[H, W, 2]"}
sites: {pixels: {grid: [H, W]}}
labels: {f: {over: pixels, count: 2}}
neighborhoods: {n4: {over: pixels, connectivity: 4, wrap: true}}
potentials:
  own: {over: p in pixels, likelihood: "costs[p, f[p]]"}
  pair: {over: "p, q in n4", prior: "8 * (f[p] != f[q])"}
  same: {over: p in pixels, when: "not f[p] == f[p + [0, 1]] == f[p + [1, 1]]", prior: 6}
  ones: {over: p in pixels, prior: "f[p] * (2 - 5 * f[p + [1, 0]] * f[p + [2, 0]])"}
)yaml")
                          .value();
  const Arrays inputs{{"costs", {{side, side, 2}, costs}}};
  const Summary cut = model.solve(inputs).value().summary;
  REQUIRE((cut.solver == "cut" && cut.optimal));
  const Solution alone = model.solve(inputs, {.solver = "trws", .threads = 1}).value();
  CHECK(alone.summary.lower_bound.value() <= cut.energy.total);
  CHECK(relative_gap(alone.summary.energy.total, alone.summary.lower_bound.value()) < 2e-3);
  CHECK(labels_of(model.solve(inputs, {.solver = "trws", .threads = 2}).value()) == labels_of(alone));
}

TEST_CASE("many small parts are searched at once") {
  constexpr int parts = 6000;
  const std::vector<double> costs = random_costs(parts * 3 * 3);
  double optimum = 0;
  for (auto part = costs.begin(); part != costs.end(); part += 9) {
    optimum += TinyModel{
        .sites = 3, .labels = 3, .energy = [&](const Labels& f) {
          const int equal = (f[0] == f[1]) + (f[1] == f[2]) + (f[0] == f[2]);
          return part[f[0]] + part[3 + f[1]] + part[6 + f[2]] + 70 * equal + 20.5 * (f[0] + f[1] + f[2] == 3);
        }}.optimum();
  }
  const Model model = load_text("triangles.yaml", R"yaml(
inputs: {costs: "real[N, 3, 3]"}
sites: {corners: {grid: [N, 3]}}
labels: {f: {over: corners, count: 3}}
neighborhoods: {sides: {over: corners, offsets: [[0, 1], [0, 2]]}}
potentials:
  own: {over: p in corners, likelihood: "costs[p, f[p]]"}
  pair: {over: "p, q in sides", prior: "70 * (f[p] == f[q])"}
  triple: {over: p in corners, prior: "20.5 * (f[p] + f[p + [0, 1]] + f[p + [0, 2]] == 3)"}
)yaml")
                          .value();
  const Summary summary = model.solve({{"costs", {{parts, 3, 3}, costs}}}).value().summary;
  CHECK(summary.solver == "exact");
  CHECK(summary.energy.total == optimum);
  CHECK(summary.lower_bound.value() == doctest::Approx(optimum).epsilon(1e-4));

  std::vector<double> with_no_labeling = costs;
  std::fill_n(with_no_labeling.end() - 3, 3, INFINITY);
  CHECK_FALSE(model.solve({{"costs", {{parts, 3, 3}, with_no_labeling}}}));
}

TEST_CASE("an optimum of 0 is proved, though its terms are not whole numbers") {
  const Summary summary = load("auto-logistic", {{"size", 12}}).value().solve({}).value().summary;
  CHECK(summary.solver == "cut");
  CHECK(summary.optimal);
  CHECK(std::abs(summary.energy.total) < 1e-9);
}

TEST_CASE("unique labels give the best assignment") {
  constexpr int count = 6;
  const std::vector<double> costs = random_costs(count * count);
  Labels order(count);
  std::iota(order.begin(), order.end(), 0);
  double optimum = INFINITY;
  do {
    double sum = 0;
    for (int i = 0; i < count; ++i) sum += costs[i * count + order[i]];
    optimum = std::min(optimum, sum);
  } while (std::ranges::next_permutation(order).found);
  const Model model = load_text("assign.yaml", R"yaml(
inputs: {costs: "real[N, N]"}
sites: {items: {count: N}}
labels: {f: {over: items, count: N, unique: true}}
potentials: {own: {over: i in items, likelihood: "costs[i, f[i]]"}}
)yaml")
                          .value();
  CHECK(model.solve({{"costs", {{count, count}, costs}}}).value().summary.energy.total == optimum);
}

TEST_CASE("hard constraints are met where they can be, and named where they cannot") {
  const auto color = [](int length) {
    return load_text("ring.yaml", R"yaml(
params: {length: 4}
sites: {ring: {grid: [length]}}
labels: {f: {over: ring, count: 2}}
neighborhoods: {next: {over: ring, connectivity: 2, wrap: true}}
potentials: {unlike: {over: "p, q in next", require: "f[p] != f[q]"}}
)yaml",
                     {{"length", length}})
        .value()
        .solve({});
  };
  CHECK(color(8).value().summary.energy.total == 0);
  const Result<Solution> odd = color(7);
  REQUIRE(!odd);
  CHECK(odd.diagnostics()[0].message.find("breaks potential 'unlike' at p = ") != std::string::npos);
}

}  // namespace
}  // namespace mrfc::test
