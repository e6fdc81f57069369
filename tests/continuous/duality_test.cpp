// Lower bounds of convex energies, and fusion moves, against exhaustive search.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "compiler/api/program.h"
#include "compiler/emit/emit.h"
#include "compiler/jit/jit.h"
#include "examples/scene.h"
#include "mrfc/mrfc.h"
#include "runtime/model/energy.h"
#include "runtime/solvers/continuous/label_fusion.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

using Cost = std::function<double(double, double)>;
constexpr int sites = 5;

std::string chain_spec(const std::string& interval, const std::string& own, const std::string& pair) {
  return fmt::format(R"yaml(
inputs: {{y: "real[5]", w: "real[5]"}}
sites: {{line: {{count: 5}}}}
labels: {{f: {{over: line, interval: {}}}}}
neighborhoods: {{next: {{over: "i, j in line", all: true, where: j == i + 1}}}}
potentials:
  own: {{over: p in line, likelihood: "{}"}}
  pair: {{over: "p, q in next", prior: "w[p] * ({})"}}
  fixed: {{over: p in line, prior: "w[p]"}}
)yaml",
                     interval, own, pair);
}

/// By dynamic programming over a lattice, which then narrows around its answer.
double least_on_chain(const std::vector<double>& y, const std::vector<double>& w, const Cost& own, const Cost& pair,
                      double low, double high) {
  constexpr int steps = 40;
  std::vector<double> centers(sites, (low + high) / 2);
  double least = INFINITY;
  for (int round = 0; round < 22; ++round) {
    const double step = (high - low) / steps / std::pow(2, round);
    const auto label = [&](int site, int k) { return std::clamp(centers[site] + (k - steps / 2.0) * step, low, high); };
    std::vector<std::vector<std::pair<double, int>>> best(sites,
                                                          std::vector(steps + 1, std::pair(double{INFINITY}, 0)));
    for (int site = 0; site < sites; ++site) {
      for (int k = 0; k <= steps; ++k) {
        for (int last = 0; last <= steps; ++last) {
          const double before =
              site == 0 ? 0 : best[site - 1][last].first + w[site - 1] * pair(label(site - 1, last), label(site, k));
          best[site][k] = std::min(best[site][k], {before + own(label(site, k), y[site]) + w[site], last});
        }
      }
    }
    auto k = static_cast<int>(std::ranges::min_element(best.back()) - best.back().begin());
    least = best.back()[k].first;
    for (int site = sites - 1; site >= 0; k = best[site--][k].second) centers[site] = label(site, k);
  }
  return least;
}

TEST_CASE("the bound and the energy close in on the minimum of each kind of convex cost") {
  const Cost square = [](double f, double y) { return (f - y) * (f - y); };
  const Cost distance = [](double f, double y) { return std::abs(f - y); };
  const struct {
    std::string own;
    Cost own_cost;
    std::string pair;
    Cost pair_cost;
    bool is_boxed;
  } cases[] = {
      {"(f[p] - y[p]) ** 2", square, "abs(f[q] - f[p])", distance, false},
      {"(f[p] - y[p]) ** 2", square, "abs(f[q] - f[p]) ** 2", square, false},
      {"(f[p] - y[p]) ** 2", square, "square(f[q] - f[p])", square, true},
      {"abs(f[p] - y[p])", distance, "(f[q] - f[p]) * (f[q] - f[p])", square, true},
      {"square(f[p]) + 2 * square(f[p] - y[p]) - f[p]",
       [&](double f, double y) { return f * f + 2 * square(f, y) - f; }, "huber(f[q] - 2 * f[p], 0.7)",
       [](double a, double b) {
         return std::abs(b - 2 * a) < 0.7 ? (b - 2 * a) * (b - 2 * a) / 2 : 0.7 * (std::abs(b - 2 * a) - 0.35);
       },
       false},
      {"max(f[p] - y[p], 0.5 * (y[p] - f[p]))", [](double f, double y) { return std::max(f - y, (y - f) / 2); },
       "sqrt(3 * square(f[q] - f[p]) + square(f[p]) + 0.2)",
       [&](double a, double b) { return std::sqrt(3 * square(a, b) + a * a + 0.2); }, true},
      {"square(f[p] - y[p]) if y[p] > 0 else abs(f[p] - y[p])",
       [&](double f, double y) { return y > 0 ? square(f, y) : distance(f, y); }, "norm([f[q] - f[p], 0])", distance,
       true},
  };
  samples::Noise noise;
  for (const auto& [own, own_cost, pair, pair_cost, is_boxed] : cases) {
    const Model model = load_text("chain.yaml", chain_spec(is_boxed ? "[-2, 3]" : "[-inf, inf]", own, pair)).value();
    for (int trial = 0; trial < 4; ++trial) {
      std::vector<double> y(sites);
      std::vector<double> w(sites);
      for (double& value : y) value = 3 * noise.normal();
      for (double& weight : w) weight = std::max(1 + noise.normal(), 0.0);
      INFO(own, " and ", pair, ", trial ", trial);
      const double least = least_on_chain(y, w, own_cost, pair_cost, is_boxed ? -2 : -20, is_boxed ? 3 : 20);
      const Summary summary = model.solve({{"y", reals({sites}, y)}, {"w", reals({sites}, w)}}).value().summary;
      REQUIRE(summary.lower_bound);
      CHECK(summary.lower_bound <= least + 1e-9);
      CHECK(summary.lower_bound >= least - 2e-4 * std::abs(least));
      CHECK(summary.energy.total <= least + 1.1e-4 * std::abs(least));
    }
  }
}

