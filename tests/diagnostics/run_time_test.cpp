#include <doctest/doctest.h>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

const Scene row{R"(inputs: {a: "int[N]"}
sites: {s: {count: N}}
labels: {f: {over: s, range: [0, 3]}})",
                {{"a", ints({3}, {4, 0, -2})}},
                {{"f", ints({3}, {1, 2, 3})}}};

std::string error_in(const std::string& prior) { return error_of(row.with(potential("i in s", prior)).evaluate()); }

}  // namespace

TEST_CASE("an index out of range names the place, the index and the site") {
  CHECK(error_in("1 + a[f[i]]") ==
        "spec.yaml:7:19: error: index 3 is out of range for 'a', which has size 3, in potential 'u' at i = 2\n"
        "    7 |     prior: \"1 + a[f[i]]\"\n"
        "      |                   ^~~~\n"
        "      = give the input a 'border' (clamp, zero, wrap or mirror), or guard the read with 'when'\n");
  check_contains(error_in("a[i - 1]"), "index -1 is out of range for 'a'");
  check_contains(error_in("f[a[i]]"), "7:15: error: index 4 is out of range for the site set 's'");
}

TEST_CASE("arithmetic that has no result is a located error") {
  check_contains(error_in("1 + f[i] // a[i]"), "7:17: error: integer division by zero, in potential 'u' at i = 1");
  check_contains(error_in("a[i] * 4611686018427387904 % 7"), "7:13: error: the result does not fit a 64-bit integer");
  check_contains(error_in("(min(a[i], 0) * 4611686018427387904) // (f[i] - 4)"),
                 "does not fit a 64-bit integer, in potential 'u' at i = 2");
  check_contains(error_in("floor(1 / a[i]) % 2"), "too large to round to an integer, in potential 'u' at i = 1");
  check_contains(error_in("min(k for k in range(3) if k < a[i])"), "no value to take the least or greatest of");
}

TEST_CASE("a cost of NaN or -inf names the first site that has it") {
  check_contains(error_in("min(sqrt(a[i]), 1)"), "5:3: error: the cost of potential 'u' at i = 2 is NaN");
  check_contains(error_in("log(abs(a[i]))"), "the cost of potential 'u' at i = 1 is -inf");
}

TEST_CASE("a solve reports a fault that only some labels reach") {
  const Model model = load_text("spec.yaml", R"(inputs: {image: "int[H, W]"}
sites: {s: {grid: [H, W]}}
labels: {d: {over: s, count: 2}})" + potential("p in s", "image[p.y, p.x + d[p]]"))
                          .value();
  const std::string error = error_of(model.solve({{"image", ints({1, 40}, std::vector(40, 0))}}));
  check_contains(error, "index 40 is out of range for axis 1 of 'image'");
  check_contains(error, "at p = [0, 39]");
}

}  // namespace mrfc::test
