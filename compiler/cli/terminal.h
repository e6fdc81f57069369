// The terminal during long work: a line of progress, and Ctrl-C.
#pragma once

#include <atomic>
#include <functional>
#include <string>

namespace mrfc::cli {

constexpr const char* clear_line = "\r\x1b[K";

/// While one exists, the first Ctrl-C sets a flag, and a second ends the program.
class Terminal {
 public:
  Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;
  ~Terminal();

  static const std::atomic<bool>* interrupted();
  bool is_interactive() const { return is_interactive_; }
  /// Draws over the last line, unless that is very recent.
  void show(double seconds, const std::function<std::string()>& line);

 private:
  bool is_interactive_;
  double last_shown_ = -1;
};

}  // namespace mrfc::cli
