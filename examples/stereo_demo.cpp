// Makes a random-dot stereo pair of a known scene, solves it through the embedding API, and scores the result.
//
//   stereo_demo specs/stereo.yaml FOLDER
//
// It leaves left.png and right.png in the folder, to try the mrfc command on.
#include <mrfc/mrfc.h>

#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <random>
#include <vector>

namespace {

constexpr int height = 240;
constexpr int width = 320;
constexpr int channels = 3;

/// A ball and a board in front of a wall that leans away.
int true_disparity(int y, int x) {
  const double from_center = std::hypot(y - 130, x - 210) / 70;
  if (from_center < 1) return 10 + static_cast<int>(5.5 * std::sqrt(1 - from_center * from_center));
  if (y >= 40 && y < 170 && x >= 40 && x < 120) return 8;
  return 1 + 5 * y / height;
}

/// The right image is random. The left one shows the same dots, each moved by its disparity, under noise.
mrfc::Arrays make_pair() {
  std::minstd_rand random;
  std::vector<std::uint8_t> right(std::size_t{height} * width * channels);
  for (std::uint8_t& value : right) value = random() % 240;
  std::vector<std::uint8_t> left;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int source = y * width + std::max(x - true_disparity(y, x), 0);
      for (int c = 0; c < channels; ++c) left.push_back(right[source * channels + c] + random() % 16);
    }
  }
  const mrfc::Shape shape{height, width, channels};
  return {{"left", {shape, std::move(left)}}, {"right", {shape, std::move(right)}}};
}

double share_correct(const mrfc::Array& disparity) {
  int correct = 0;
  for (int pixel = 0; pixel < height * width; ++pixel) {
    correct += disparity.at(pixel) == true_disparity(pixel / width, pixel % width) ? 1 : 0;
  }
  return static_cast<double>(correct) / (height * width);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) {
    std::cerr << "usage: stereo_demo SPEC FOLDER\n";
    return 2;
  }
  const std::filesystem::path folder = argv[2];
  std::filesystem::create_directories(folder);
  const mrfc::Arrays pair = make_pair();
  for (const auto& [name, image] : pair) mrfc::write_array(folder / (name + ".png"), image).value();

  const mrfc::Model stereo = mrfc::load(argv[1], {{"disparities", 16}}).value();
  const mrfc::Solution solution = stereo.solve(pair).value();

  std::cout << "Through the API: energy " << std::lround(solution.summary.energy.total) << ", and "
            << std::lround(100 * share_correct(solution.fields.at("d"))) << "% of the disparities are right.\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what();
  return 1;
}
