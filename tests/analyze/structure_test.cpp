#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/harness/evaluate.h"

namespace mrfc::test {
namespace {

/// What `explain` finds in each spelling of a pair cost, in which a and b are the two labels.
std::vector<std::string> structures(const std::vector<std::string>& spellings) {
  std::string spec = R"(
params: {lambda: 3}
inputs: {image: "int[H, W]", table: "real[8, 8]"}
sites: {s: {grid: [H, W]}}
labels: {f: {over: s, count: 8}}
neighborhoods: {n4: {over: s, connectivity: 4}}
define:
  w(p, q): exp(-abs(image[p] - image[q]))
)";
  std::string potentials = "potentials:\n";
  for (std::size_t k = 0; k < spellings.size(); ++k) {
    spec += fmt::format("  cost{}(p, q, a, b): {}\n", k, spellings[k]);
    potentials += fmt::format("  u{0}: {{over: 'p, q in n4', prior: 'cost{0}(p, q, f[p], f[q])'}}\n", k);
  }
  std::vector<double> table(64, 3);
  for (int label = 0; label < 8; ++label) table[label * 9] = 0;
  const Model model = load_text("spec.yaml", spec + potentials).value();
  const Explanation explanation = model.explain({{"table", reals({8, 8}, table)}}).value();
  std::vector<std::string> found;
  for (const auto& each : explanation.potentials) found.push_back(each.structure);
  return found;
}

void check_form(const std::string& form, bool is_weighted, const std::vector<std::string>& spellings) {
  const std::vector<std::string> found = structures(spellings);
  for (std::size_t k = 0; k < spellings.size(); ++k) {
    INFO(spellings[k]);
    check_contains(found[k], form);
    CHECK((found[k].find("weight for each pair") != std::string::npos) == is_weighted);
  }
}

}  // namespace

TEST_CASE("every spelling of Potts is found") {
  check_form("Potts", false,
             {"lambda * (a != b)", "0 if a == b else lambda", "lambda * (1 - (a == b))", "-lambda * (a == b)",
              "lambda * min(abs(a - b), 1)", "min(100 * (a - b) ** 2, lambda)", "table[a, b]",
              "lambda * (a < b or a > b)", "3 * (not a == b) + 1"});
}

TEST_CASE("a weight for each pair is parted from Potts however it is written") {
  check_form(
      "Potts", true,
      {"w(p, q) * (a != b)", "(a != b) * lambda * w(p, q)", "0 if a == b else w(p, q)", "(a != b) / (1 + image[p])",
       "w(p, q) * table[a, b]", "lambda * (a != b and image[p] > 5)", "(a != b) * (2 if image[p] < image[q] else 1)",
       "2 * (a != b) if image[p] < 8 else (a != b)", "w(p, q) - w(p, q) * (a == b)", "(a != b) + w(p, q) * (a != b)",
       "min(w(p, q) * abs(a - b), w(p, q))", "w(p, q) if a != b else -w(p, q)"});
}

TEST_CASE("every spelling of a truncated distance is found") {
  check_form("truncated linear", false,
             {"min(abs(a - b), 3)", "min(lambda * abs(b - a), 7.5)", "clamp(max(a - b, b - a), 0, 3)",
              "abs(a - b) if abs(a - b) < 3 else 3", "min(sqrt((a - b) ** 2), 3)", "min(norm([a - b]), 3)"});
  check_form("truncated linear", true,
             {"w(p, q) * min(abs(a - b), 3)", "min(w(p, q) * abs(a - b), 3 * w(p, q))",
              "min(abs(w(p, q) * (a - b)), abs(w(p, q)) * 3)", "min(abs(a - b), 3) if image[p] > 0 else 0"});
  check_form("truncated quadratic", false,
             {"min((a - b) ** 2, 10)", "min(square(a - b), 10) / 2", "min(a * a - 2 * a * b + b * b, 10)"});
}

TEST_CASE("a cost that entangles the data with the labels has no common table") {
  check_contains(structures({"min(abs(a - b), image[p])"})[0], "a table for each pair");
}

}  // namespace mrfc::test
