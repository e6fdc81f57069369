#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "examples/scene.h"
#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

/// A grid `s` whose field `f` holds 0, 1, 2, ... in row-major order.
Scene numbered_grid(const Shape& shape, const std::string& neighborhoods) {
  std::vector<std::int32_t> numbers(element_count(shape));
  std::iota(numbers.begin(), numbers.end(), 0);
  return {fmt::format("sites: {{s: {{grid: [{}]}}}}\nlabels: {{f: {{over: s, count: 99}}}}\nneighborhoods:{}",
                      fmt::join(shape, ", "), neighborhoods),
          {},
          {{"f", ints(shape, numbers)}}};
}

Scene graph(const std::string& neighborhoods, const Arrays& inputs) {
  return {R"(
inputs:
  xy: {type: "real[4, 2]", default: 0}
  rows: {type: "int[E, K]"}
sites: {s: {count: 4}}
labels: {f: {over: s, count: 99}}
neighborhoods:)" +
              neighborhoods,
          inputs,
          {{"f", ints({4}, {1, 2, 3, 4})}}};
}

}  // namespace

TEST_CASE("neighborhoods of a 2-D grid") {
  check_terms(numbered_grid({3, 4}, R"(
  n4: {over: s, connectivity: 4}
  n8: {over: s, connectivity: 8}
  torus: {over: s, connectivity: 4, wrap: true}
  disc: {over: s, radius: 2}
  back: {over: s, offsets: [[0, -1], [0, -1]]}
  lap: {over: s, offsets: [[3, 0]], wrap: true}
  down: {over: "p, q in s", connectivity: 4, where: p.x == q.x}
  every: {over: s, all: true})"),
              "p, q in n4",
              {{"1", 17},
               {"f[q] - f[p]", 9 * 1 + 8 * 4},
               {"1", 29, "p, q in n8"},
               {"f[q] - f[p]", 41 + 6 * 3 + 6 * 5, "p, q in n8"},
               {"1", 24, "p, q in torus"},
               {"q.x < p.x", 3, "p, q in torus"},
               {"1", 29 + 6 + 4, "p, q in disc"},
               {"f[q] - f[p]", -18, "p, q in back"},
               {"1", 0, "p, q in lap"},
               {"1", 8, "p, q in down"},
               {"f[p] < f[q]", 66, "p, q in every"},
               {"1", 0, "p, q, r in n4"},
               {"f[p] < f[q] < f[r]", 6 * 4, "p, q, r in n8"}});
}

TEST_CASE("grids of one, three and four axes") {
  check_terms(numbered_grid({5}, " {chain: {over: s, connectivity: 2}, ring: {over: s, radius: 1, wrap: true}}"),
              "p in s", {{"p.x", 10}, {"1", 4, "p, q in chain"}, {"abs(f[p] - f[q])", 8, "p, q in ring"}});
  check_terms(numbered_grid({2, 2, 2}, R"(
  n6: {over: s, connectivity: 6}
  n18: {over: s, connectivity: 18}
  cube: {over: s, radius: sqrt(3)}
  n26: {over: s, connectivity: 26})"),
              "p in s",
              {{"f[p] == 4 * p.z + 2 * p.y + p.x", 8},
               {"1", 12, "p, q in n6"},
               {"1", 24, "p, q in n18"},
               {"1", 28, "p, q in cube"},
               {"1", 28, "p, q in n26"}});
  check_terms(numbered_grid({2, 2, 2, 2}, " {n8: {over: s, radius: 1}}"), "p in s",
              {{"p[0] * f[p]", 92}, {"f[q] - f[p]", 8 * 15, "p, q in n8"}});
}

TEST_CASE("masked sites have no cliques, and their labels are ignored") {
  const Scene scene{R"(
inputs: {inside: "bool[H, W]"}
sites: {s: {grid: [H, W], mask: inside}}
labels: {f: {over: s, range: [1, 9]}}
neighborhoods: {n4: {over: s, connectivity: 4}})",
                    {{"inside", ints({2, 3}, {1, 0, 1, 1, 1, 1})}},
                    {{"f", ints({2, 3}, {1, -77, 3, 4, 5, 6})}}};
  check_terms(scene, "p in s", {{"f[p]", 19}, {"f[p + [0, 1]]", 11}, {"1", 4, "p, q in n4"}});
}

TEST_CASE("neighborhoods of points and of listed rows") {
  const Scene scene =
      graph(R"(
  near: {over: s, radius: 5, points: xy}
  closest: {over: s, nearest: 1, points: xy}
  mesh: {over: s, edges: rows}
  rising: {over: "i, j in s", edges: rows, where: i < j}
  every: {over: s, all: true})",
            {{"xy", reals({4, 2}, {0, 0, 6, 8, 3, 4, 6, 9})}, {"rows", ints({4, 2}, {2, 0, 0, 1, 1, 2, 0, 1})}});
  // Point 2 is 5 away from both 0 and 1.
  check_terms(scene, "i, j in mesh as e",
              {{"10 * i + j", 2 + 12 + 13, "i, j in near"},
               {"10 * i + j", 2 + 13, "i, j in closest"},
               {"(10 * i + j) * 100 ** e", 1120120},
               {"10 ** e", 1110, "i, j in rising as e"},
               {"100 * i + 10 * j + k", 12, "i, j, k in mesh"},
               {"f[i] * f[j]", 35, "i, j in every"},
               {"1", 4, "i, j, k in every"}});
}

