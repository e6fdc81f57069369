// Matching where enumeration cannot follow: pair costs that are never tabulated, and large assignments.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "mrfc/mrfc.h"
#include "runtime/solvers/graph/search.h"

namespace mrfc::test {
namespace {

std::vector<int> shuffled(int count, Random& random) {
  std::vector<int> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(order);
  return order;
}

/// Marks that were copied from a ruler. A pair of matches gains 1 if it keeps its distance, and no pair gains more.
struct Ruler {
  Ruler(int sites, int labels, bool is_nullable, double doubt) : optimum(-sites * (sites - 1) / 2.0) {
    const std::string spec = fmt::format(R"yaml(
inputs: {{marks: "real[N]", ruler: "real[M]", hints: "real[N]"}}
sites: {{points: {{count: N}}}}
labels: {{f: {{over: points, count: M, unique: true, nullable: {}}}}}
neighborhoods: {{every: {{over: points, all: true}}}}
potentials:
  near: {{over: i in points, when: "{}", likelihood: "max(abs(hints[i] - ruler[f[i]]) - {}, 0)"}}
  fit:
    over: i, j in every
    when: {}
    likelihood: min(abs(marks[i] - marks[j] - ruler[f[i]] + ruler[f[j]]), 1.25) - 1
)yaml",
                                         is_nullable, is_nullable ? "f[i] != NULL" : "true", doubt,
                                         is_nullable ? "f[i] != NULL and f[j] != NULL" : "true");
    model = load_text("ruler.yaml", spec).value();
    Random random(1);
    std::vector<double> ruler = {0};
    while (std::ssize(ruler) < labels) ruler.push_back(ruler.back() + 2 + random.below(40));
    truth = shuffled(labels, random);
    truth.resize(sites);
    std::vector<double> marks;
    std::vector<double> hints;
    for (const int label : truth) {
      marks.push_back(ruler[label] + 77);
      hints.push_back(ruler[label] + doubt * (random.share() - 0.5));
    }
    inputs = {{"marks", {{sites}, marks}}, {"ruler", {{labels}, ruler}}, {"hints", {{sites}, hints}}};
  }

  Solution solve(const SolveOptions& options) const { return model->solve(inputs, options).value(); }

  std::optional<Model> model;
  Arrays inputs;
  std::vector<int> truth;
  double optimum;
};

TEST_CASE("a large matching is found with no table for each pair") {
  for (const bool is_nullable : {true, false}) {
    INFO("nullable ", is_nullable);
    const Ruler ruler(60, 300, is_nullable, 300);
    const Solution solution = ruler.solve({.target = ruler.optimum});
    CHECK(solution.fields.at("f").to_vector<int>() == ruler.truth);
    constexpr double all_tables = 60 * 59 / 2.0 * 300 * 300 * sizeof(double);
    CHECK(static_cast<double>(solution.summary.solver_bytes) < all_tables / 50);
  }
}

TEST_CASE("relaxation labeling finds a small matching") {
  for (const bool is_nullable : {true, false}) {
    const Ruler ruler(12, 40, is_nullable, 200);
    CHECK(ruler.solve({.solver = "relaxation"}).fields.at("f").to_vector<int>() == ruler.truth);
  }
}

TEST_CASE("every solver keeps labels unique, and its bound true, on costs that are left to the kernels") {
  const Ruler ruler(4, 1200, true, 1e6);
  for (const char* solver : {"trws", "bp", "dp", "expansion", "fusion", "icm", "anneal", "relaxation", "exact"}) {
    INFO(solver);
    const Solution solution = ruler.solve({.solver = solver, .iterations = 1});
    std::vector<int> labels = solution.fields.at("f").to_vector<int>();
    std::erase(labels, -1);
    CHECK(std::set(labels.begin(), labels.end()).size() == labels.size());
    CHECK(solution.summary.energy.total >= ruler.optimum);
    CHECK(solution.summary.lower_bound.value_or(-INFINITY) <= ruler.optimum);
    if (solver == std::string("trws")) CHECK(solution.summary.lower_bound.value() > ruler.optimum - 1e-6);
  }
}

TEST_CASE("candidates that cannot beat NULL are dropped, which lets the rest be tabulated and the optimum proved") {
  const Ruler ruler(10, 500, true, 30);
  const Solution solution = ruler.solve({.gap = 0});
  CHECK(solution.summary.energy.total == ruler.optimum);
  CHECK(solution.summary.optimal);
  CHECK(solution.summary.solver_bytes < 100000);
}

TEST_CASE("labels that a site's own costs forbid are never stored, and a fault among them is still named") {
  // Each site may take three labels. All want their first, which the site before has as its second.
  const auto solve = [](double pole) {
    return load_text("band.yaml", R"yaml(
params: {pole: -1.5}
sites: {items: {count: 2000}}
labels: {f: {over: items, count: 2002, unique: true}}
potentials:
  near: {over: i in items, require: "i <= f[i] <= i + 2"}
  own: {over: i in items, prior: "f[i] - i + (i == 7) * (f[i] == i) + 0 / (f[i] - i - pole)"}
)yaml",
                     {{"pole", pole}})
        .value()
        .solve({}, {.gap = 0});
  };
  const Solution solution = solve(0.5).value();
  std::vector<int> own(2000);
  std::iota(own.begin(), own.end(), 0);
  CHECK(solution.fields.at("f").to_vector<int>() == own);
  CHECK(solution.summary.lower_bound == 1);
  CHECK(solution.summary.solver_bytes < 1000000);
  CHECK(to_string(solve(1500).diagnostics()).find("potential 'own' at i = 0 is NaN") != std::string::npos);
}

