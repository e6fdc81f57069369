// Every solver, on the same random models, against enumeration.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "runtime/solvers/solve.h"
#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

#ifdef MRFC_SANITIZED
constexpr unsigned seeds = 2;  // each takes about eight times as long
#else
constexpr unsigned seeds = 12;
#endif

bool is_refusal(const Result<Solution>& result) {
  return !result && result.diagnostics()[0].message.find("does not apply") != std::string::npos;
}

/// Runs every solver, cold and from a random start. Those named in `exact`, and exact search, must prove the optimum.
void check_all_solvers(const std::function<TinyModel(Generator&)>& make, const std::vector<std::string>& exact = {}) {
  int solved_by_auto = 0;
  for (const Costs costs : all_costs) {
    for (unsigned seed = 0; seed < seeds; ++seed) {
      Generator generator(seed, costs);
      const TinyModel model = make(generator);
      const double optimum = model.optimum();
      for (const std::string& solver : solver_names()) {
        INFO("solver ", solver, ", costs ", static_cast<int>(costs), ", seed ", seed);
        const bool is_exact = std::ranges::count(exact, solver) > 0 || solver == "exact";
        SolveOptions options{.solver = solver, .gap = 0, .threads = 1};
        if (solver == "anneal") options.iterations = 50;
        const Result<Solution> cold = model.solve(options);
        if (is_refusal(cold) && std::ranges::count(exact, solver) == 0) continue;
        const bool is_optimal = check_honest(model, cold, optimum);
        solved_by_auto += solver == "auto" && is_optimal;
        if (solver == "auto") CHECK(static_cast<bool>(cold) == (optimum < INFINITY));
        if (is_exact) CHECK((is_optimal && (!cold || cold.value().summary.optimal)));
        if (!cold) continue;

        Labels start(model.sites);
        for (int& label : start) label = model.first + generator.below(model.labels);
        options.init = {{"f", {cold.value().fields.at("f").shape(), start}}};
        const Result<Solution> warm = model.solve(options);
        check_honest(model, warm, optimum);
        if (warm)
          CHECK(model.energy(labels_of(warm.value())) <= model.energy(start) + 1e-11 * std::abs(model.energy(start)));
      }
    }
  }
  CHECK(solved_by_auto >= 0.95 * seeds * std::size(all_costs));
}

TEST_CASE("trees are solved exactly") {
  check_all_solvers([](Generator& g) { return g.graph({.sites = 7, .labels = 3, .is_tree = true}); },
                    {"auto", "dp", "trws", "bp"});
}

TEST_CASE("binary submodular graphs are solved exactly") {
  check_all_solvers([](Generator& g) { return g.graph({.sites = 10, .labels = 2, .table = Table::submodular}); },
                    {"auto", "cut", "qpbo"});
}

TEST_CASE("convex costs on ordered labels are solved exactly") {
  for (const Table table : {Table::convex, Table::submodular}) {
    check_all_solvers([&](Generator& g) { return g.graph({.sites = 5, .labels = 4, .table = table}); },
                      {"auto", "cut"});
  }
}

TEST_CASE("binary submodular grids are solved exactly") {
  for (const Generator::Grid& grid : {Generator::Grid{{3, 4}, 2, 4, Table::potts},
                                      {{3, 4}, 2, 8, Table::submodular, true},
                                      {{2, 2, 3}, 2, 6, Table::potts, true}}) {
    check_all_solvers([&](Generator& g) { return g.grid(grid); }, {"auto", "cut", "qpbo"});
  }
}

TEST_CASE("frustrated graphs") {
  check_all_solvers([](Generator& g) { return g.graph({.sites = 10, .labels = 2}); });
  check_all_solvers([](Generator& g) { return g.graph({.sites = 6, .labels = 3}); });
}

TEST_CASE("grids with any table") {
  check_all_solvers([](Generator& g) { return g.grid({{2, 4}, 3, 8, Table::any, true}); });
}

TEST_CASE("cliques of three") {
  check_all_solvers([](Generator& g) { return g.graph({.sites = 9, .labels = 2, .is_tree = true, .triples = 5}); });
  check_all_solvers(
      [](Generator& g) { return g.graph({.sites = 6, .labels = 3, .table = Table::potts, .triples = 4}); });
}

TEST_CASE("usage costs") {
  check_all_solvers(
      [](Generator& g) { return g.graph({.sites = 9, .labels = 2, .table = Table::potts, .has_usage_cost = true}); });
  check_all_solvers([](Generator& g) {
    return g.graph({.sites = 5, .labels = 4, .is_tree = true, .table = Table::potts, .has_usage_cost = true});
  });
}

TEST_CASE("matchings") {
  check_all_solvers([](Generator& g) { return g.matching({5, 4, true, true}); }, {"auto"});
  check_all_solvers([](Generator& g) { return g.matching({5, 3, true, false}); }, {"auto"});
  check_all_solvers([](Generator& g) { return g.matching({5, 3, true, true, 3}); }, {"auto"});
  check_all_solvers([](Generator& g) { return g.matching({7, 1, true, true}); }, {"auto"});
}

TEST_CASE("permutations") {
  check_all_solvers([](Generator& g) { return g.matching({5, 5, false, true}); }, {"auto"});
  check_all_solvers([](Generator& g) { return g.matching({4, 3, false, true}); }, {"auto"});
}

TEST_CASE("a solver that does not apply says why, and names those that do") {
  const Result<Solution> result = Generator(1, Costs::real).graph({.sites = 6, .labels = 3}).solve({.solver = "qpbo"});
  REQUIRE(!result);
  CHECK(to_string(result.diagnostics()) ==
        "error: the solver 'qpbo' does not apply: some sites have more than two labels\n"
        "      = these do: auto, trws, bp, dp, expansion, swap, fusion, icm, anneal, relaxation and exact\n");
}

}  // namespace
}  // namespace mrfc::test
