#include <doctest/doctest.h>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

const Scene line{R"(
inputs: {flag: "bool[N]", region: "int[N]"}
sites: {s: {grid: [N]}, regions: {count: 2}}
labels:
  f: {over: s, count: 9}
  clamped: {over: s, count: 9, border: clamp}
  padded: {over: s, range: [1, 9], border: zero}
  r: {over: regions, count: 99})",
                 {{"flag", ints({4}, {1, 0, 1, 0})}, {"region", ints({4}, {0, 0, 0, 1})}},
                 {{"f", ints({4}, {1, 2, 3, 4})},
                  {"clamped", ints({4}, {1, 2, 3, 4})},
                  {"padded", ints({4}, {1, 2, 3, 4})},
                  {"r", ints({2}, {10, 50})}}};

std::optional<int> order_of(const std::string& prior) {
  return load_text("spec.yaml", line.spec + potential("p in s", prior)).value().explain().value().potentials[0].order;
}

}  // namespace

TEST_CASE("a clique with a member off the grid does not exist, unless the field has a border") {
  check_terms(line, "p in s",
              {{"100 + f[p + 1]", 309},
               {"100 + 0 * f[p + 1]", 300},
               {"100 + f[2 * p]", 204},
               {"sum(f[p + k] for k in range(-1, 2))", 15},
               {"100 + clamped[p + 1]", 413},
               {"100 + padded[p + 1]", 409},
               {"r[region[p]] + r[1]", 280}});
}

TEST_CASE("a member behind a condition on the data counts only where it is read") {
  check_terms(line, "p in s",
              {{"f[p + 1] if flag[p] else 100", 206},
               {"100 + (not flag[p] and f[p - 1] > 0)", 402},
               {"100 if flag[p] else f[p + 1]", 203},
               {"sum(f[p + k] for k in range(4) if p.x + k < N)", 30}});
}

TEST_CASE("a member behind a condition on labels always counts") {
  check_terms(line, "p in s", {{"f[p + 1] if f[p] == 0 else 100", 300}});
}

TEST_CASE("the order of a potential is the number of distinct labels that it reads") {
  CHECK(order_of("flag[p]") == 0);
  CHECK(order_of("f[p] * f[p.x]") == 1);
  CHECK(order_of("f[p] * r[0]") == 2);
  CHECK(order_of("sum(f[p + k] for k in range(20))") == 20);
  CHECK(order_of("sum(f[k] for k in range(N))") == std::nullopt);
}

}  // namespace mrfc::test
