// Clang is in a module of its own, which is loaded only when the cache lacks a kernel. Loading its libraries takes
// several times as long as all the rest of a small run, and a module keeps their symbols from a host's own LLVM.
#pragma once

#include <string>

#include "compiler/jit/target.h"

namespace mrfc {

/// One of several object files that together hold a source's code.
struct Share {
  int index;
  int count;
};

struct Backend {
  /// The source may include the embedded headers, and nothing else. Several calls may run at once.
  std::string (*compile_to_object)(const std::string& source, const Target& target, Share share);
};

/// Throws if the module cannot be loaded.
const Backend& backend();

}  // namespace mrfc
