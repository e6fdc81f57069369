// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <string>
#include <string_view>

#include "mrfc/array.h"

namespace mrfc {

/// Reads booleans, integers and floats in either byte order and either memory order.
Array decode_npy(std::string_view bytes);

std::string encode_npy(const Array& array);

}  // namespace mrfc
