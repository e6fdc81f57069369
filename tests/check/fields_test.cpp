#include <doctest/doctest.h>

#include <cmath>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

Scene field_of(const std::string& label_set, const Array& labels) {
  return {"sites: {s: {count: " + std::to_string(labels.shape()[0]) + "}}\nlabels: {f: {over: s, " + label_set + "}}",
          {},
          {{"f", labels}}};
}

Scene costless(const std::string& label_set, const Array& labels) {
  return field_of(label_set, labels).with(potential("i in s", "0"));
}

}  // namespace

TEST_CASE("expressions see label values, not positions") {
  const Scene scene{R"(
params: {levels: [0.5, 85, 170]}
inputs: {palette: "int[K, 2]"}
sites: {s: {count: 2}}
labels:
  shift: {over: s, range: [-2, 2]}
  level: {over: s, values: levels}
  color: {over: s, values: palette}
  kind: {over: s, names: [background, object]}
  match: {over: s, count: K, nullable: true}
  flow: {over: s, interval: [-inf, [1, 9]], shape: [2]})",
                    {{"palette", ints({2, 2}, {1, 2, 30, 40})}},
                    {{"shift", ints({2}, {-2, 1})},
                     {"level", reals({2}, {170, 0.5})},
                     {"color", ints({2, 2}, {30, 40, 1, 2})},
                     {"kind", ints({2}, {1, 1})},
                     {"match", ints({2}, {-1, 1})},
                     {"flow", reals({2, 2}, {-3, 4, 0, 0.5})}}};
  check_terms(scene, "i in s",
              {{"shift[i]", -1},
               {"level[i]", 170.5},
               {"color[i][1]", 42},
               {"kind[i] == object", 2},
               {"match[i] == NULL", 1},
               {"100 if match[i] == NULL else palette[match[i], 0]", 130},
               {"match[i] != NULL and match[i] + 1 == 2", 1},
               {"match[i] if match[i] >= 0 else 0", 1},
               {"match[i] + 5 if match[i] == match[1] and match[1] != NULL else 0", 6},
               {"norm(flow[i])", 5.5},
               {"shift[0] * level[i]", -341}});
}

TEST_CASE("a field's class follows from its sites and labels") {
  const auto classes = [](const std::string& fields) {
    return load_text("spec.yaml", R"(
sites: {grid: {grid: [3, 3]}, nodes: {count: 3}, lines: {cliques: n4}, links: {cliques: every}}
neighbourhoods: {n4: {over: grid, connectivity: 4}, every: {over: nodes, all: true}}
labels: )" + fields + potential("i in nodes", "0"))
        .value()
        .classes();
  };
  using Names = std::vector<std::string>;
  CHECK(classes("{f: {over: grid, interval: [0, 1]}}") == Names{"LP1"});
  CHECK(classes("{f: {over: lines, count: 2}}") == Names{"LP2"});
  CHECK(classes("{f: {over: links, count: 2}}") == Names{"LP3"});
  CHECK(classes("{f: {over: nodes, transform: rigid, dim: 2}, g: {over: grid, count: 2}}") == Names{"LP2", "LP4"});
}

TEST_CASE("unique forbids a second use of any label but NULL") {
  const std::string unique = "count: 3, nullable: true, unique: true";
  CHECK(costless(unique, ints({4}, {-1, 2, -1, 0})).energy() == 0);
  CHECK(costless(unique, ints({4}, {-1, 2, 2, 0})).energy() == INFINITY);
}

TEST_CASE("a usage cost counts once for each label in use, and is not divided by the temperature") {
  const Array labels = ints({4}, {2, -1, 2, 0});
  CHECK(costless("count: 3, nullable: true, usage_cost: 5", labels).with("temperature: 2").energy() == 10);
  CHECK(costless("count: 3, nullable: true, usage_cost: [1, 10, 100]", labels).energy() == 101);
}

TEST_CASE("a transform label must belong to its group") {
  const std::vector<std::string> groups{"orthogonal", "rigid", "similarity", "affine", "perspective"};
  const auto membership = [&](const std::vector<double>& matrix) {
    std::string found;
    for (const std::string& group : groups) {
      found += costless("dim: 2, transform: " + group, reals({1, 3, 3}, matrix)).evaluate() ? '1' : '0';
    }
    return found;
  };
  CHECK(membership({0, -1, 0, 1, 0, 0, 0, 0, 1}) == "11111");
  CHECK(membership({0, 1, 0, 1, 0, 0, 0, 0, 1}) == "10011");
  CHECK(membership({0, -1, 5, 1, 0, 0, 0, 0, 1}) == "01111");
  CHECK(membership({0, -2, 5, 2, 0, 0, 0, 0, 1}) == "00111");
  CHECK(membership({1, 1, 0, 0, 1, 0, 0, 0, 1}) == "00011");
  CHECK(membership({1, 0, 0, 0, 1, 0, 1, 0, 1}) == "00001");
  CHECK(membership({1, 1, 0, 1, 1, 0, 0, 0, 1}) == "00000");
}

TEST_CASE("labels that are not of the field are refused") {
  const auto refusal = [](const std::string& label_set, const Array& labels) {
    return error_of(costless(label_set, labels).evaluate());
  };
  check_contains(refusal("range: [1, 3]", ints({2}, {1, 0})), "0 at site 1 is not a label of 'f'");
  check_contains(refusal("count: 3", reals({1}, {1.5})), "1.5 at site 0 is not a label");
  check_contains(refusal("values: [0, 85]", ints({1}, {1})), "1 at site 0 is not a label");
  check_contains(refusal("interval: [0, 1]", reals({1}, {NAN})), "its labels are the reals from 0 to 1");
  check_contains(refusal("count: 3", ints({2, 1}, {0, 0})), "have shape [2, 1], not [2]");
}

TEST_CASE("the temperature divides the prior alone, and when guards the whole clique") {
  const Scene scene = field_of("count: 9", ints({3}, {1, 2, 8})).with(R"(
temperature: 4
potentials:
  u:
    over: i in s
    when: f[i] < 5
    prior: f[i]
    likelihood: 10
)");
  CHECK(scene.energy() == 20.75);
  CHECK(scene.with("    require: f[i] != 8").energy() == 20.75);
  CHECK(scene.with("    require: f[i] != 2").energy() == INFINITY);
}

}  // namespace mrfc::test
