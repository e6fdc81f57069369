#include "compiler/cli/arguments.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

namespace mrfc::cli {
namespace {

using Verb = Arguments::Verb;

constexpr const char* overview = R"(
Examples:
  mrfc check specs/stereo.yaml
  mrfc run specs/stereo.yaml -i left=l.png -i right=r.png -o d=d.png
  mrfc energy specs/stereo.yaml -i left=l.png -i right=r.png --labels d=d.png

'mrfc COMMAND --help' lists a command's options.

Exit codes:
  0  done, also at a limit
  1  a wrong spec or file, or no feasible labeling
  2  a wrong command line)";

/// An option that is given once for each name, as NAME=VALUE.
template <class Map>
void add_named(CLI::App& command, const std::string& flags, Map& map, const std::string& form,
               const std::string& help) {
  const auto store = [&map, flags, form](const std::string& text) {
    const std::size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
      throw CLI::ValidationError(fmt::format("expected {}, not '{}'", form, text));
    }
    if (!map.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
      throw CLI::ValidationError(fmt::format("'{}' is given twice", text.substr(0, equals)));
    }
  };
  // Taken as single strings, since CLI11 would split a value in brackets into several.
  command.add_option(flags, help)
      ->expected(1)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name(form)
      ->each(store);
}

CLI::App& add_command(CLI::App& app, Arguments& arguments, Verb verb, const std::string& name,
                      const std::string& help) {
  CLI::App& command = *app.add_subcommand(name, help);
  command.callback([&arguments, verb] { arguments.verb = verb; });
  command.add_option("spec", arguments.spec, "The spec, a YAML file")->required()->type_name("FILE");
  add_named(command, "-i,--input", arguments.inputs, "NAME=FILE", "An input, as .png, .npy, .tif or .pfm");
  add_named(command, "--set", arguments.params, "NAME=VALUE", "A new value for a param");
  command.add_option("--cpu", arguments.compile.cpu, "Compile for x86-64, or for x86-64-v2 to -v4")->type_name("LEVEL");
  command.add_option("--threads", arguments.solve.threads, "Threads to use (default: one for each core)")
      ->type_name("N");
  command.add_flag("--json", arguments.json, "Print the result as one JSON object");
  return command;
}

void add_run_options(CLI::App& run, Arguments& arguments) {
  SolveOptions& options = arguments.solve;
  add_named(run, "-o,--output", arguments.outputs, "FIELD=FILE", "Write a field's labels, in any of those formats");
  run.add_option("--view", arguments.picture, "Draw the first field in color, to look at")->type_name("FILE.png");
  add_named(run, "--init", arguments.labels, "FIELD=FILE", "Labels to start from; the result is no worse");
  run.add_option("--solver", options.solver,
                 "auto (the default), trws, bp, dp, cut, qpbo,\nexpansion, swap, fusion, icm, anneal or newton")
      ->type_name("NAME");
  run.add_option("--gap", options.gap, "Stop at this relative gap (default: 0.0001)")->type_name("SHARE");
  run.add_option("--target", options.target, "Stop at or below this energy")->type_name("ENERGY");
  run.add_option("--time-limit", options.time_limit, "Stop after solving for this long")->type_name("SECONDS");
  run.add_option("--iterations", options.iterations, "Stop after this many iterations")->type_name("N");
  run.add_option("--seed", options.seed, "The seed of randomized solvers (default: 0)")->type_name("N");
  const std::map<std::string, Precision> precisions{
      {"int16", Precision::int16}, {"int32", Precision::int32}, {"double", Precision::float64}};
  run.add_option_function<std::string>(
         "--precision", [&options, precisions](const std::string& name) { options.precision = precisions.at(name); },
         "Work in at least int16 (default), int32 or double")
      ->check(CLI::IsMember(precisions).description(""))
      ->type_name("TYPE");
}

}  // namespace

std::variant<Arguments, ExitCode> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("mrfc compiles a Markov random field model to native code, and solves it.", "mrfc");
  app.set_version_flag("--version", "mrfc " MRFC_VERSION);
  app.require_subcommand(1);
  app.get_formatter()->column_width(30);
  add_command(app, arguments, Verb::check, "check", "Check a spec, and explain its structure and plan");
  add_run_options(add_command(app, arguments, Verb::run, "run", "Find a labeling of low energy, and a lower bound"),
                  arguments);
  add_named(add_command(app, arguments, Verb::energy, "energy", "Evaluate the energy of a labeling"), "--labels",
            arguments.labels, "FIELD=FILE", "The labels of a field; every field needs them");
  add_command(app, arguments, Verb::emit, "emit", "Print the generated C++");
  app.footer(overview);
  try {
    app.parse(argc, argv);
    return arguments;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    const std::vector<CLI::App*> chosen = app.get_subcommands();
    if (!chosen.empty()) {
      fmt::print(stderr, "error: {}\n      = see 'mrfc {} --help'\n", error.what(), chosen[0]->get_name());
    } else if (argc > 1) {
      fmt::print(stderr, "error: unknown command '{}'\n      = the commands are: check, run, energy, emit\n", argv[1]);
    } else {
      fmt::print(stderr, "{}", app.help());
    }
    return bad_command_line;
  }
}

}  // namespace mrfc::cli
