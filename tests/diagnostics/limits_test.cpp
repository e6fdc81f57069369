#include "compiler/limits.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

const std::string line = "sites: {s: {grid: [5000]}}\nlabels: {f: {over: s, count: 2}}\n";

std::string refusal(const std::string& spec) { return error_of(load_text("spec.yaml", spec)); }

/// A `define` section in which each entry applies `body` to the one before it.
std::string chained_defines(int count, const std::string& body) {
  std::string text = "define:\n  g0(x): x\n";
  for (int k = 1; k <= count; ++k) text += fmt::format("  g{}(x): {}\n", k, fmt::format(fmt::runtime(body), k - 1));
  return text + potential("p in s", fmt::format("g{}(f[p])", count));
}

}  // namespace

TEST_CASE("a file that is too large, too deep or not text is refused") {
  check_contains(refusal(std::string(limits::spec_bytes + 1, '#')), "a spec has at most 1048576 bytes");
  check_contains(refusal("params: " + std::string(100, '[') + std::string(100, ']')), "nested more than 32 deep");
  check_contains(refusal(std::string("n\0a\0m\0e\0", 8)), "this is not UTF-8 text");
}

TEST_CASE("a CR alone ends a line") {
  check_contains(refusal("# a note\rname: old\rsights: {}\r"), ":3:1: error: unknown key 'sights'");
}

TEST_CASE("no control code of a spec reaches the terminal") {
  for (const char* spec : {"name: \"\\e[2J\"", "name: a\x1b[2J"}) {
    check_contains(refusal(spec), "this text holds a control code");
    CHECK(refusal(spec).find('\x1b') == std::string::npos);
  }
}

TEST_CASE("a merge key fills in the keys that a mapping lacks") {
  const Scene scene{R"(
sites: {s: {count: 1}}
labels: {f: {over: s, count: 2}}
potentials:
  a: &a {over: i in s, prior: 1}
  b: &b {prior: 10, <<: *a, likelihood: 100}
  c: {<<: [*a, *b]}
)",
                    {},
                    {{"f", ints({1}, {0})}}};
  CHECK(scene.energy() == 1 + 110 + 101);
  check_contains(refusal("params: {<<: 3}"), "1:10: error: '<<' merges a mapping");
}

TEST_CASE("aliases cannot multiply without bound") {
  std::string spec = "a0: &a0 [1, 1]\n";
  for (int k = 1; k < 25; ++k) spec += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", k, k - 1);
  check_contains(refusal(spec), "with its aliases expanded");
}

TEST_CASE("expressions that are too deep or too large are refused") {
  const std::string nested = std::string(5000, '(') + "1" + std::string(5000, ')');
  check_contains(refusal(line + potential("p in s", nested)), "nested more than 200 deep");
  check_contains(refusal(line + chained_defines(2000, "g{}(x) + 1")), "with its defines expanded");
  check_contains(refusal(line + chained_defines(40, "g{0}(x) + g{0}(x)")), "with its defines expanded");
}

TEST_CASE("cliques and matrices have a greatest size") {
  check_contains(refusal(line + potential("p in s", "sum(f[p + k] for k in range(1025))")),
                 "a clique of 'u' has 1025 labels, and the limit is 1024");
  check_contains(refusal(line + "inputs: {m: 'real[7, 7]'}" + potential("p in s", "det(m)")), "1 to 6 rows");
}

TEST_CASE("a grid with more sites than an int can count is refused before it is allocated") {
  const Scene huge{"sites: {s: {grid: [100000, 100000]}}\nlabels: {f: {over: s, count: 2}}" +
                   potential("p in s", "f[p]")};
  check_contains(error_of(huge.evaluate()), "'s' has more than 2147483647 sites");
}

}  // namespace mrfc::test
