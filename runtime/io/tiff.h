// TIFF images, through libtiff. Samples are taken and given as stored.
#pragma once

#include <string>
#include <string_view>

#include "mrfc/array.h"

namespace mrfc {

/// Reads one page of 8- or 16-bit unsigned, 32-bit signed or floating-point samples, stored in strips.
Array decode_tiff(std::string_view bytes);

/// Writes [H, W] or [H, W, channels] as 32-bit floats where that is exact, and else as 64-bit ones.
std::string encode_tiff(const Array& array);

}  // namespace mrfc
