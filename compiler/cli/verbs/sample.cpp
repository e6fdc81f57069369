// mrfc sample
#include <fmt/format.h>

#include <numeric>

#include "compiler/cli/probability_verb.h"

namespace mrfc::cli {
namespace {

/// Of an array whose first axis counts samples.
Array last_sample(const Array& samples) {
  const Shape shape(samples.shape().begin() + 1, samples.shape().end());
  return samples.visit([&](auto values) { return Array::view(values.last(element_count(shape)), shape); });
}

void require_pages(const std::string& path) {
  if (can_hold(path, Array({2, 2, 2, 2}, std::vector<std::uint8_t>(16)))) return;
  throw Error({.file = path}, "this format holds only one sample", "use .npy, .tif or .csv");
}

class Sample : public ProbabilityVerb {
  Options options() override {
    return with_shared({
        {"-o,--output", &outputs_, "FIELD=FILE", "Write a field's samples; the first axis counts them"},
        {"--view", &picture_, "FILE.png", "Draw the last sample, to look at"},
        {"--samples", &options_.samples, "N", "How many to draw (default: 1)"},
        {"--solver", &options_.solver, "NAME", "auto (the default), exact, gibbs, metropolis\nor cluster"},
    });
  }

  void execute(Session& session) override {
    session.protect_start(start_);
    if (options_.samples > 1) {
      session.claim_arrays(outputs_);
      for (const auto& [field, path] : outputs_) require_pages(path);
    } else {
      session.claim_labels(outputs_);
    }
    session.claim_picture(picture_);
    const Arrays inputs = session.read_inputs();
    const Samples samples = run(session, inputs, &Model::sample);
    for (const auto& [field, path] : outputs_) {
      // An image has no axis for the samples.
      const Array& all = samples.fields.at(field);
      session.note(write_array(path, all.shape()[0] == 1 && is_image_file(path) ? last_sample(all) : all));
    }
    Arrays last;
    for (const auto& [field, all] : samples.fields) last[field] = last_sample(all);
    if (!picture_.empty()) session.write_picture(picture_, inputs, last);
    const double mean =
        std::reduce(samples.energies.begin(), samples.energies.end()) / static_cast<double>(samples.energies.size());
    finish(session, samples.summary, fmt::format("energy   {} on average\n", number(mean)), {{"mean_energy", mean}});
  }

  Named outputs_;
  std::string picture_;
};

}  // namespace

std::unique_ptr<Verb> make_sample() { return std::make_unique<Sample>(); }

}  // namespace mrfc::cli
