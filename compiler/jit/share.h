// Splitting one file's code among threads. Each parses it all, and optimizes only its share of the entry points.
#pragma once

#include "compiler/jit/backend.h"

namespace llvm {
class Module;
}

namespace mrfc {

/// Leaves only declarations of the other shares' entry points. The first share keeps the table that lists them.
void keep_share(llvm::Module& module, Share share);

}  // namespace mrfc
