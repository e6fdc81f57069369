#include <nlohmann/json.hpp>

#include <cmath>

#include "compiler/cli/report.h"

namespace mrfc::cli {
namespace {

using Json = nlohmann::ordered_json;

/// JSON has no infinity.
Json number(std::optional<double> value) {
  if (!value) return nullptr;
  return std::isinf(*value) ? Json("inf") : Json(*value);
}

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json common(const Model& model, const Energy& energy, const Seconds& seconds) {
  Json terms = Json::object();
  for (const auto& [name, share] : energy.terms) terms[name] = number(share);
  return {{"classes", model.classes()},
          {"energy", number(energy.total)},
          {"terms", terms},
          {"seconds",
           {{"compile", seconds.compile}, {"load", seconds.load}, {"solve", seconds.solve}, {"total", seconds.total}}}};
}

}  // namespace

std::string to_json(const Model& model, const Explanation& explanation) {
  Json json{{"name", explanation.name},
            {"description", explanation.description},
            {"classes", model.classes()},
            {"inputs", Json::object()}};
  for (const auto& input : explanation.inputs) json["inputs"][input.name] = input.text;
  for (const auto& field : explanation.fields) {
    json["fields"][field.name] = {{"class", field.labeling_class}, {"sites", field.sites}, {"labels", field.labels}};
  }
  for (const auto& potential : explanation.potentials) {
    json["potentials"][potential.name] = {{"cliques", potential.cliques},
                                          {"order", potential.order ? Json(*potential.order) : Json()},
                                          {"structure", potential.structure}};
  }
  json["plan"] = explanation.plan;
  return dump(json);
}

std::string to_json(const Model& model, const Energy& energy, const Seconds& seconds) {
  return dump(common(model, energy, seconds));
}

std::string to_json(const Model& model, const Summary& summary, const Seconds& seconds) {
  Json json = common(model, summary.energy, seconds);
  json["lower_bound"] = number(summary.lower_bound);
  json["optimal"] = summary.optimal;
  json["solver"] = summary.solver;
  json["steps"] = summary.steps;
  json["iterations"] = summary.iterations;
  json["stop_reason"] = to_string(summary.stop_reason);
  json["solver_bytes"] = summary.solver_bytes;
  for (const Progress& point : summary.trace) {
    json["trace"].push_back(
        {{"seconds", point.seconds}, {"energy", number(point.energy)}, {"lower_bound", number(point.lower_bound)}});
  }
  return dump(json);
}

std::string source_to_json(const Model& model, const std::string& source) {
  return dump({{"classes", model.classes()}, {"source", source}});
}

}  // namespace mrfc::cli
