// mrfc emit
#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "compiler/cli/report.h"
#include "compiler/cli/verb.h"

namespace mrfc::cli {
namespace {

class Emit : public Verb {
  Options options() override {
    return {{"-o,--output", &output_, "FILE.cpp", "Write the C++ to a file"},
            {"--as", &name_, "NAME",
             "Emit the whole model, as a function of this name,\nfor a host that links only the runtime"},
            {"--size", &sizes_, "DIMENSION=N", "With --as: fix a dimension of the inputs"},
            {"--type", &types_, "INPUT=TYPE",
             "With --as: uint8, uint16, int32, int64, float32\nor float64 (default: int32 or float64)"}};
  }

  void execute(Session& session) override {
    if (!output_.empty()) session.claim_output(output_);
    if (name_.empty() && !(sizes_.empty() && types_.empty()))
      throw usage_error("--size and --type apply only with --as");
    if (!name_.empty() && !session.arguments().inputs.empty())
      throw usage_error("--as takes no inputs", "describe them with --size and --type");
    const Model& model = session.model();
    const std::string source =
        (name_.empty() ? model.emit(session.read_inputs()) : model.emit_ahead_of_time(ahead_of_time())).value();
    if (!output_.empty()) session.note(write_text(output_, source));
    const Json json = Json::object({{"classes", model.classes()}, {"source", source}});
    session.finish(session.arguments().json ? json.dump() : output_.empty() ? source : "");
  }

  AheadOfTimeOptions ahead_of_time() const {
    AheadOfTimeOptions options{name_};
    for (const auto& [name, text] : sizes_) {
      if (std::from_chars(text.data(), text.data() + text.size(), options.sizes[name]).ptr != text.data() + text.size())
        throw usage_error(fmt::format("the size of {} must be a whole number, not '{}'", name, text));
    }
    for (const auto& [name, text] : types_) {
      const auto* found = std::ranges::find(element_names, text);
      if (found == std::end(element_names))
        throw usage_error(fmt::format("unknown type '{}'", text),
                          fmt::format("the types are {}", fmt::join(element_names, ", ")));
      options.types[name] = static_cast<Element>(found - element_names);
    }
    return options;
  }

  std::string output_;
  std::string name_;
  Named sizes_;
  Named types_;
};

}  // namespace

std::unique_ptr<Verb> make_emit() { return std::make_unique<Emit>(); }

}  // namespace mrfc::cli
