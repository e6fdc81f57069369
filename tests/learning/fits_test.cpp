// Each method of learning against closed forms, enumeration and planted params.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "examples/samples.h"
#include "examples/scene.h"
#include "mrfc/mrfc.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

double value_of(const Learned& learned, std::size_t param, std::int64_t entry = 0) {
  return learned.params[param].value.at(entry);
}

constexpr const char* chain_spec = R"yaml(
params: {N: 4000, step: 3, T: 1, unused: 1}
temperature: T
sites: {line: {grid: [N]}}
labels: {f: {over: line, count: 3}}
neighborhoods: {next: {over: line, connectivity: 2}}
potentials:
  change: {over: "p, q in next", prior: "step * (f[p] != f[q])"}
)yaml";

/// A Markov chain of three labels, and the cost of a change that its share of changes implies.
std::pair<Array, double> markov_chain(int length, double change) {
  samples::Noise noise;
  std::vector<int> labels(length);
  double changes = 0;
  for (int k = 1; k < length; ++k) {
    const bool moves = noise.share() < change;
    labels[k] = (labels[k - 1] + (moves ? 1 + (noise.share() < 0.5) : 0)) % 3;
    changes += moves;
  }
  return {Array({length}, labels), std::log(2 * (length - 1 - changes) / changes)};
}

TEST_CASE("every method finds the cost of a change in a Markov chain, from a poor start") {
  const auto [labels, best] = markov_chain(4000, 0.3);
  const Model model = load_text("chain.yaml", chain_spec, {{"step", 12}}).value();
  for (const LearnMethod method :
       {LearnMethod::pseudo_likelihood, LearnMethod::coding, LearnMethod::least_squares, LearnMethod::likelihood}) {
    INFO(std::string(learn_method_names[static_cast<int>(method)]));
    const Learned learned =
        model.learn({{{}, {{"f", labels}}}}, {.fit = {"step"}, .method = method, .threads = 1}).value();
    // `best` is the exact maximum of the likelihood.
    CHECK(std::abs(value_of(learned, 0) - best) < (method == LearnMethod::likelihood ? 0.004 : 0.06));
    CHECK(learned.params[0].doubt.empty());
    CHECK(value_of(learned, 0) ==
          value_of(model.learn({{{}, {{"f", labels}}}}, {.fit = {"step"}, .method = method, .threads = 2}).value(), 0));
  }
}

TEST_CASE("examples count together, each with params of its own, and unknown labels are left out") {
  const Model model = load_text("chain.yaml", chain_spec).value();
  const Array labels = markov_chain(600, 0.3).first;
  const std::vector<double> all = labels.to_vector<double>();
  // With its middle unknown, a chain is two chains that each lack the site next to the gap.
  std::vector<double> broken = all;
  broken[250] = NAN;
  std::vector<double> left(all.begin(), all.begin() + 251);
  std::vector<double> right(all.begin() + 250, all.end());
  left.back() = right.front() = NAN;
  const auto fit = [&](const std::vector<std::vector<double>>& chains) {
    std::vector<LabeledExample> examples;
    for (const std::vector<double>& chain : chains)
      examples.push_back({{}, {{"f", reals({std::ssize(chain)}, chain)}}, {{"N", static_cast<int>(chain.size())}}});
    return value_of(model.learn(examples, {.fit = {"step"}}).value(), 0);
  };
  CHECK(fit({broken}) == doctest::Approx(fit({left, right})).epsilon(1e-6));
  CHECK(fit({broken}) != doctest::Approx(fit({all})).epsilon(1e-6));
}

TEST_CASE("a param that the data cannot determine is reported") {
  const Model model = load_text("chain.yaml", chain_spec).value();
  const auto [labels, best] = markov_chain(4000, 0.3);
  const Learned learned = model.learn({{{}, {{"f", labels}}}}, {.fit = {"step", "T", "unused"}}).value();
  check_contains(learned.params[0].doubt, "only together with 'T'");
  check_contains(learned.params[1].doubt, "only together with 'step'");
  check_contains(learned.params[2].doubt, "no probability changes");
  CHECK(std::abs(value_of(learned, 0) / value_of(learned, 1) - best) < 0.06);
  CHECK(value_of(learned, 2) == 1);
  const Learned flat = model.learn({{{}, {{"f", Array({4000}, std::vector<int>(4000))}}}}, {.fit = {"step"}}).value();
  check_contains(flat.params[0].doubt, "greater values fit as well");
}

