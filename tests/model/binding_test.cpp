#include <doctest/doctest.h>

#include <cmath>

#include "tests/harness/evaluate.h"
#include "tests/harness/folder.h"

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

TEST_CASE("swapped axes are suggested wherever another order would fit") {
  const auto refusal_of = [](const Shape& edges, const Shape& photo) {
    const auto zeros = [](const Shape& shape) { return Array(shape, std::vector<int>(element_count(shape))); };
    const Scene scene{
        "inputs: {e: 'int[E, 2]', w: 'real[E]', mask: 'bool[H, W]', photo: 'int[H, W, C]'}\n"
        "sites: {s: {grid: [H, W]}}\nlabels: {f: {over: s, count: 2}}" +
            potential("p in s", "f[p]"),
        {{"e", zeros(edges)}, {"w", zeros({7})}, {"mask", zeros({4, 5})}, {"photo", zeros(photo)}}};
    return error_of(scene.evaluate());
  };
  check_contains(refusal_of({2, 7}, {4, 5, 3}), "are its first two axes swapped?");
  CHECK(refusal_of({2, 7}, {4, 5, 3}).find("input 'w'") == std::string::npos);
  check_contains(refusal_of({7, 2}, {3, 4, 5}), "They would fit in the order [1, 2, 0]");
  CHECK(refusal_of({7, 2}, {4, 6, 3}).find("swapped") == std::string::npos);
}

TEST_CASE("inputs must hold what their type says, and one run reports each that does not") {
  const std::string errors = refusal({{"left", reals({1, 2}, {1, 0.5})}, {"right", reals({1, 2}, {NAN, 0})}});
  check_contains(errors, "input 'left' is declared int, but holds 0.5 at [0, 1]");
  check_contains(errors, "input 'right' must hold numbers, but holds nan at [0, 0]");
}

TEST_CASE("an image never binds to a volume with its axes shifted") {
  const Folder folder;
  const Model volume = load("volume", {{"lambda", 0}}).value();
  const Array slice = ints({2, 5}, {90, 90, 160, 90, 90, 160, 160, 160, 90, 160});
  const Array colors = ints({1, 2, 3}, {1, 2, 3, 4, 5, 6});
  const auto read = [&](const char* name, const Array& array) {
    write_array(folder / name, array).value();
    return volume.read_input("scan", folder / name);
  };
  const Arrays inputs{{"scan", read("slice.tif", slice).value()}};
  const Array phase = volume.solve(inputs).value().fields.at("phase");
  CHECK(phase.shape() == Shape{1, 2, 5});
  CHECK(phase.to_vector<int>() == std::vector{0, 0, 1, 0, 0, 1, 1, 1, 0, 1});

  write_array(folder / "phase.tif", phase).value();
  const Array page = volume.read_labels("phase", folder / "phase.tif").value();
  CHECK(page.shape() == Shape{2, 5});
  CHECK(volume.evaluate(inputs, {{"phase", page}}).value().energy.total == 0);

  check_contains(error_of(read("slice.png", slice)), "a volume is a .tif or .npy file");
  check_contains(error_of(volume.solve({{"scan", slice}})), "for one slice, add a first axis of size 1");
  for (const char* name : {"colors.png", "colors.tif"})
    check_contains(error_of(read(name, colors)), "shape [1, 2, 3], and its last axis holds colors");
  CHECK(read("narrow.npy", colors).value().shape() == colors.shape());
}

TEST_CASE("one page is a slice of a volume that has channels") {
  const Folder folder;
  const Model model = load_text("spec.yaml", R"(inputs: {scan: 'int[D, H, W, C]'}
sites: {s: {grid: [D, H, W]}}
labels: {f: {over: s, count: 2}})" + potential("p in s", "f[p]"))
                          .value();
  for (const Array& page : {ints({1, 2}, {1, 2}), ints({1, 2, 3}, {1, 2, 3, 4, 5, 6})}) {
    write_array(folder / "page.tif", page).value();
    const Arrays inputs{{"scan", model.read_input("scan", folder / "page.tif").value()}};
    CHECK(model.solve(inputs).value().fields.at("f").shape() == Shape{1, 1, 2});
  }
}

TEST_CASE("missing and unknown names are refused") {
  check_contains(refusal({{"left", wide}}), "input 'right' is not given");
  check_contains(refusal({{"left", wide}, {"rihgt", wide}}), "did you mean 'right'?");
  check_contains(refusal({{"left", wide}, {"right", wide}}), "no labels are given for 'f'");
}

}  // namespace mrfc::test
