#include "compiler/cli/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <csignal>

#include "compiler/cli/report.h"

namespace mrfc::cli {
namespace {

std::atomic<bool> interrupted = false;

constexpr const char* clear_line = "\r\x1b[K";

/// A line that wraps could not be drawn over.
std::string cut_to_width(const std::string& line) {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? line.substr(0, size.ws_col - 1) : line;
}

}  // namespace

Terminal::Terminal() : is_interactive_(isatty(STDERR_FILENO) != 0) {
  std::signal(SIGINT, [](int) {
    interrupted = true;
    std::signal(SIGINT, SIG_DFL);
  });
}

Terminal::~Terminal() {
  std::signal(SIGINT, SIG_DFL);
  if (last_shown_ >= 0) std::fputs(clear_line, stderr);
}

void Terminal::attach(SolveOptions& options) {
  options.cancel = &interrupted;
  if (!is_interactive_) return;
  options.on_progress = [this](const Progress& progress) {
    constexpr double seconds_between_lines = 0.1;
    if (progress.seconds >= last_shown_ + seconds_between_lines) {
      fmt::print(stderr, "{}{}", clear_line, cut_to_width(to_text(progress)));
      last_shown_ = progress.seconds;
    }
    return true;
  };
}

}  // namespace mrfc::cli