TEST_CASE("what cannot be learned is refused with its cause") {
  const Model model = load_text("chain.yaml", chain_spec).value();
  const LabeledExample example{{}, {{"f", markov_chain(4000, 0.3).first}}};
  check_contains(error_of(model.learn({example}, {.fit = {"N"}})), "'N' cannot be fitted");
  check_contains(error_of(model.learn({example}, {.fit = {"stepp"}})), "did you mean");
  check_contains(error_of(model.learn({{}}, {.fit = {"step"}})), "needs an observed input");
  check_contains(error_of(model.learn({{}}, {.fit = {"step"}, .method = LearnMethod::coding})),
                 "needs the true labels");
  check_contains(error_of(load("string").value().learn({{{{"observed", reals({2}, {1, 2})}}}}, {.fit = {"sigma"}})),
                 "labels are discrete");
}

TEST_CASE("the mean and the deviation of continuous labels are those of the sample") {
  const Model model = load_text("normal.yaml", R"yaml(
params: {mean: [0, 0], sigma: 30}
sites: {all: {count: 500}}
labels: {f: {over: all, interval: [-inf, inf], shape: [2]}}
potentials:
  own: {over: i in all, prior: "sum(square(f[i] - mean)) / (2 * sigma**2)"}
)yaml")
                          .value();
  samples::Noise noise;
  std::vector<double> labels(1000);
  double means[2]{};
  double variance = 0;
  for (int k = 0; k < 1000; ++k) means[k % 2] += (labels[k] = 5 + k % 2 + 2 * noise.normal()) / 500;
  for (int k = 0; k < 1000; ++k) variance += std::pow(labels[k] - means[k % 2], 2) / 1000;
  const Learned learned = model.learn({{{}, {{"f", reals({500, 2}, labels)}}}}, {.fit = {"mean", "sigma"}}).value();
  CHECK(value_of(learned, 0, 0) == doctest::Approx(means[0]).epsilon(3e-3));
  CHECK(value_of(learned, 0, 1) == doctest::Approx(means[1]).epsilon(3e-3));
  CHECK(value_of(learned, 1) == doctest::Approx(std::sqrt(variance)).epsilon(0.02));
}

TEST_CASE("a label that `unique` rules out, and a usage cost, are part of a site's choices") {
  // Each of the 6 sites with a label could only have been NULL or one of the 2 free labels, and likewise for the 4
  // others.
  const Model model = load_text("seats.yaml", R"yaml(
params: {price: 0.1}
sites: {all: {count: 10}}
labels: {f: {over: all, count: 8, nullable: true, unique: true, usage_cost: price}}
potentials:
  none: {over: i in all, prior: "0 * (f[i] == NULL)"}
)yaml")
                          .value();
  const Array labels({10}, std::vector{0, 1, 2, 3, 4, 5, -1, -1, -1, -1});
  const double odds = std::exp(-value_of(model.learn({{{}, {{"f", labels}}}}, {.fit = {"price"}}).value(), 0));
  CHECK(6 * 3 * odds / (1 + 3 * odds) + 4 * 2 * odds / (1 + 2 * odds) == doctest::Approx(6).epsilon(3e-3));
}

TEST_CASE("the perceptron makes the truth the minimum, on a grid and among matches") {
  const samples::Sample stereo = samples::make("stereo");
  const Model model = load(MRFC_SOURCE_DIR "/specs/stereo.yaml", {{"lambda", 0.2}}).value();
  const Learned learned =
      model.learn({{stereo.inputs, stereo.truth}}, {.fit = {"lambda"}, .method = LearnMethod::perceptron}).value();
  CHECK(learned.first_error > 2 * learned.last_error.value_or(1));
  CHECK(learned.last_error < 0.02);

  const Model matching = load_text("match.yaml", R"yaml(
params: {skip: 50, weight: 0.01}
inputs: {a: "real[N]", b: "real[M]"}
sites: {points: {count: N}}
labels: {f: {over: points, count: M, nullable: true, unique: true}}
neighborhoods: {pairs: {over: points, all: true}}
potentials:
  own: {over: i in points, likelihood: "skip if f[i] == NULL else abs(a[i] - b[f[i]])"}
  both: {over: "i, j in pairs", when: "f[i] != NULL and f[j] != NULL", prior: "weight * abs(a[i] - a[j] - b[f[i]] + b[f[j]])"}
)yaml")
                             .value();
  // The points moved by 3, and the last has no match.
  const LabeledExample example{{{"a", reals({5}, {0, 4, 9, 15, 30})}, {"b", reals({6}, {3, 7, 12, 18, 9.5, 40})}},
                               {{"f", Array({5}, std::vector{0, 1, 2, 3, -1})}}};
  const Learned fitted =
      matching.learn({example}, {.fit = {"skip", "weight"}, .method = LearnMethod::perceptron}).value();
  CHECK(fitted.first_error > 0);
  CHECK(fitted.last_error == 0);
}

