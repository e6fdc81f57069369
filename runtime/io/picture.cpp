#include "runtime/io/picture.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/io/png.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

constexpr int shades = 256;

/// Brightness rises all along the ramp, so order survives grey printing and color blindness.
std::vector<Color> color_ramp() {
  constexpr std::array<Color, 5> stops{{{20, 16, 70}, {40, 85, 160}, {30, 150, 145}, {125, 205, 90}, {255, 240, 90}}};
  std::vector<Color> ramp(shades);
  for (int shade = 0; shade < shades; ++shade) {
    const double along = shade * (stops.size() - 1.0) / shades;
    const auto stop = static_cast<std::size_t>(along);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      ramp[shade][channel] =
          std::lround(std::lerp(stops[stop][channel], stops[stop + 1][channel], std::fmod(along, 1)));
    }
  }
  return ramp;
}

}  // namespace

std::string encode_picture(const Array& array) {
  if (array.shape().size() != 2 || array.size() == 0) {
    throw Error(fmt::format("a picture needs shape [H, W], not {}", bracketed(array.shape())));
  }
  std::vector<double> values = array.to_vector<double>();
  const auto [least, greatest] = std::ranges::minmax(values);
  for (double& value : values)
    value = greatest > least ? std::round((value - least) / (greatest - least) * (shades - 1)) : 0;
  return encode_png({array.shape(), std::move(values)}, color_ramp());
}

}  // namespace mrfc
