#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

using std::numbers::pi;

/// Checks each expression twice: with numbers that the compiler folds, and with the same numbers read at run time.
void check_values(const std::vector<Term>& terms) {
  const std::string common = R"(
params: {two: 2, yes: true, list: [4, -1, 7], M: [[2, 1], [1, 3]]}
inputs: {whole: "int[N]", real: "real[2]"}
sites: {one: {count: 1}}
labels: {f: {over: one, count: 1}}
define:
  twice(t): 2 * t
  v: "[a, b, 2]"
)";
  const Scene scene{
      common, {{"whole", ints({3}, {7, -3, 0})}, {"real", reals({2}, {2.5, -0.5})}}, {{"f", ints({1}, {0})}}};
  check_terms(scene.with("  a: 7\n  b: -3\n  z: 0\n  x: 2.5\n  y: -0.5"), "i in one", terms);
  check_terms(scene.with("  a: whole[0]\n  b: whole[1]\n  z: whole[2]\n  x: real[0]\n  y: real[1]"), "i in one", terms);
}

}  // namespace

TEST_CASE("arithmetic is Python's") {
  check_values({{"a + b * 2", 1},
                {"a - b - 1", 9},
                {"a / 2", 3.5},
                {"a // 2", 3},
                {"a // b", -3},
                {"b // 2", -2},
                {"a % b", -2},
                {"b % 5", 2},
                {"x // y", -5},
                {"y % 2", 1.5},
                {"y // inf", -1},
                {"1 // 0.1", 9},
                {"-a ** 2", -49},
                {"2 ** b", 0.125},
                {"two ** 3 ** 2", 512},
                {"b ** 5", -243},
                {"4 ** y", 0.5},
                {"+a - -b", 4},
                {"twice(twice(b))", -12},
                {"010 + 1e-3 + .5", 10.501}});
}

TEST_CASE("integers do not wrap") {
  check_values({{"a * 2000000000", 14e9},
                {"(a * 1000000000000000000 + 1) % 10", 1},
                {"a ** 20 % 10", 1},
                {"two ** 70", 0x1p70},
                {"abs(b * 715827883)", 2147483649}});
}

TEST_CASE("comparisons chain, and booleans count as numbers") {
  check_values({{"b < z < a", 1},
                {"b < a < z", 0},
                {"a >= 7 == 7.0", 1},
                {"(a > x) + (b != b) + yes", 2},
                {"not a == b", 1},
                {"-true", -1},
                {"z or b", -3},
                {"a and x", 2.5},
                {"1 if z else 2 if a else 3", 2},
                {"NULL + false", -1}});
}

TEST_CASE("and, or and if evaluate only what they need") {
  check_values({{"z != 0 and a // z > 1", 0},
                {"z == 0 or list[a] > 0", 1},
                {"a % z if z else 5", 5},
                {"a < z < a // z", 0},
                {"sqrt(y) if y > 0 else 1", 1}});
}

TEST_CASE("functions of numbers") {
  check_values({{"abs(b) + abs(y)", 3.5},
                {"sqrt(a + 9)", 4},
                {"square(b)", 9},
                {"log(exp(x))", 2.5},
                {"sin(pi * y)", -1},
                {"cos(pi * a)", -1},
                {"tan(pi * y / 2)", -1},
                {"atan2(a, z)", pi / 2},
                {"atan2(z, b)", pi},
                {"floor(y)", -1},
                {"ceil(x)", 3},
                {"round(x)", 2},
                {"round(x + 1)", 4},
                {"list[round(y)]", 4},
                {"clamp(a, 0, x)", 2.5},
                {"clamp(b, 0, x)", 0},
                {"huber(y, 1)", 0.125},
                {"huber(b, 2)", 4},
                {"lgamma(a)", std::log(720)},
                {"min(a, x, b)", -3},
                {"max(y, b)", -0.5},
                {"min(inf, a)", 7}});
}

TEST_CASE("vectors") {
  check_values({{"sum(v)", 6},
                {"mean(v)", 2},
                {"min(v)", -3},
                {"max(v)", 7},
                {"norm([b, 4])", 5},
                {"sum(v * list)", 45},
                {"dot(v, list)", 45},
                {"v @ v", 62},
                {"(10 - v)[1]", 13},
                {"sum(max(v, list))", 13},
                {"sum(min(v, 0))", -3},
                {"sum(v == [7, 0, 2])", 2},
                {"all(v != 0)", 1},
                {"all(v > 0)", 0},
                {"any(v == b)", 1},
                {"cross(v, list) @ [1, 100, 10000]", 45881},
                {"cross([a, b], [1, 2])", 17},
                {"v[a % 3]", -3},
                {"sum(whole)", 4},
                {"v.x + 10 * v.z", 72},
                {"(v if z else list)[2]", 7}});
}

TEST_CASE("matrices") {
  check_values({{"M[1, 1]", 3},
                {"M[[0, z]]", 2},
                {"sum(M[z + 1])", 4},
                {"(M @ [a, b])[1]", -2},
                {"([a, b] @ [[1, 2], [3, 4]])[1]", 2},
                {"(M @ M)[0, 1]", 5},
                {"transpose([[a, b], [1, 2]])[1, 0]", -3},
                {"det([[a, b], [1, 2]])", 17},
                {"det([v, list, [1, 0, 0]])", -19},
                {"inv([[a, b], [1, 2]])[0, 1]", 3.0 / 17},
                {"sum(inv(M) @ M)", 2},
                {"apply([[0, -1, a], [1, 0, b], [0, 0, 1]], [1, 2]) @ [10, 1]", 48},
                {"apply([[1, 0, 0], [0, 1, 0], [x, 0, 1]], [2, 3])[1]", 0.5}});
}

TEST_CASE("generators") {
  check_values({{"sum(k * a for k in range(4))", 42},
                {"sum(k + b for k in range(1000))", 496500},
                {"sum(k for k in range(5, -two, -3))", 6},
                {"sum(whole[k] for k in range(N))", 4},
                {"sum(a for k in range(0))", 0},
                {"mean(k for k in range(20) if k < a)", 3},
                {"min(k for k in range(20) if k > a)", 8},
                {"max(k * y for k in range(1, 40))", -0.5},
                {"sum(j * k for j in range(4) for k in range(j))", 11},
                {"sum(1 for j in range(30) if j > a for k in range(j, 30) if k % 2 == 0)", 121},
                {"sum(v * k for k in range(3))[0]", 21},
                {"all(k < a for k in range(7))", 1},
                {"any(k == a for k in range(7))", 0},
                {"sum(1 for j in range(2) for k in range(j * 2 ** 32))", 0x1p32}});
}

TEST_CASE("an inner range that is empty in some turns does not change a least or greatest value") {
  check_values({{"min(a + 10 * j + k for j in range(3) for k in range(j))", 17},
                {"max(y - j for j in range(3) for k in range(j))", -1.5},
                {"min(100 - j + k for j in range(30) for k in range(29 - j))", 72}});
}

}  // namespace mrfc::test
