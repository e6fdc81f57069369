#pragma once

#include <span>
#include <string_view>

namespace mrfc {

struct EmbeddedHeader {
  std::string_view path;  ///< as it is included
  std::string_view text;
};

/// The files of runtime/kernel, as they were when mrfc was built.
std::span<const EmbeddedHeader> embedded_headers();

}  // namespace mrfc
