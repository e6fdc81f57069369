// The portable float map: 32-bit floats, grey or RGB, with the bottom row first.
#pragma once

#include <string>
#include <string_view>

#include "mrfc/array.h"

namespace mrfc {

/// The top row comes first in the array, as in every other image.
Array decode_pfm(std::string_view bytes);

/// Rounds reals to 32 bits. An integer that would change is an error.
std::string encode_pfm(const Array& array);

}  // namespace mrfc
