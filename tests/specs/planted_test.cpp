// Each library model with a sample finds the labeling that the sample was made from.
#include <doctest/doctest.h>

#include "examples/samples.h"
#include "mrfc/mrfc.h"

namespace {

struct Solved {
  explicit Solved(const std::string& name) : sample(samples::make(name)) {
    const mrfc::Model model = mrfc::load(MRFC_SOURCE_DIR "/specs/" + name + ".yaml").value();
    solution = model.solve(sample.inputs).value();
    CHECK(solution.summary.energy.total <= model.evaluate(sample.inputs, sample.truth).value().energy.total);
    CHECK(mrfc::relative_gap(solution.summary.energy.total, solution.summary.lower_bound.value()) < 0.002);
  }

  /// Of the sites that have a rare label in the truth or in the result, the share that have it in both.
  double overlap(double label) const {
    double both = 0;
    double either = 0;
    for (const auto& [field, truth] : sample.truth) {
      for (std::int64_t site = 0; site < truth.size(); ++site) {
        const int count = (truth.at(site) == label) + (solution.fields.at(field).at(site) == label);
        both += count == 2;
        either += count > 0;
      }
    }
    return both / either;
  }

  double share_correct() const { return samples::share_correct(sample, solution.fields); }

  samples::Sample sample;
  mrfc::Solution solution;
};

TEST_CASE("regions and disparities are recovered") {
  for (const std::string name : {"stereo", "restore", "regions", "textures"}) {
    INFO(name);
    CHECK(Solved(name).share_correct() > 0.985);
  }
}

TEST_CASE("occlusions are found along with the disparities") {
  const Solved solved("occlusion");
  CHECK(solved.share_correct() > 0.985);
  CHECK(solved.overlap(-1) > 0.9);
}

TEST_CASE("a grid whose gap is down to its rounding is not solved again on a graph") {
  for (const auto& [name, scale] : {std::pair("unsupervised", 0.03), {"restore", 0.2}}) {
    const mrfc::Summary summary = mrfc::load(name).value().solve(samples::make(name, scale).inputs).value().summary;
    CHECK(summary.solver == "trws");
    CHECK(mrfc::relative_gap(summary.energy.total, summary.lower_bound.value()) < 2e-4);
  }
}

TEST_CASE("edges are found") {
  for (const std::string name : {"edges", "contours"}) {
    INFO(name);
    CHECK(Solved(name).overlap(1) > 0.8);
  }
}

}  // namespace
