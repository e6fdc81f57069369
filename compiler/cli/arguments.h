// The command line.
#pragma once

#include <map>
#include <string>
#include <variant>

#include "mrfc/mrfc.h"

namespace mrfc::cli {

enum ExitCode { done = 0, bad_input = 1, bad_command_line = 2 };

/// Files by the name of an input or field.
using Files = std::map<std::string, std::string>;

struct Arguments {
  enum class Verb { check, run, energy, emit };
  Verb verb = Verb::check;
  std::string spec;
  Params params;
  Files inputs;
  Files outputs;
  Files labels;  ///< --labels, or --init
  std::string picture;
  CompileOptions compile;
  SolveOptions solve;
  bool json = false;
};

/// The arguments, or the exit code after printing help or an error.
std::variant<Arguments, ExitCode> parse_arguments(int argc, char** argv);

}  // namespace mrfc::cli
