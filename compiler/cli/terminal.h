// The terminal during a solve: a line of progress, and Ctrl-C.
#pragma once

#include "mrfc/solve.h"

namespace mrfc::cli {

/// While one exists, the first Ctrl-C ends the solve with its best labeling, and a second ends the program.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  /// Returns whether to go on.
  bool show(const Progress& progress);

 private:
  bool is_interactive_;
  double last_shown_ = -1;
};

}  // namespace mrfc::cli
