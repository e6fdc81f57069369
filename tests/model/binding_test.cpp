#include <doctest/doctest.h>

#include <cmath>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

std::string refusal(const Arrays& inputs) {
  const Scene scene{R"(inputs:
  left: int[H, W]
  right: real[H, W]
sites: {s: {grid: [H, W]}}
labels: {f: {over: s, count: 2}})" +
                        potential("p in s", "f[p]"),
                    inputs};
  return error_of(scene.evaluate());
}

const Array wide = ints({1, 2}, {0, 0});

}  // namespace

TEST_CASE("inputs must have the declared shape, and agree on their dimensions") {
  const std::string swapped = refusal({{"left", wide}, {"right", wide.reshaped({2, 1})}});
  check_contains(swapped, "3:3: error: input 'right' is declared real[H, W], but the data has shape [2, 1]");
  check_contains(swapped, "are its first two axes swapped?");
  check_contains(refusal({{"left", ints({1, 1, 3}, {1, 2, 3})}, {"right", wide}}), "looks like a color image");
}

TEST_CASE("inputs must hold what their type says, and one run reports each that does not") {
  const std::string errors = refusal({{"left", reals({1, 2}, {1, 0.5})}, {"right", reals({1, 2}, {NAN, 0})}});
  check_contains(errors, "input 'left' is declared int, but holds 0.5 at [0, 1]");
  check_contains(errors, "input 'right' must hold numbers, but holds nan at [0, 0]");
}

TEST_CASE("missing and unknown names are refused") {
  check_contains(refusal({{"left", wide}}), "input 'right' is not given");
  check_contains(refusal({{"left", wide}, {"rihgt", wide}}), "did you mean 'right'?");
  check_contains(refusal({{"left", wide}, {"right", wide}}), "no labels are given for 'f'");
}

}  // namespace mrfc::test