TEST_CASE("the perceptron weighs a large clique that costs nothing at the start") {
  const Model model = load_text("four.yaml", R"yaml(
params: {w: 0}
inputs: {rows: "int[E, 4]"}
sites: {s: {count: 4}}
labels: {f: {over: s, count: 2}}
neighborhoods: {quads: {over: s, edges: rows}}
potentials:
  own: {over: i in s, likelihood: "f[i] * (0.1 if i == 0 else -1)"}
  all: {over: "a, b, c, d in quads", prior: "w * (not (f[a] == f[b] == f[c] == f[d]))"}
)yaml")
                          .value();
  const LabeledExample example{{{"rows", ints({1, 4}, {0, 1, 2, 3})}}, {{"f", ints({4}, {1, 1, 1, 1})}}};
  const Learned learned = model.learn({example}, {.fit = {"w"}, .method = LearnMethod::perceptron}).value();
  CHECK(learned.last_error == 0);
  CHECK(value_of(learned, 0) >= 0.1);
  const LearnOptions brief{.fit = {"w"}, .method = LearnMethod::perceptron, .iterations = 1};
  CHECK(model.learn({example}, brief).value().stop_reason == StopReason::iterations);
}

TEST_CASE("an example's own params decide the shapes of its inputs") {
  const Model model = load_text("costs.yaml", R"yaml(
params: {K: 2, w: 1}
inputs: {costs: "real[N, K]"}
sites: {s: {count: N}}
labels: {f: {over: s, count: K}}
potentials: {own: {over: i in s, likelihood: "w * costs[i, f[i]]"}}
)yaml")
                          .value();
  const auto learn = [&](const Array& costs) {
    return model.learn({{{{"costs", costs}}, {{"f", ints({3}, {0, 0, 2})}}, {{"K", 3}}}}, {.fit = {"w"}});
  };
  // Label 0 is taken twice as often as the two others together.
  CHECK(value_of(learn(reals({3, 3}, {0, 1, 1, 0, 1, 1, 0, 1, 1})).value(), 0) ==
        doctest::Approx(std::log(4)).epsilon(1e-3));
  check_contains(error_of(learn(reals({3, 2}, {0, 1, 0, 1, 0, 1}))), "shape");
}

TEST_CASE("EM finds the levels, the noise and the smoothness from the image alone") {
  const double levels[] = {60, 110, 170};
  samples::Noise noise;
  const auto class_of = [](int y, int x) { return (y / 23 + x / 31 + (std::hypot(y - 50, x - 60) < 20)) % 3; };
  const Array observed =
      samples::raster(100, 120, [&](int y, int x) { return levels[class_of(y, x)] + 22 * noise.normal(); });
  const Params start{{"levels", "[20, 128, 240]"}, {"sigma", 50}, {"v20", 0.1}};
  const Learned learned = load(MRFC_SOURCE_DIR "/specs/levels.yaml", start)
                              .value()
                              .learn({{{{"observed", observed}}}}, {.fit = {"levels", "sigma", "v20"}})
                              .value();
  CHECK(learned.method == LearnMethod::em);
  for (int k = 0; k < 3; ++k) CHECK(std::abs(value_of(learned, 0, k) - levels[k]) < 2);
  CHECK(std::abs(value_of(learned, 1) - 22) < 1);
  Params params;
  for (const LearnedParam& param : learned.params) {
    CHECK(param.doubt.empty());
    params.emplace(param.name, Param(param.value));
  }
  const Array f =
      load(MRFC_SOURCE_DIR "/specs/levels.yaml", params).value().solve({{"observed", observed}}).value().fields.at("f");
  int right = 0;
  for (int p = 0; p < f.size(); ++p) right += f.at(p) == value_of(learned, 0, class_of(p / 120, p % 120));
  CHECK(right > 0.97 * static_cast<double>(f.size()));
}

}  // namespace
}  // namespace mrfc::test
