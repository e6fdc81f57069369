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

  /// Has the solve report here, and heed Ctrl-C.
  void attach(SolveOptions& options);

 private:
  bool is_interactive_;
  double last_shown_ = -1;
};

}  // namespace mrfc::cli
