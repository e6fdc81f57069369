// Costs on their way into the grid's solvers: sums over windows, and weights along runs of pairs.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

constexpr int height = 9;
constexpr int width = 300;
constexpr int labels = 4;

std::vector<std::uint8_t> noise(unsigned seed, int limit) {
  std::mt19937 engine(seed);
  std::vector<std::uint8_t> values(std::size_t{height} * width);
  for (std::uint8_t& value : values) value = engine() % limit;
  return values;
}

struct Window {
  const char* cost;
  int top;
  int left;
  int bottom;
  int right;
  std::function<double(double sum, double own)> finish;
};

TEST_CASE("a window's columns are shared, and give the costs of plain loops") {
  const std::vector<std::uint8_t> a = noise(1, 256);
  const std::vector<std::uint8_t> b = noise(2, 256);
  const Arrays inputs{{"a", {{height, width}, a}}, {"b", {{height, width}, b}}};
  const auto difference = [&](int y, int x, int d) {
    const int row = std::clamp(y, 0, height - 1) * width;
    return std::abs(a[row + std::clamp(x, 0, width - 1)] -
                    (x - d >= 0 && x - d < width && y * width == row ? b[row + x - d] : 0));
  };
  const auto plain = [](double sum, double /*own*/) { return sum; };
  for (const Window& window : std::vector<Window>{
           {"sum(e(p.y + v, p.x + u, d[p]) for v in range(-1, 2) for u in range(-r, r + 1))", -1, -2, 1, 2, plain},
           {"sum(e(p.y + v, p.x - u, d[p]) for u in range(-9, 10) for v in range(2))", 0, -9, 1, 9, plain},
           {"sum(e(p.y, p.x + u, d[p]) for u in range(5)) // 7", 0, 0, 0, 4,
            [](double sum, double /*own*/) { return std::floor(sum / 7); }},
           {"e(p.y, p.x, d[p]) + sum(0.25 * e(p.y, p.x + u, d[p]) for u in range(-1, 2))", 0, -1, 0, 1,
            [](double sum, double own) { return own + sum / 4; }}}) {
    INFO(std::string(window.cost));
    double least = 0;
    for (int site = 0; site < height * width; ++site) {
      const auto [y, x] = std::div(site, width);
      std::vector<double> costs;
      for (int d = 0; d < labels; ++d) {
        double sum = 0;
        for (int v = window.top; v <= window.bottom; ++v) {
          for (int u = window.left; u <= window.right; ++u) sum += difference(y + v, x + u, d);
        }
        costs.push_back(window.finish(sum, difference(y, x, d)));
      }
      least += std::ranges::min(costs);
    }
    // The prior is too weak to outweigh any difference between a site's costs.
    const Model model = load_text("spec.yaml", fmt::format(R"(
params: {{r: 2}}
inputs: {{a: {{type: "int[H, W]", border: clamp}}, b: {{type: "int[H, W]", border: zero}}}}
sites: {{s: {{grid: [H, W]}}}}
labels: {{d: {{over: s, count: 4}}}}
neighborhoods: {{n4: {{over: s, connectivity: 4}}}}
define:
  e(y, x, k): abs(a[y, x] - b[y, x - k])
potentials:
  window: {{over: p in s, likelihood: "{}"}}
  smooth: {{over: "p, q in n4", prior: "(d[p] != d[q]) / 32"}})",
                                                           window.cost))
                            .value();
    check_contains(model.emit(inputs).value(), "for_windows");
    const Summary summary = model.solve(inputs, {.solver = "trws"}).value().summary;
    check_contains(summary.steps[0], "on the grid");
    CHECK(summary.energy.terms[0].second == least);
    CHECK(relative_gap(summary.energy.total, *summary.lower_bound) < 1e-3);
  }
}

TEST_CASE("weights reach the right pairs, however those are listed") {
  const Arrays inputs{{"w", {{height, width}, noise(3, 9)}}, {"inside", {{height, width}, noise(4, 20)}}};
  for (const char* pairs : {"{over: 'p, q in both', prior: '(w[p] + p.x % 2) * (f[p] != f[q]) + w[q]'}",
                            "{over: 'p, q in some', prior: 'exp(-w[q] / 4) * (f[p] != f[q])'}",
                            "{over: p in s, prior: 'w[p] * (f[p + [1, 0]] != f[p + [1, -1]])'}"}) {
    INFO(std::string(pairs));
    const Model model = load_text("spec.yaml", fmt::format(R"(
inputs: {{w: "int[H, W]", inside: "bool[H, W]"}}
sites: {{s: {{grid: [H, W], mask: inside}}}}
labels: {{f: {{over: s, count: 2}}}}
neighborhoods:
  n4: {{over: s, connectivity: 4}}
  both: {{over: s, offsets: [[0, 1], [-1, 0], [0, -1]]}}
  some: {{over: "p, q in s", connectivity: 4, where: "w[p] > 2"}}
potentials:
  own: {{over: p in s, likelihood: 'f[p] * ((w[p] * 7 + p.x) % 23 - 11)'}}
  smooth: {{over: "p, q in n4", prior: "f[p] != f[q]"}}
  weighted: {})",
                                                           pairs))
                            .value();
    // The energy comes from the spec, and the bound from the weights.
    const Summary summary = model.solve(inputs, {.solver = "cut"}).value().summary;
    check_contains(summary.steps[0], "on the grid");
    CHECK(*summary.lower_bound == doctest::Approx(summary.energy.total).epsilon(1e-9));
    const Summary searched = model.solve(inputs, {.solver = "exact", .gap = 0}).value().summary;
    CHECK(searched.energy.total == doctest::Approx(summary.energy.total).epsilon(1e-9));
  }
}

}  // namespace
}  // namespace mrfc::test
