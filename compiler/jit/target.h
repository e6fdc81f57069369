// The machine that generated C++ is compiled for.
#pragma once

#include <string>
#include <vector>

namespace mrfc {

struct Target {
  std::vector<std::string> flags;  ///< all that Clang is given
  std::string compiler_version;
  int vector_bytes = 16;
};

/// This machine, or, if `cpu` is not empty, that level of x86-64.
/// Throws unless this machine can run its code.
Target find_target(const std::string& cpu);

}  // namespace mrfc
