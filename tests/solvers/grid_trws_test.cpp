// The vectorized TRW-S, at every number type and vector width.
#include <doctest/doctest.h>

#include <algorithm>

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
    // Several strips, and rows longer than a stretch of unary costs.
    grid.shape = grid.shape.size() == 2 ? Shape{70, 67} : Shape{3, 37, 20};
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
