#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/cli/report.h"

namespace mrfc::cli {
namespace {

using Row = std::vector<std::string>;

/// Rows under a heading, in aligned columns.
std::string section(const char* heading, const std::vector<Row>& rows) {
  if (rows.empty()) return "";
  std::vector<std::size_t> widths(rows[0].size());
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text = fmt::format("\n{}\n", heading);
  for (const Row& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      text += fmt::format("  {:{}}", row[column], column + 1 < row.size() ? widths[column] : 0);
    }
    text += '\n';
  }
  return text;
}

const char* meaning_of(const std::string& labeling_class) {
  constexpr std::array meanings{"regular sites, continuous labels", "regular sites, discrete labels",
                                "irregular sites, discrete labels", "irregular sites, continuous labels"};
  return meanings.at(labeling_class.back() - '1');
}

const char* explain(StopReason reason) {
  switch (reason) {
    case StopReason::optimal: return "the labeling is proved optimal";
    case StopReason::gap: return "the gap is small enough";
    case StopReason::target: return "the target is reached";
    case StopReason::stalled: return "progress stalled";
    case StopReason::iterations: return "the iteration limit is reached";
    case StopReason::time_limit: return "the time limit is reached";
    case StopReason::cancelled: break;
  }
  return "it was interrupted";
}

std::string number(double value) { return fmt::format("{:.10g}", value); }

std::string gap_text(double energy, double bound) {
  return fmt::format("gap {:.3g}%", 100 * relative_gap(energy, bound));
}

}  // namespace

std::string to_text(const Model& model, const Explanation& explanation) {
  std::vector<Row> classes;
  std::vector<Row> inputs;
  std::vector<Row> fields;
  std::vector<Row> potentials;
  std::vector<Row> plan;
  for (const std::string& name : model.classes()) classes.push_back({name, meaning_of(name)});
  for (const auto& input : explanation.inputs) inputs.push_back({input.name, input.text});
  for (const auto& field : explanation.fields)
    fields.push_back({field.name, field.labeling_class, field.labels + " on " + field.sites});
  for (const auto& potential : explanation.potentials) {
    const std::string order =
        potential.order ? fmt::format("{} label{}", *potential.order, *potential.order == 1 ? "" : "s") : "";
    potentials.push_back({potential.name, potential.cliques, order, potential.structure});
  }
  for (const std::string& step : explanation.plan) plan.push_back({step});
  const std::string title = explanation.name.empty() ? "The spec is valid." : explanation.name;
  return title + (explanation.description.empty() ? "" : ": " + explanation.description) + "\n" +
         section("Classes", classes) + section("Inputs", inputs) + section("Fields", fields) +
         section("Potentials", potentials) + section("Plan", plan);
}

std::string to_text(const Energy& energy) {
  std::vector<std::string> shares;
  for (const auto& [name, share] : energy.terms) shares.push_back(name + " " + number(share));
  return fmt::format("energy   {} ({})\n", number(energy.total), fmt::join(shares, ", "));
}

std::string to_text(const Summary& summary, const Seconds& seconds) {
  std::string text = to_text(summary.energy);
  if (const auto bound = summary.lower_bound) {
    text += fmt::format("bound    {} ({})\n", number(*bound),
                        summary.optimal ? "optimal" : gap_text(summary.energy.total, *bound));
  }
  text += fmt::format("solver   {}\n", fmt::join(summary.steps, "\n         "));
  text += fmt::format("stopped  after {} iteration{}: {}\n", summary.iterations, summary.iterations == 1 ? "" : "s",
                      explain(summary.stop_reason));
  return text + fmt::format("seconds  {:.3f} (compile {:.3f}, load {:.3f}, solve {:.3f})\n", seconds.total,
                            seconds.compile, seconds.load, seconds.solve);
}

std::string to_text(const Progress& progress) {
  std::string text =
      fmt::format("{:.1f} s  iteration {}  energy {}", progress.seconds, progress.iteration, number(progress.energy));
  if (const auto bound = progress.lower_bound)
    text += fmt::format("  bound {}  {}", number(*bound), gap_text(progress.energy, *bound));
  return text;
}

}  // namespace mrfc::cli