TEST_CASE("the neighbors of many points are those that comparing all pairs finds") {
  constexpr int count = 1500;
  constexpr int nearest = 5;
  samples::Noise noise;
  // Whole coordinates make ties, and some points coincide.
  const Array xy = samples::raster(count, 2, [&](int, int) { return 1.0 * noise.below(60); });
  std::set<std::pair<int, int>> near;
  std::set<std::pair<int, int>> closest;
  for (int i = 0; i < count; ++i) {
    std::vector<std::pair<double, int>> others;
    for (int j = 0; j < count; ++j) {
      const double square = std::pow(xy.at(2 * i) - xy.at(2 * j), 2) + std::pow(xy.at(2 * i + 1) - xy.at(2 * j + 1), 2);
      if (j != i) others.emplace_back(square, j);
      if (j > i && square <= 9) near.emplace(i, j);
    }
    std::ranges::partial_sort(others, others.begin() + nearest);
    for (int k = 0; k < nearest; ++k) closest.insert(std::minmax(i, others[k].second));
  }
  const auto checksum = [](const std::set<std::pair<int, int>>& pairs) {
    double sum = 0;
    for (const auto [i, j] : pairs) sum += (i * j + j) % 101;
    return sum;
  };
  const Scene scene{R"(
inputs: {xy: "real[N, 2]"}
sites: {s: {count: N}}
labels: {f: {over: s, count: 1}}
neighborhoods: {near: {over: s, radius: 3, points: xy}, closest: {over: s, nearest: 5, points: xy}})",
                    {{"xy", xy}},
                    {{"f", ints({count}, std::vector<int>(count))}}};
  check_terms(scene, "i, j in near",
              {{"(i * j + j) % 101", checksum(near)}, {"(i * j + j) % 101", checksum(closest), "i, j in closest"}});
}

TEST_CASE("rows of more than two sites keep their order") {
  check_terms(graph(" {faces: {over: s, edges: rows}}", {{"rows", ints({2, 3}, {3, 0, 1, 2, 1, 0})}}),
              "a, b, c in faces as e", {{"(100 * f[a] + 10 * f[b] + f[c]) * 1000 ** e", 321412}});
}

TEST_CASE("a row that names a site twice or out of range is refused") {
  const auto refusal = [](const std::vector<std::int32_t>& rows) {
    const Scene scene = graph(" {mesh: {over: s, edges: rows}}", {{"rows", ints({2, 2}, rows)}});
    return error_of(scene.with(potential("i, j in mesh", "1")).evaluate());
  };
  check_contains(refusal({0, 1, 2, 2}), "row 1 of 'rows' names site 2 twice");
  check_contains(refusal({0, 4, 1, 2}), "row 0 of 'rows' names site 4, but 's' has 4 sites");
}

TEST_CASE("a field on the pairs of a grid is laid out by offset and first member") {
  const Scene scene{R"(
sites: {s: {grid: [2, 3]}, links: {cliques: n4}}
labels: {line: {over: links, range: [1, 9]}}
neighborhoods: {n4: {over: s, connectivity: 4}, corners: {over: links, touching: true}})",
                    {},
                    {{"line", ints({2, 2, 3}, {1, 2, 0, 3, 4, 0, 5, 6, 7, 0, 0, 0})}}};
  // The links 1, 2, 6 meet at the top and 3, 4, 6 at the bottom.
  check_terms(scene, "p, q in n4",
              {{"line[p, q]", 28},
               {"line[q, p] * (q.y - p.y)", 18},
               {"line[e] * e.second.x", 1 + 4 + 3 + 8 + 6 + 14, "e in links"},
               {"line[p, p + [1, 1]]", 0, "p in s"},
               {"line[a] < line[b]", 10, "a, b in corners"},
               {"100 * line[a] + 10 * line[b] + line[c]", 126 + 634, "a, b, c in corners"}});
}

TEST_CASE("sites made of listed pairs keep the order of the rows, and may not repeat") {
  Scene scene{R"(
inputs: {rows: "int[E, 2]"}
sites: {s: {count: 3}, links: {cliques: mesh}}
labels: {g: {over: links, count: 9}}
neighborhoods: {mesh: {over: s, edges: rows}})" +
                  potential("i, j in mesh", "g[j, i] * 10 ** i"),
              {{"rows", ints({2, 2}, {2, 0, 0, 1})}},
              {{"g", ints({2}, {7, 8})}}};
  CHECK(scene.energy() == 708);
  scene.inputs["rows"] = ints({2, 2}, {1, 0, 0, 1});
  check_contains(error_of(scene.evaluate()), "are paired twice");
}

}  // namespace mrfc::test