TEST_CASE("a linear assignment is solved and proved at any size") {
  // Each cost is the sum of its row's and its column's, and more than that off one permutation.
  constexpr int count = 300;
  Random random(2);
  const std::vector<int> truth = shuffled(count, random);
  const std::vector<int> columns = shuffled(count, random);
  std::vector<double> costs;
  for (int row = 0; row < count; ++row) {
    for (int column = 0; column < count; ++column)
      costs.push_back(row + columns[column] + (column == truth[row] ? 0 : 1 + random.below(50)));
  }
  const Model model = load_text("assign.yaml", R"yaml(
inputs: {costs: "real[N, N]"}
sites: {items: {count: N}}
labels: {f: {over: items, count: N, unique: true}}
potentials: {own: {over: i in items, likelihood: "costs[i, f[i]]"}}
)yaml")
                          .value();
  const Solution solution = model.solve({{"costs", {{count, count}, costs}}}).value();
  CHECK(solution.fields.at("f").to_vector<int>() == truth);
  CHECK(solution.summary.optimal);
}

TEST_CASE("a feasible labeling is found where most entries are forbidden") {
  const Model model = load_text("tight.yaml", R"yaml(
inputs: {links: "int[E, 2]", tables: "real[E, L, L]"}
sites: {nodes: {count: 50}}
labels: {f: {over: nodes, count: L}}
neighborhoods: {linked: {over: nodes, edges: links}}
potentials: {pair: {over: "i, j in linked as e", prior: "tables[e, f[i], f[j]]"}}
)yaml")
                          .value();
  constexpr int edges = 110;
  constexpr int labels = 12;
  for (unsigned seed = 0; seed < 5; ++seed) {
    Random random(seed);
    std::vector<int> truth = shuffled(50, random);
    for (int& label : truth) label %= labels;
    std::vector<int> links;
    std::vector<double> tables;
    double planted = 0;
    for (int edge = 0; edge < edges; ++edge) {
      const std::vector<int> ends = shuffled(50, random);
      links.insert(links.end(), {ends[0], ends[1]});
      for (int entry = 0; entry < labels * labels; ++entry) {
        const bool is_planted = entry == truth[ends[0]] * labels + truth[ends[1]];
        tables.push_back(is_planted || random.share() > 0.7 ? random.below(10) : INFINITY);
        planted += is_planted ? tables.back() : 0;
      }
    }
    const Summary summary =
        model.solve({{"links", {{edges, 2}, links}}, {"tables", {{edges, labels, labels}, tables}}}).value().summary;
    CHECK(summary.energy.total <= planted);
    CHECK(summary.optimal);
  }
}

}  // namespace
}  // namespace mrfc::test