TEST_CASE("on a large grid, total variation moves stripes toward each other by a known amount, wrapped or not") {
  constexpr int height = 304;
  constexpr int width = 460;
  constexpr int stripe = 4;
  constexpr double weight = 6;
  const Array observed = samples::raster(height, width, [](int y, int) { return 100.0 * (y / stripe % 2); });
  for (const bool wrap : {false, true}) {
    const Model model = load_text("stripes.yaml", fmt::format(R"yaml(
inputs: {{y: "real[H, W]"}}
sites: {{pixels: {{grid: [H, W]}}}}
labels: {{f: {{over: pixels, interval: [-inf, inf]}}}}
neighborhoods: {{n4: {{over: pixels, connectivity: 4, wrap: {}}}}}
potentials:
  own: {{over: p in pixels, likelihood: "square(f[p] - y[p]) / 2"}}
  pair: {{over: "p, q in n4", prior: "{} * abs(f[p] - f[q])"}}
)yaml",
                                                              wrap, weight))
                            .value();
    // A stripe with k borders moves by k * weight / stripe, which gains half of what it saves on them.
    constexpr int stripes = height / stripe;
    const double squared_borders = wrap ? 4 * stripes : 4 * (stripes - 2) + 2;
    const double least = width * (100 * weight * (stripes - !wrap) - squared_borders * weight * weight / (2 * stripe));
    const Summary alone = model.solve({{"y", observed}}, {.threads = 1}).value().summary;
    CHECK(alone.lower_bound.value() <= least);
    CHECK(alone.lower_bound.value() == doctest::Approx(least).epsilon(2e-4));
    CHECK(alone.energy.total == doctest::Approx(least).epsilon(2e-4));
    CHECK(model.solve({{"y", observed}}, {.threads = 2}).value().summary.energy.total == alone.energy.total);
  }
}

TEST_CASE("there is no bound where a weight is negative, or a label could go anywhere") {
  const auto bound = [](const char* interval, const char* own, const char* pair, double weight) {
    const Model model = load_text("chain.yaml", chain_spec(interval, own, pair)).value();
    return model.solve({{"y", reals({sites}, {1, 2, 0, 4, 1})}, {"w", reals({sites}, {1, weight, 1, 1, 1})}})
        .value()
        .summary.lower_bound;
  };
  CHECK(!bound("[-2, 3]", "(f[p] - y[p]) ** 2", "abs(f[q] - f[p])", -0.1));
  CHECK(!bound("[-2, 3]", "(f[p] - y[p]) ** 2", "square(f[q] - f[p])", -0.1));
  CHECK(!bound("[-inf, inf]", "abs(f[p] - y[p])", "abs(f[q] - f[p])", 1));
}

TEST_CASE("labels far from 0 keep their bound") {
  const Model model =
      load_text("chain.yaml", chain_spec("[-inf, inf]", "(f[p] - y[p]) ** 2", "abs(f[q] - f[p])")).value();
  const double far = 1e7;
  const Arrays inputs{{"y", reals({sites}, {far, far, far + 10, far + 10, far + 10})},
                      {"w", reals({sites}, {1, 1, 1, 1, 1})}};
  const Summary summary = model.solve(inputs).value().summary;
  // The two sides move in by 1/4 and 1/6.
  const double least = 5 + 10 - 1.0 / 8 - 1.0 / 12;
  CHECK(summary.lower_bound <= least);
  CHECK(summary.lower_bound > 0.9998 * least);
  CHECK(summary.energy.total < 1.0002 * least);
}

TEST_CASE("a fusion move finds the best mixture of two labelings") {
  const Spec spec =
      parse_spec("chain.yaml", chain_spec("[-inf, inf]", "(f[p] - y[p]) ** 2", "min(square(f[q] - f[p]), 2)"));
  const auto inputs = lower(spec, {}, {}, Purpose::tables).model->description.inputs;
  Jit jit("", default_cache_directory());
  samples::Noise noise;
  const auto random = [&] {
    std::vector<double> values(sites);
    for (double& value : values) value = noise.normal();
    return reals({sites}, values);
  };
  for (int trial = 0; trial < 20; ++trial) {
    const Arrays data{{"y", random()}, {"w", reals({sites}, {1, 2, 1, 3, 1})}};
    const Program program = lower(spec, {}, bind_inputs(inputs, data, MissingInputs::refuse), Purpose::solve);
    const Problem problem(program.model->description, jit.load<kernel::Function>(program.source, functions_symbol));
    Labeling point = read_labeling(problem, {{"f", random()}});
    const Labeling proposal = read_labeling(problem, {{"f", random()}});
    double least = INFINITY;
    for (int choice = 0; choice < 1 << sites; ++choice) {
      Labeling mixed = point;
      for (int site = 0; site < sites; ++site)
        mixed[0].values[site] = (choice >> site & 1 ? proposal : point)[0].values[site];
      least = std::min(least, evaluate_energy(problem, mixed).total);
    }
    const SolveOptions options;
    fuse_labelings(problem, 0, proposal, point, Monitor(problem, options, [] { return 0.0; }));
    CHECK(evaluate_energy(problem, point).total == doctest::Approx(least));
  }
}

}  // namespace
}  // namespace mrfc::test
