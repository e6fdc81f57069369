#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>

#include "runtime/io/file.h"
#include "runtime/kernel/scalar.h"
#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

namespace mrfc::test {

TEST_CASE("the emitted file builds ahead of time against runtime/ alone") {
  const Folder folder;
  std::filesystem::create_directory_symlink(MRFC_SOURCE_DIR "/runtime", folder / "runtime");
  for (const std::string name : {"stereo", "line-process", "matching", "pose"}) {
    INFO(name);
    write_file(folder / "model.cpp", load(MRFC_SOURCE_DIR "/specs/" + name + ".yaml").value().emit().value());
    const Outcome built = folder.run(MRFC_CXX_COMPILER " -std=c++20 -I . -c model.cpp && nm model.o");
    CHECK_MESSAGE(built.exit_code == 0, built.err);
    check_contains(built.out, "mrfc_functions");
  }
}

TEST_CASE("the emitted code uses the spec's names") {
  const std::string source = load(MRFC_SOURCE_DIR "/specs/stereo.yaml").value().emit().value();
  for (const char* name : {"struct match", "struct smooth", "left(", "lambda", "d_p", "d_q"})
    check_contains(source, name);
}

TEST_CASE("names that C++ or the generated code would claim still work") {
  const Scene scene{R"(
name: "*/ #error"
params: {class: 2, __LINE__: 3, t1: 5, fault: 7, λ: 11, μ: 13, min: 17, Model: 19}
inputs: {double: "int[int]"}
sites: {this: {grid: [int]}}
labels: {labels: {over: this, count: 9}}
potentials:
  "a \"b\"\n}; \\": {over: clique in this, prior: "class * __LINE__ * labels[clique] + double[clique]"}
  value: {over: k in this, prior: "sum(t1 + k.x for new in range(20)) + fault"}
  "1": {over: _ in this, prior: 'λ * μ + min(min, Model)'})",
                    {{"double", ints({1}, {100})}},
                    {{"labels", ints({1}, {4})}}};
  CHECK(scene.energy() == 124 + 107 + 160);
  CHECK(load_text("spec.yaml", scene.spec).value().solve(scene.inputs).value().summary.energy.total == 100 + 107 + 160);
}

TEST_CASE("exp is within one unit in the last place, over the whole range of doubles") {
  for (int step = -75100; step <= 71100; ++step) {
    const double x = step / 100.0 + 1e-3 * (step % 7);
    const double truth = std::exp(x);
    const double own = kernel::exp(x);
    if (own < std::nextafter(truth, 0.0) || own > std::nextafter(truth, INFINITY)) FAIL("at ", x);
  }
  CHECK(kernel::exp(0) == 1);
  CHECK(kernel::exp(-INFINITY) == 0);
  CHECK(kernel::exp(1e300) == INFINITY);
  CHECK(std::isnan(kernel::exp(NAN)));
}

TEST_CASE("the code that a solve runs agrees with the code that evaluates") {
  // Rows long enough for the vectorized interior. Without pair costs, each site's best label is found on its own.
  constexpr int width = 50;
  std::vector<std::int32_t> pixels(width);
  for (int x = 0; x < width; ++x) pixels[x] = x * 37 % 23;
  const Arrays inputs{{"image", ints({1, width}, pixels)}};
  for (const char* border : {"clamp", "zero", "wrap", "mirror"}) {
    INFO(border);
    const std::string head = fmt::format(R"(
inputs: {{image: {{type: "int[H, W]", border: {}}}}}
sites: {{s: {{grid: [H, W]}}}}
labels: {{d: {{over: s, range: [-3, 3]}}}}
define:
  cost(p, k): abs(image[p + [0, k]] - image[p.y, p.x - 2 * k + 1]) + image[p.y, W - p.x + k])",
                                         border);
    const Scene best{head + potential("p in s", "min(cost(p, k) for k in range(-3, 4))"),
                     inputs,
                     {{"d", ints({1, width}, std::vector(width, 0))}}};
    const Model model = load_text("spec.yaml", head + potential("p in s", "cost(p, d[p])")).value();
    CHECK(model.solve(inputs, {.gap = 0}).value().summary.energy.total == best.energy());
  }
}

TEST_CASE("factored pair costs reach the optimum found by enumeration") {
  const Arrays inputs{{"w", ints({1, 4}, {2, 0, -3, 1})}};
  for (const char* pair : {"w[p] * (f[p] != f[q])", "min(w[p] * abs(f[p] - f[q]), w[p])",
                           "w[p] if f[p] < f[q] else w[q] * f[q]", "abs(w[p] * (f[p] - f[q])) / (2 + f[q])",
                           "inf if f[p] >= f[q] and w[p] > 0 else f[p]", "6 // w[p] * f[q] if w[p] else f[p]"}) {
    INFO(std::string(pair));
    const Model model = load_text("spec.yaml", R"(
inputs: {w: "int[H, W]"}
sites: {s: {grid: [H, W]}}
labels: {f: {over: s, count: 3}}
neighborhoods: {n4: {over: s, connectivity: 4}})" + potential("p, q in n4", pair) +
                                                   "  own: {over: p in s, prior: '(5 * f[p] + p.x) % 3'}")
                            .value();
    double least = INFINITY;
    for (int code = 0; code < 81; ++code) {
      const Array labels = ints({1, 4}, {code % 3, code / 3 % 3, code / 9 % 3, code / 27});
      least = std::min(least, model.evaluate(inputs, {{"f", labels}}).value().energy.total);
    }
    CHECK(model.solve(inputs, {.gap = 0}).value().summary.energy.total == doctest::Approx(least));
  }
}

}  // namespace mrfc::test
