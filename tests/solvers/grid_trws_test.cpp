// The vectorized TRW-S, at every number type and vector width.
#include <doctest/doctest.h>

#include <algorithm>

#include "tests/harness/evaluate.h"
#include "tests/solvers/tiny_model.h"

namespace mrfc::test {
namespace {

constexpr int vector_widths[] = {16, 32, 64};

// Between them: every form of message, every stencil, weights and masks.
const Generator::Grid tiny_grids[] = {
    {{3, 3}, 3, 4, Table::potts},      {{2, 3}, 5, 4, Table::linear, true},        {{3, 2}, 5, 8, Table::quadratic},
    {{3, 2}, 5, 4, Table::band, true}, {{2, 2, 2}, 3, 6, Table::submodular, true},
};

bool ran_on_grid(const Result<Solution>& result) {
  return result && result.value().summary.steps[0].find("on the grid") != std::string::npos;
}

TEST_CASE("bound <= optimum <= energy") {
  for (const Generator::Grid& grid : tiny_grids) {
    for (const Costs costs : all_costs) {
      for (unsigned seed = 0; seed < 6; ++seed) {
        const TinyModel model = Generator(seed, costs).grid(grid);
        const double optimum = model.optimum();
        for (const Precision precision : {Precision::int16, Precision::int32, Precision::float64}) {
          for (const int bytes : vector_widths) {
            INFO("table ", static_cast<int>(grid.table), ", costs ", static_cast<int>(costs), ", seed ", seed,
                 ", precision ", static_cast<int>(precision), ", bytes ", bytes);
            const Result<Solution> result =
                model.solve({.solver = "trws", .threads = 1, .precision = precision}, {.vector_bytes = bytes});
            check_honest(model, result, optimum);
            if (optimum < 1e14) CHECK(ran_on_grid(result) == (precision != Precision::float64));
          }
        }
      }
    }
  }
}

TEST_CASE("the result is the same at any vector width and thread count") {
  for (Generator::Grid grid : tiny_grids) {
    // Several strips and levels, and rows longer than a stretch of unary costs.
    grid.shape = grid.shape.size() == 2 ? Shape{70, 141} : Shape{6, 37, 20};
    const TinyModel model = Generator(1, Costs::real).grid(grid);
    SolveOptions options{.solver = "trws", .gap = 0, .iterations = 3, .threads = 1};
    const Solution reference = model.solve(options).value();
    for (const int bytes : vector_widths) {
      for (options.threads = 1; options.threads <= 2; ++options.threads) {
        const Solution solution = model.solve(options, {.vector_bytes = bytes}).value();
        CHECK(labels_of(solution) == labels_of(reference));
        CHECK(solution.summary.lower_bound == reference.summary.lower_bound);
      }
    }
  }
}

TEST_CASE("the grid and the graph reach the same bound") {
  for (Generator::Grid grid : tiny_grids) {
    grid.shape = grid.shape.size() == 2 ? Shape{41, 23} : Shape{4, 19, 9};
    const TinyModel model = Generator(2, Costs::whole).grid(grid);
    const auto solve = [&](Precision precision) {
      return model.solve({.solver = "trws", .precision = precision}).value();
    };
    const Solution general = solve(Precision::float64);
    for (const Precision precision : {Precision::int16, Precision::int32}) {
      const Solution tuned = solve(precision);
      CHECK(tuned.summary.energy.total == model.energy(labels_of(tuned)));
      CHECK(*tuned.summary.lower_bound <= general.summary.energy.total);
      CHECK(*tuned.summary.lower_bound == doctest::Approx(*general.summary.lower_bound).epsilon(0.003));
    }
  }
}

TEST_CASE("the energy that is pieced together from patches is the true one") {
  for (Generator::Grid grid : tiny_grids) {
    grid.shape = grid.shape.size() == 2 ? Shape{50, 45} : Shape{5, 40, 9};
    grid.is_weighted &= grid.table != Table::submodular;
    if (grid.table == Table::submodular) grid = {grid.shape, 11, 6, Table::any};
    const TinyModel model = Generator(5, Costs::whole).grid(grid);
    std::vector<double> claimed;
    const auto note = [&](const Progress& progress) { return claimed.push_back(progress.energy), true; };
    const Solution solution = model.solve({.solver = "trws", .gap = 0, .iterations = 6, .on_progress = note}).value();
    check_contains(solution.summary.steps[0], "costs exact");
    CHECK(std::ranges::is_sorted(claimed, std::greater()));
    CHECK(claimed.back() == model.energy(labels_of(solution)));
  }
}

TEST_CASE("weak evidence from far away settles a region in a few iterations") {
  // Each pixel of the left half leans to label 1, and of the right half to 2, by far less than its noise.
  constexpr int side = 160;
  TinyModel model = Generator(6, Costs::whole).grid({{side, side}, 3, 4, Table::potts});
  model.inputs["table"] = {{3, 3}, std::vector<double>{0, 60, 60, 60, 0, 60, 60, 60, 0}};
  Generator dice(7, Costs::whole);
  std::vector<double> costs;
  double planted = 60 * side;
  for (int site = 0; site < side * side; ++site) {
    const int own = site % side < side / 2 ? 1 : 2;
    for (int label = 0; label < 3; ++label) costs.push_back(dice.below(30) + (label == own ? 0 : 2));
    planted += costs[3 * site + own];
  }
  model.inputs["costs"] = {{side, side, 3}, costs};
  CHECK(model.solve({.solver = "trws", .iterations = 3}).value().summary.energy.total < 1.002 * planted);
}

#ifdef __x86_64__
TEST_CASE("code for older x86 levels gives the same result") {
  const TinyModel model = Generator(3, Costs::real).grid({{40, 70}, 5, 4, Table::linear, true});
  const SolveOptions options{.solver = "trws", .iterations = 3};
  const Solution native = model.solve(options).value();
  for (const char* cpu : {"x86-64", "x86-64-v2"}) {
    const Solution solution = model.solve(options, {.cpu = cpu}).value();
    CHECK(labels_of(solution) == labels_of(native));
    CHECK(solution.summary.energy.total == native.summary.energy.total);
  }
}
#endif

TEST_CASE("the bound holds where huge costs cancel") {
  TinyModel model = Generator(8, Costs::real).grid({{60, 60}, 3, 4, Table::potts});
  Generator dice(9, Costs::whole);
  // Label 0 is best everywhere, and its costs sum to 0.
  std::vector<double> costs(std::size_t{3} * 3600);
  for (std::size_t k = 0, half = costs.size() / 2; k < half; k += 3) {
    const double huge = 1e12 + dice.below(1 << 20) / 4096.0;
    for (int label = 0; label < 3; ++label) {
      costs[k + label] = huge + label;
      costs[half + k + label] = label - huge;
    }
  }
  model.inputs["costs"] = {{60, 60, 3}, costs};
  model.inputs["table"] = {{3, 3}, std::vector<double>{0, 1, 1, 1, 0, 1, 1, 1, 0}};
  for (const int bytes : vector_widths) {
    const Solution solution = model.solve({.solver = "trws"}, {.vector_bytes = bytes}).value();
    CHECK(labels_of(solution) == Labels(3600, 0));
    CHECK(*solution.summary.lower_bound <= 0);
  }
}

TEST_CASE("numbers widen where 16 bits cannot tell the unary costs apart") {
  TinyModel model = Generator(4, Costs::real).grid({{12, 12}, 3, 4, Table::potts});
  model.inputs["table"] = {{3, 3}, std::vector<double>{0, 1e4, 1e4, 1e4, 0, 1e4, 1e4, 1e4, 0}};
  // So stiff a prior leaves the three constant labelings.
  const std::vector<double> costs = model.inputs["costs"].to_vector<double>();
  double totals[3] = {};
  for (std::size_t k = 0; k < costs.size(); ++k) totals[k % 3] += costs[k];
  const Summary summary = model.solve({.solver = "trws"}).value().summary;
  CHECK(summary.steps.size() > 1);
  CHECK(summary.energy.total == doctest::Approx(std::ranges::min(totals)).epsilon(1e-12));
  CHECK(relative_gap(summary.energy.total, *summary.lower_bound) <= 1e-4);
}

}  // namespace
}  // namespace mrfc::test
