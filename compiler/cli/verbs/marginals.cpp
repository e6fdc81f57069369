// mrfc marginals
#include <fmt/format.h>

#include <array>

#include "compiler/cli/probability_verb.h"

namespace mrfc::cli {
namespace {

std::string accuracy_text(const Marginals& marginals) {
  constexpr std::array words{"exact", "an upper bound", "a lower bound", "an estimate"};
  const std::string text =
      fmt::format("result   the marginals are {}\n", marginals.accuracy == Accuracy::exact ? "exact" : "estimates");
  if (!marginals.log_z) return text;
  return text +
         fmt::format("log Z    {} ({})\n", number(*marginals.log_z), words[static_cast<int>(marginals.log_z_accuracy)]);
}

void require_fractions(const std::string& path) {
  if (can_hold(path, Array({1, 1}, std::vector{0.5}))) return;
  throw Error({.file = path}, "this format holds only whole numbers", "use .npy, .tif or .csv; --view draws a picture");
}

class FindMarginals : public ProbabilityVerb {
  Options options() override {
    return with_shared({
        {"-o,--output", &outputs_, "FIELD=FILE",
         "Write each label's probability along a last axis,\nor the mean and variance of a continuous label"},
        {"--labeling", &labeling_, "FIELD=FILE", "Write each site's most probable label, or its mean"},
        {"--entropy", &entropy_, "FIELD=FILE", "Write each site's entropy, in nats"},
        {"--view", &picture_, "FILE.png", "Draw the first field's entropy or variance in color"},
        {"--result", &result_, "FILE.MAR", "Write a UAI result: .MAR, or .PR for log Z"},
        {"--solver", &options_.solver, "NAME",
         "auto (the default), exact, bp, trws, mean-field,\ngibbs, metropolis or cluster"},
        {"--iterations", &options_.iterations, "N", "Pass messages at most this often (default: 200)"},
        {"--samples", &options_.samples, "N", "How many samples to count, if any (default: 1000)"},
    });
  }

  void execute(Session& session) override {
    const Model& model = session.model();
    session.protect_start(start_);
    session.claim_labels(labeling_);
    for (const Named* files : {&outputs_, &entropy_}) {
      session.claim_arrays(*files);
      for (const auto& [field, path] : *files) require_fractions(path);
    }
    for (const auto& [field, path] : entropy_) {
      if (model.is_discrete(field)) continue;
      throw usage_error(fmt::format("'{}' is continuous, so it has no entropy map", field), "-o gives its variance");
    }
    session.claim_picture(picture_);
    session.claim_result(result_, ResultKind::marginals);
    const Arrays inputs = session.read_inputs();
    const Marginals marginals = run(session, inputs, &Model::marginals);
    session.write_arrays(outputs_, marginals.fields);
    session.write_arrays(labeling_, marginals.labeling);
    session.write_arrays(entropy_, marginals.entropy);
    if (!picture_.empty()) session.note(write_picture(picture_, uncertainty(marginals, model.field_names()[0])));
    if (!result_.empty()) session.note(model.write_result(inputs, marginals, result_));
    finish(session, marginals.summary, accuracy_text(marginals),
           {{"accuracy", to_string(marginals.accuracy)},
            {"log_z", marginals.log_z},
            {"log_z_accuracy", marginals.log_z ? Json(to_string(marginals.log_z_accuracy)) : Json()}});
  }

  static Array uncertainty(const Marginals& marginals, const std::string& field) {
    if (marginals.entropy.contains(field)) return marginals.entropy.at(field);
    const Array& moments = marginals.fields.at(field);
    std::vector<double> variances;
    for (std::int64_t position = 1; position < moments.size(); position += 2) variances.push_back(moments.at(position));
    return {marginals.labeling.at(field).shape(), std::move(variances)};
  }

  Named outputs_;
  Named labeling_;
  Named entropy_;
  std::string picture_;
  std::string result_;
};

}  // namespace

std::unique_ptr<Verb> make_marginals() { return std::make_unique<FindMarginals>(); }

}  // namespace mrfc::cli
