// The mrfc command: a thin client of the embedding API.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "compiler/cli/arguments.h"
#include "compiler/cli/outputs.h"
#include "compiler/cli/report.h"
#include "compiler/cli/terminal.h"

namespace mrfc::cli {
namespace {

/// Reads every file before it throws, so that one run reports them all.
template <class Read>
Arrays read_all(const Files& files, Read read) {
  Arrays arrays;
  Diagnostics errors;
  for (const auto& [name, path] : files) {
    const Result<Array> array = read(name, path);
    if (array) arrays[name] = array.value();
    std::ranges::copy(array.diagnostics(), std::back_inserter(errors));
  }
  if (!errors.empty()) throw Error(errors);
  return arrays;
}

class Command {
 public:
  explicit Command(Arguments arguments)
      : arguments_(std::move(arguments)), model_(load(arguments_.spec, arguments_.params, arguments_.compile).value()) {
    seconds_.compile = elapsed();
    check_outputs(model_, arguments_);
    inputs_ =
        read_all(arguments_.inputs, [&](const auto& name, const auto& path) { return model_.read_input(name, path); });
    labels_ =
        read_all(arguments_.labels, [](const auto&, const auto& path) { return read_array(path, Palette::indices); });
    seconds_.load = elapsed() - seconds_.compile;
  }

  void execute() {
    switch (arguments_.verb) {
      case Arguments::Verb::check: return check();
      case Arguments::Verb::run: return run();
      case Arguments::Verb::energy: return energy();
      case Arguments::Verb::emit: return emit();
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  double elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  static void print(const std::string& text) {
    if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0)
      throw Error("cannot write to standard output");
  }

  void check() const {
    const Explanation explanation = model_.explain(inputs_).value();
    print(arguments_.json ? to_json(model_, explanation) : to_text(model_, explanation));
  }

  void emit() const {
    const std::string source = model_.emit(inputs_).value();
    print(arguments_.json ? source_to_json(model_, source) : source);
  }

  void energy() {
    const Evaluation evaluation = model_.evaluate(inputs_, labels_, arguments_.solve.threads).value();
    seconds_.compile += evaluation.compile_seconds;
    seconds_.total = elapsed();
    seconds_.solve = seconds_.total - seconds_.compile - seconds_.load;
    print(arguments_.json ? to_json(model_, evaluation.energy, seconds_) : to_text(evaluation.energy));
  }

  Solution solve() const {
    Terminal terminal;
    SolveOptions options = arguments_.solve;
    options.init = labels_;
    terminal.attach(options);
    return model_.solve(inputs_, options).value();
  }

  void run() {
    const Solution solution = solve();
    const Diagnostics errors = write_outputs(model_, arguments_, solution);
    seconds_.compile += solution.summary.compile_seconds;
    seconds_.solve = solution.summary.solve_seconds;
    seconds_.total = elapsed();
    print(arguments_.json ? to_json(model_, solution.summary, seconds_) : to_text(solution.summary, seconds_));
    if (!errors.empty()) throw Error(errors);
  }

  Clock::time_point start_ = Clock::now();
  Arguments arguments_;
  Model model_;
  Arrays inputs_;
  Arrays labels_;
  Seconds seconds_;
};

ExitCode run_command(int argc, char** argv) {
  try {
    auto parsed = parse_arguments(argc, argv);
    if (const auto* code = std::get_if<ExitCode>(&parsed)) return *code;
    Command(std::get<Arguments>(std::move(parsed))).execute();
    return done;
  } catch (const Error& error) {
    std::fputs(error.what(), stderr);
    return std::ranges::all_of(error.diagnostics(), &Diagnostic::is_usage) ? bad_command_line : bad_input;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return bad_input;
  }
}

}  // namespace
}  // namespace mrfc::cli

int main(int argc, char** argv) { return mrfc::cli::run_command(argc, argv); }
