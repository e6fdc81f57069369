// What each kind of move promises of the labeling that it ends with.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

/// The least energy when each site chooses between its labels in `a` and `b`.
double best_mixture(const TinyModel& model, const Labels& a, const Labels& b) {
  double least = INFINITY;
  Labels trial(model.sites);
  for (int choice = 0; choice < 1 << model.sites; ++choice) {
    for (int site = 0; site < model.sites; ++site) trial[site] = (choice >> site & 1 ? b : a)[site];
    least = std::min(least, model.energy(trial));
  }
  return least;
}

void for_each_result(const char* solver, const Generator::Graph& shape,
                     const std::function<void(const TinyModel&, const Labels&)>& check) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const TinyModel model = Generator(seed, Costs::whole).graph(shape);
    const bool has_negative_price = std::ranges::min(model.inputs.at("price").to_vector<double>()) < 0;
    if (!has_negative_price) check(model, labels_of(model.solve({.solver = solver, .threads = 1}).value()));
  }
}

TEST_CASE("no expansion improves the result of expansion, usage costs included") {
  for (const bool has_usage_cost : {false, true}) {
    for_each_result(
        "expansion",
        {.sites = 9, .labels = 4, .is_tree = has_usage_cost, .table = Table::linear, .has_usage_cost = has_usage_cost},
        [](const TinyModel& model, const Labels& f) {
          for (int label = 0; label < model.labels; ++label)
            CHECK(best_mixture(model, f, Labels(model.sites, label)) == model.energy(f));
        });
  }
}

TEST_CASE("no swap improves the result of swap, though the costs are no metric") {
  for_each_result("swap", {.sites = 9, .labels = 4, .table = Table::quadratic},
                  [](const TinyModel& model, const Labels& f) {
                    for (int a = 0; a < model.labels; ++a) {
                      for (int b = 0; b < a; ++b) {
                        Labels swapped = f;
                        for (int& label : swapped) label = label == a ? b : label == b ? a : label;
                        CHECK(best_mixture(model, f, swapped) == model.energy(f));
                      }
                    }
                  });
}

TEST_CASE("no single change improves the result of icm") {
  for_each_result("icm", {.sites = 9, .labels = 3, .triples = 4, .has_usage_cost = true},
                  [](const TinyModel& model, const Labels& f) {
                    for (int change = 0; change < model.sites * model.labels; ++change) {
                      Labels other = f;
                      other[change / model.labels] = change % model.labels;
                      CHECK(model.energy(other) >= model.energy(f));
                    }
                  });
}

TEST_CASE("the seed alone decides a randomized solve") {
  const TinyModel model = Generator(5, Costs::real).graph({.sites = 200, .labels = 4});
  const auto anneal = [&](std::uint64_t seed, int threads) {
    return labels_of(model.solve({.solver = "anneal", .iterations = 20, .seed = seed, .threads = threads}).value());
  };
  CHECK(anneal(1, 1) == anneal(1, 2));
  CHECK(anneal(1, 1) != anneal(2, 1));
}

TEST_CASE("cuts on a grid and on a graph agree at a size past enumeration") {
  for (const Costs costs : {Costs::whole, Costs::real}) {
    for (const Generator::Grid& grid :
         {Generator::Grid{{45, 50}, 2, 8, Table::submodular, true}, {{9, 12, 14}, 2, 6, Table::potts, true}}) {
      TinyModel model = Generator(6, costs).grid(grid);
      const Summary on_grid = model.solve({.solver = "cut"}).value().summary;
      const Summary on_graph = model.solve({.solver = "qpbo"}).value().summary;
      CHECK(on_grid.steps[0].find("on the grid") != std::string::npos);
      CHECK((on_grid.optimal && on_graph.optimal));
      CHECK(on_grid.energy.total == doctest::Approx(on_graph.energy.total).epsilon(1e-12));
      CHECK(*model.solve({.solver = "trws"}).value().summary.lower_bound <= on_grid.energy.total + 1e-9);
    }
  }
}

}  // namespace
}  // namespace mrfc::test
