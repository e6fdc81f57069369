// Each group of transforms is recovered from matches that are mostly wrong.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <array>
#include <cmath>

#include "examples/scene.h"
#include "mrfc/mrfc.h"

namespace mrfc {
namespace {

using Matrix = std::array<std::array<double, 4>, 4>;

Matrix random_transform(const std::string& group, int dim, samples::Noise& noise) {
  Matrix matrix{};
  for (int k = 0; k <= dim; ++k) matrix[k][k] = 1;
  for (int a = 0; a < dim; ++a) {
    for (int b = 0; b < a; ++b) {
      const double angle = 6.28 * noise.share();
      for (int column = 0; column < dim; ++column) {
        const double turned = std::cos(angle) * matrix[a][column] - std::sin(angle) * matrix[b][column];
        matrix[b][column] = std::sin(angle) * matrix[a][column] + std::cos(angle) * matrix[b][column];
        matrix[a][column] = turned;
      }
    }
  }
  const bool is_sheared = group == "affine" || group == "perspective";
  const double scale = group == "orthogonal" || group == "rigid" ? 1 : 0.6 + noise.share();
  const bool is_mirrored = group == "orthogonal" && noise.below(2) == 0;
  for (int row = 0; row < dim; ++row) {
    for (int column = 0; column < dim; ++column) {
      matrix[row][column] = (row == 0 && is_mirrored ? -scale : scale) * matrix[row][column] +
                            (is_sheared ? 0.3 * noise.share() - 0.15 : 0);
    }
    if (group != "orthogonal") matrix[row][dim] = 200 * noise.normal();
    if (group == "perspective") matrix[dim][row] = 1e-3 * (noise.share() - 0.4);
  }
  return matrix;
}

/// Whether the solve tells the right matches from the wrong ones, which needs the right transform.
bool recovers(const Model& model, const std::string& group, int dim, samples::Noise& noise) {
  constexpr int count = 200;
  const Matrix truth = random_transform(group, dim, noise);
  const auto is_right = [](int match) { return match % 5 < 2; };
  std::vector<double> source;
  std::vector<double> target;
  for (int match = 0; match < count; ++match) {
    std::array<double, 4> moved{};
    for (int column = 0; column <= dim; ++column) {
      const double coordinate = column < dim ? source.emplace_back(500 * noise.share()) : 1;
      for (int row = 0; row <= dim; ++row) moved[row] += truth[row][column] * coordinate;
    }
    for (int row = 0; row < dim; ++row)
      target.push_back(is_right(match) ? moved[row] / moved[dim] + 0.7 * noise.normal() : 400 * noise.normal());
  }
  const Arrays inputs{{"source", {{count, dim}, source}}, {"target", {{count, dim}, target}}};
  const Solution solution = model.solve(inputs, {.threads = 1}).value();
  // Reading the labels back also checks that the transform is in its group.
  CHECK(model.evaluate(inputs, solution.fields, 1).value().energy.total == solution.summary.energy.total);
  int mistakes = 0;
  for (int match = 0; match < count; ++match)
    mistakes += (solution.fields.at("status").at(match) == 1) != is_right(match);
  return mistakes <= 2;
}

TEST_CASE("many matches give the least-squares similarity, on any number of threads") {
  constexpr int count = 9000;
  samples::Noise noise;
  std::vector<double> source;
  std::vector<double> target;
  // The two matches of each point miss it by opposite amounts, so the planted transform fits best.
  for (int match = 0; match < count; match += 2) {
    const double y = 500 * noise.share();
    const double x = 500 * noise.share();
    const double miss = noise.share();
    for (const double off : {miss, -miss}) {
      source.insert(source.end(), {y, x});
      target.insert(target.end(), {0.9 * y - 0.4 * x + 30 + off, 0.4 * y + 0.9 * x - 70 - off});
    }
  }
  const Model model = load("align").value();
  const Arrays inputs{{"source", {{count, 2}, source}}, {"target", {{count, 2}, target}}};
  const auto pose = model.solve(inputs, {.threads = 1}).value().fields.at("pose").to_vector<double>();
  const std::array planted{0.9, -0.4, 30.0, 0.4, 0.9, -70.0};
  for (std::size_t k = 0; k < planted.size(); ++k) CHECK(pose[k] == doctest::Approx(planted[k]).epsilon(1e-5));
  CHECK(model.solve(inputs, {.threads = 2}).value().fields.at("pose").to_vector<double>() == pose);
}

TEST_CASE("every group is recovered from 200 matches with 60% outliers, in at least 19 of 20 cases") {
  for (const std::string group : {"orthogonal", "rigid", "similarity", "affine", "perspective"}) {
    for (const int dim : {2, 3}) {
      const Model model = load_text("align.yaml", fmt::format(R"yaml(
inputs: {{source: "real[N, {1}]", target: "real[N, {1}]"}}
sites: {{matches: {{count: N}}, scene: {{count: 1}}}}
labels:
  pose: {{over: scene, transform: {0}, dim: {1}}}
  status: {{over: matches, names: [outlier, inlier]}}
potentials:
  fit:
    over: i in matches
    likelihood: sum(square(apply(pose[0], source[i]) - target[i])) / 2 if status[i] == inlier else 8
)yaml",
                                                              group, dim))
                              .value();
      samples::Noise noise;
      int recovered = 0;
      for (int trial = 0; trial < 20; ++trial) recovered += recovers(model, group, dim, noise);
      INFO(group, " in ", dim, " dimensions");
      CHECK(recovered >= 19);
    }
  }
}

}  // namespace
}  // namespace mrfc
