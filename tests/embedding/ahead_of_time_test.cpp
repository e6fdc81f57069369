// Models that were compiled with the tests, against the same specs under the JIT.
#include <doctest/doctest.h>
#include <mrfc/models/line_process.h>
#include <mrfc/models/macros.h>
#include <mrfc/models/registration.h>
#include <mrfc/models/stereo.h>

#include "examples/samples.h"
#include "examples/scene.h"
#include "mrfc/mrfc.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

void check_same(const CompiledModel& compiled, const std::string& spec, const Arrays& inputs,
                const CompiledModel::Params& params = {}) {
  const Solution early = compiled.solve(inputs, {}, params).value();
  const Solution late = load(spec, {params.begin(), params.end()}).value().solve(inputs).value();
  CHECK(early.summary.energy.terms == late.summary.energy.terms);
  CHECK(early.summary.lower_bound == late.summary.lower_bound);
  for (const auto& [name, labels] : late.fields)
    CHECK(early.fields.at(name).to_vector<double>() == labels.to_vector<double>());
  CHECK(compiled.evaluate(inputs, early.fields, params).value().total == early.summary.energy.total);
}

Array noise_image(int height, int width, int channels, int seed) {
  std::vector<std::uint8_t> pixels(std::size_t{1} * height * width * channels);
  for (std::size_t k = 0; k < pixels.size(); ++k) pixels[k] = (k / channels * (k / channels) / 7 + k * 31 + seed) % 256;
  return {{height, width, channels}, pixels};
}

TEST_CASE("ahead of time, stereo gives the JIT's results at any size, and under new params") {
  for (const auto [height, width] : {std::pair(40, 70), {1, 3}, {90, 20}}) {
    const Arrays pair{{"left", noise_image(height, width, 3, 0)}, {"right", noise_image(height, width, 3, 9)}};
    check_same(models::stereo(), "stereo", pair);
    check_same(models::stereo(), "stereo", pair, {{"lambda", 7.5}, {"tau", 3}});
  }
}

TEST_CASE("so do mixed labels, global labels, and a graph whose names are macros") {
  check_same(models::line_process(), "line-process", samples::make("line-process").inputs, {{"edge_cost", 5}});
  const Array fixed = noise_image(20, 30, 1, 0).reshaped({20, 30});
  const Array shifts = ints({9, 2}, {-1, -1, -1, 0, -1, 1, 0, -1, 0, 0, 0, 1, 1, -1, 1, 0, 1, 1});
  check_same(models::registration(), "register",
             {{"fixed", fixed}, {"moving", noise_image(20, 30, 1, 40).reshaped({20, 30})}, {"shifts", shifts}});
  const Array costs = reals({3, 3}, {0, 5, 1, 4, 0, 9, 3, 3, 0});
  for (const Array& links : {ints({2, 2}, {0, 1, 1, 2}), ints({0, 2}, {})})
    check_same(models::macros(), MRFC_SOURCE_DIR "/tests/embedding/macros.yaml", {{"stdin", costs}, {"assert", links}});
}

TEST_CASE("what was fixed ahead of time is refused with its cause") {
  const Arrays grey{{"left", noise_image(5, 6, 1, 0)}, {"right", noise_image(5, 6, 1, 0)}};
  check_contains(error_of(models::stereo().solve(grey)), "compiled for C = 3, but the inputs have 1");
  const Arrays color{{"left", noise_image(5, 6, 3, 0)}, {"right", ints({5, 6, 3}, std::vector(90, 300))}};
  check_contains(error_of(models::stereo().solve(color)), "compiled as uint8, but holds 300 at [0, 0, 0]");
  check_contains(error_of(models::stereo().solve({{"left", color.at("left")}, {"right", color.at("left")}}, {},
                                                 {{"disparities", 8}})),
                 "'disparities' shapes the model");
  check_contains(error_of(load("graph").value().emit_ahead_of_time({"graph"})), "one size of L");
  check_contains(error_of(load("mesh").value().emit_ahead_of_time({"mesh", {{"L", 3}}})), "the values of an input");
  check_contains(error_of(load("stereo").value().emit_ahead_of_time({"a(); //"})), "cannot be the name");
}

TEST_CASE("nothing that the compiler goes by is left open") {
  const auto emit = [](const std::string& field, const std::string& more) {
    return load_text("spec.yaml", "params: {T: 2, w: 1}\ninputs: {price: 'real[2, 3]'}\nsites: {s: {count: 4}}\n" +
                                      ("labels: {f: {over: s, count: 3" + field + "}}\n") + more +
                                      potential("p in s", "w * f[p]"))
        .value()
        .emit_ahead_of_time({"spec"});
  };
  check_contains(error_of(emit(", usage_cost: 'price[0]'", "")), "the values of an input");
  check_contains(emit("", "temperature: T").value(), "open_params = {std::string(\"w\")}");
}

}  // namespace
}  // namespace mrfc::test
