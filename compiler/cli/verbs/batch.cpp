// mrfc batch
#include "mrfc/batch.h"

#include <fmt/format.h>

#include <array>

#include "compiler/cli/report.h"
#include "compiler/cli/solve_options.h"
#include "compiler/cli/terminal.h"
#include "compiler/cli/verb.h"

namespace mrfc::cli {
namespace {

class Tally {
 public:
  explicit Tally(std::size_t items) { counts_[0] = static_cast<int>(items); }

  int operator[](ItemStatus status) const { return counts_[static_cast<int>(status)]; }
  void add(ItemStatus status) {
    --counts_[0];
    ++counts_[static_cast<int>(status)];
  }

  std::string text() const {
    using enum ItemStatus;
    std::string text = fmt::format("{} done", (*this)[ItemStatus::done]);
    if ((*this)[kept] > 0) text += fmt::format(", {} kept from an earlier run", (*this)[kept]);
    if ((*this)[failed] > 0) text += fmt::format(", {} failed", (*this)[failed]);
    if ((*this)[pending] > 0) text += fmt::format(", {} to do", (*this)[pending]);
    return text;
  }

  Json json() const {
    Json json = Json::object();
    for (std::size_t status = 0; status < counts_.size(); ++status)
      json.set(item_status_names[status], counts_[status]);
    return json;
  }

 private:
  std::array<int, std::size(item_status_names)> counts_{};  ///< by ItemStatus
};

class RunBatch : public Verb {
  Options options() override {
    return with_solve_options(
        {
            {"--manifest", &request_.manifest, "FILE.csv",
             "A row for each item, with columns for inputs,\nparams and its name. Without it, -i takes\npatterns, as "
             "in -i 'left=pairs/*_left.png'"},
            {"-o,--output", &request_.outputs, "FIELD=FILE", "Write a field's labels, as in 'd=out/{name}.png'"},
            {"--view", &request_.view, "FILE.png", "Draw each result, as in 'views/{name}.png'"},
            {"--summary", &request_.summary, "FILE.csv",
             "The table of results (default: summary.csv).\nA run with the same one resumes"},
            {"--init", &request_.init, "FIELD=FILE", "Labels to start from: a file or a pattern"},
        },
        options_);
  }

  void execute(Session& session) override {
    const SharedArguments& arguments = session.arguments();
    request_.inputs = arguments.inputs;
    if (!arguments.params_file.empty()) request_.other_files["the file of params"] = arguments.params_file;
    options_.threads = arguments.threads;
    options_.cancel = Terminal::interrupted();
    // Unlike the session's model, this one keeps an item's memory for the next.
    const auto [name, text, params] = session.model().source();
    const Model model =
        session.model().is_spec() ? load_text(name, text, params, {.cpu = arguments.cpu}).value() : session.model();
    Batch batch = Batch::open(model, request_, options_).value();
    const Tally tally = run(batch, session);
    const double seconds = session.seconds(0).total;
    session.finish(
        arguments.json
            ? Json::object({{"items", tally.json()}, {"summary", request_.summary}, {"seconds", seconds}}).dump()
            : fmt::format("items    {}\nsummary  {}\nseconds  {:.3f}\n", tally.text(), request_.summary, seconds));
    if (tally[ItemStatus::pending] > 0) throw Error("the batch was interrupted", "the same command resumes it");
    if (const int failed = tally[ItemStatus::failed])
      throw Error(fmt::format("{} of the {} items failed", failed, batch.items().size()),
                  "the same command tries only those again");
  }

  static Tally run(Batch& batch, Session& session) {
    Terminal terminal;
    Tally tally(batch.items().size());
    const auto line = [&] {
      const double seconds = session.seconds(0).total;
      const int solved = tally[ItemStatus::done];
      return fmt::format(
          "{:.1f} s  {}{}", seconds, tally.text(),
          solved > 0 ? fmt::format(", about {:.0f} s left", seconds * tally[ItemStatus::pending] / solved) : "");
    };
    terminal.show(0, line);
    session.note(batch.run([&](std::size_t item) {
      const ItemResult& result = batch.results()[item];
      tally.add(result.status);
      // A terminal has one line of progress, and a log has one for each item.
      const bool is_logged = !terminal.is_interactive() && result.status == ItemStatus::done;
      if (is_logged || result.status == ItemStatus::failed) {
        const std::size_t count = batch.items().size();
        std::fputs(fmt::format("{}[{}/{}] {}: {}\n{}", terminal.is_interactive() ? clear_line : "",
                               count - tally[ItemStatus::pending], count, batch.items()[item].name,
                               is_logged ? "energy " + number(result.energy) : "failed", result.error)
                       .c_str(),
                   stderr);
      }
      terminal.show(session.seconds(0).total, line);
    }));
    return tally;
  }

  BatchRequest request_;
  SolveOptions options_;
};

}  // namespace

std::unique_ptr<Verb> make_batch() { return std::make_unique<RunBatch>(); }

}  // namespace mrfc::cli
