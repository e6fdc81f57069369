// What the samples are made of.
#pragma once

#include <mrfc/array.h>

#include <cmath>
#include <numbers>
#include <random>
#include <vector>

namespace samples {

/// The standard distributions differ between platforms.
class Noise {
 public:
  int below(int count) { return static_cast<int>(engine_() % count); }
  double normal() {
    const double radius = std::sqrt(-2 * std::log(share()));
    return radius * std::cos(2 * std::numbers::pi * share());
  }

  double share() { return static_cast<double>(engine_()) / std::minstd_rand::modulus; }

 private:
  std::minstd_rand engine_;
};

/// `value(y, x)` for each pixel, in raster order.
template <class Value>
mrfc::Array raster(int height, int width, Value value) {
  std::vector<decltype(value(0, 0))> values;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) values.push_back(value(y, x));
  }
  return {{height, width}, std::move(values)};
}

inline double from_ball(int y, int x) { return std::hypot(y - 130, x - 210) / 70; }

/// A scene of 240 by 320 pixels: a wall (0), with a ball (1) and a board (2) in front of it.
inline int object_at(int y, int x) {
  if (from_ball(y, x) < 1) return 1;
  return y >= 40 && y < 170 && x >= 40 && x < 120 ? 2 : 0;
}

}  // namespace samples
