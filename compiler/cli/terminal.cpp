#include "compiler/cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <csignal>

namespace mrfc::cli {
namespace {

std::atomic<bool> is_interrupted = false;

/// A line that wraps could not be drawn over.
std::string cut_to_width(const std::string& line) {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? line.substr(0, size.ws_col - 1) : line;
}

}  // namespace

Terminal::Terminal() : is_interactive_(isatty(STDERR_FILENO) != 0) {
  std::signal(SIGINT, [](int) {
    is_interrupted = true;
    std::signal(SIGINT, SIG_DFL);
  });
}

Terminal::~Terminal() {
  std::signal(SIGINT, SIG_DFL);
  if (last_shown_ >= 0) std::fputs(clear_line, stderr);
}

const std::atomic<bool>* Terminal::interrupted() { return &is_interrupted; }

void Terminal::show(double seconds, const std::function<std::string()>& line) {
  constexpr double seconds_between_lines = 0.1;
  if (!is_interactive_ || seconds < last_shown_ + seconds_between_lines) return;
  fmt::print(stderr, "{}{}", clear_line, cut_to_width(line()));
  last_shown_ = seconds;
}

}  // namespace mrfc::cli
