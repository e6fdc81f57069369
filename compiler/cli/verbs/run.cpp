// mrfc run
#include <fmt/format.h>

#include "compiler/cli/report.h"
#include "compiler/cli/solve_options.h"
#include "compiler/cli/terminal.h"
#include "compiler/cli/verb.h"

namespace mrfc::cli {
namespace {

std::string summary_text(const Summary& summary) {
  std::string text = to_text(summary.energy);
  if (const auto bound = summary.lower_bound) {
    text += fmt::format("bound    {} ({})\n", number(*bound),
                        summary.optimal ? "optimal" : gap_text(summary.energy.total, *bound));
  }
  text += fmt::format("solver   {}\n", fmt::join(summary.steps, "\n         "));
  return text + fmt::format("stopped  after {} iteration{}: {}\n", summary.iterations,
                            summary.iterations == 1 ? "" : "s", explain(summary.stop_reason));
}

std::string progress_text(const Progress& progress) {
  std::string text =
      fmt::format("{:.1f} s  iteration {}  energy {}", progress.seconds, progress.iteration, number(progress.energy));
  if (const auto bound = progress.lower_bound)
    text += fmt::format("  bound {}  {}", number(*bound), gap_text(progress.energy, *bound));
  return text;
}

Json to_json(const Model& model, const Summary& summary, const Seconds& seconds) {
  Json json = json_report(model, seconds);
  set_energy(json, summary.energy);
  json.set("lower_bound", summary.lower_bound);
  json.set("optimal", summary.optimal);
  json.set("solver", summary.solver);
  json.set("steps", summary.steps);
  json.set("iterations", summary.iterations);
  json.set("stop_reason", to_string(summary.stop_reason));
  json.set("solver_bytes", summary.solver_bytes);
  Json trace = Json::array();
  for (const Progress& point : summary.trace)
    trace.append(
        Json::object({{"seconds", point.seconds}, {"energy", point.energy}, {"lower_bound", point.lower_bound}}));
  json.set("trace", trace);
  return json;
}

class Run : public Verb {
  Options options() override {
    return with_solve_options(
        {
            {"-o,--output", &outputs_, "FIELD=FILE", "Write a field's labels, in any of those formats"},
            {"--view", &picture_, "FILE.png", "Draw the result, to look at"},
            {"--report", &report_, "FILE.html", "Write a page with the inputs, the result\nand the course of the run"},
            {"--result", &result_, "FILE.MPE", "Write the labeling in the UAI result format"},
            {"--init", &start_, "FIELD=FILE", "Labels to start from; the result is no worse"},
        },
        options_);
  }

  void execute(Session& session) override {
    const Model& model = session.model();
    session.protect_start(start_);
    session.claim_labels(outputs_);
    session.claim_picture(picture_);
    if (!report_.empty()) {
      check_writable(report_).value();
      session.claim_output(report_);
    }
    session.claim_result(result_, ResultKind::labeling);
    const Arrays inputs = session.read_inputs();
    options_.init = session.read_labels(start_);
    options_.threads = session.arguments().threads;
    const Solution solution = solve(model, inputs);
    session.write_arrays(outputs_, solution.fields);
    if (!picture_.empty()) session.write_picture(picture_, inputs, solution.fields);
    if (!report_.empty()) {
      const Result<std::string> page = model.report(inputs, solution);
      session.note(page ? write_text(report_, page.value()) : Error(page.diagnostics()));
    }
    if (!result_.empty()) session.note(model.write_result(inputs, solution, result_));
    const Summary& summary = solution.summary;
    const Seconds seconds = session.seconds(summary.compile_seconds, summary.solve_seconds);
    session.finish(session.arguments().json ? to_json(model, summary, seconds).dump()
                                            : summary_text(summary) + to_text(seconds));
  }

  Solution solve(const Model& model, const Arrays& inputs) const {
    Terminal terminal;
    SolveOptions options = options_;
    options.cancel = Terminal::interrupted();
    if (terminal.is_interactive()) {
      options.on_progress = [&](const Progress& progress) {
        terminal.show(progress.seconds, [&] { return progress_text(progress); });
        return true;
      };
    }
    return model.solve(inputs, options).value();
  }

  SolveOptions options_;
  Named outputs_;
  Named start_;
  std::string picture_;
  std::string report_;
  std::string result_;
};

}  // namespace

std::unique_ptr<Verb> make_run() { return std::make_unique<Run>(); }

}  // namespace mrfc::cli
