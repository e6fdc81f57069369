#include <doctest/doctest.h>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

const std::string one_site = "\nsites: {one: {count: 1}}\nlabels: {f: {over: one, count: 1}}\n";
const Arrays one_label{{"f", ints({1}, {0})}};

template <class T>
Array array_of(std::vector<T> values) {
  const Shape shape{std::ssize(values)};
  return {shape, std::move(values)};
}

}  // namespace

TEST_CASE("border rules") {
  const Array row = ints({3}, {1, 2, 3});
  const Scene scene{R"(
inputs:
  c: {type: "int[N]", border: clamp}
  z: {type: "int[N]", border: zero}
  w: {type: "int[N]", border: wrap}
  m: {type: "int[N]", border: mirror})" +
                        one_site,
                    {{"c", row}, {"z", row}, {"w", row}, {"m", row}},
                    one_label};
  // The entries at -3..5, as digits.
  const auto digits = [](const std::string& name) {
    return "sum(" + name + "[k - 3] * 10 ** (8 - k) for k in range(9))";
  };
  check_terms(scene, "i in one",
              {{digits("c"), 111123333},
               {digits("z"), 123000},
               {digits("w"), 123123123},
               {digits("m"), 232123212},
               {"sample(c, 2.5)", 3},
               {"sample(z, 2.5)", 1.5},
               {"sample(w, -0.25)", 1.5},
               {"sample(m, -0.5)", 1.5}});
}

TEST_CASE("sample interpolates, and stays inside at the last pixel") {
  const Scene scene{"inputs: {image: 'real[H, W]', color: 'real[H, W, 2]'}" + one_site,
                    {{"image", ints({2, 2}, {0, 4, 8, 20})}, {"color", ints({2, 2, 2}, {0, 1, 0, 3, 0, 5, 0, 7})}},
                    one_label};
  check_terms(scene, "i in one",
              {{"sample(image, 0.5, 0.5)", 8},
               {"sample(image, 0, 0.25)", 1},
               {"sample(image, 1, 1)", 20},
               {"sample(color, 0.5, 0)[1]", 3}});
}

TEST_CASE("every element type gives its true values") {
  const Scene scene{R"(inputs: {u8: "int[2]", u16: "int[2]", i32: "int[2]", i64: "int[2]", f32: "real[2]",
                                whole: "int[2]", pixels: "real[2]", flags: "bool[2]"})" +
                        one_site,
                    {{"u8", array_of<std::uint8_t>({0, 255})},
                     {"u16", array_of<std::uint16_t>({1, 65535})},
                     {"i32", array_of<std::int32_t>({INT32_MIN, INT32_MAX})},
                     {"i64", array_of<std::int64_t>({1LL << 60, (1LL << 60) + 1})},
                     {"f32", array_of<float>({1, 0x1p-30F})},
                     {"whole", array_of<double>({1, 9})},
                     {"pixels", array_of<std::uint8_t>({3, 4})},
                     {"flags", array_of<std::uint8_t>({0, 255})}},
                    one_label};
  check_terms(scene, "i in one",
              {{"u8[0] - u8[1]", -255},
               {"u16[1] * u16[1]", 4294836225},
               {"i32[1] - i32[0]", 4294967295},
               {"-i32[0]", 2147483648},
               {"i64[1] - i64[0]", 1},
               {"f32[0] + f32[1]", 1 + 0x1p-30},
               {"whole[whole[0]]", 9},
               {"pixels[0] - pixels[1]", -1},
               {"sum(flags)", 1}});
}

TEST_CASE("dimensions come from the data or from params, and a default fills an input that is not given") {
  const Scene scene{R"(
params: {n: 2}
inputs:
  weight: {type: "real[H, n]", default: 0.5}
  image: int[H, W, C]
  volume: int[n, H, W, C])" +
                        one_site,
                    {{"image", ints({3, 1}, {5, 6, 7})}, {"volume", ints({2, 3, 1}, {1, 2, 3, 4, 5, 6})}},
                    one_label};
  check_terms(scene, "i in one",
              {{"100 * H + 10 * W + C", 311}, {"sum(weight)", 3}, {"sum(image[2, 0])", 7}, {"volume[1, 1, 0, 0]", 5}});
}

TEST_CASE("a param takes a new value of another numeric type") {
  Scene scene{
      "params: {lambda: 20, on: true, levels: [1, 2]}" + one_site + potential("i in one", "lambda * sum(levels) + on"),
      {},
      one_label};
  CHECK(scene.energy() == 61);
  scene.params = {{"lambda", 0.5}, {"on", false}, {"levels", "[1, 2, 5.5]"}};
  CHECK(scene.energy() == 4.25);
  scene.params = {{"lamda", 1}};
  check_contains(error_of(scene.evaluate()), "did you mean 'lambda'?");
  scene.params = {{"lambda", "[1, 2]"}};
  check_contains(error_of(scene.evaluate()), "'lambda' cannot be set to '[1, 2]'");
}

}  // namespace mrfc::test
