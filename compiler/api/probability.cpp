// Model::sample and Model::marginals.

#include "compiler/api/state.h"
#include "runtime/probability/marginals/marginals.h"
#include "runtime/probability/samplers/choice.h"
#include "runtime/probability/sampling.h"
#include "runtime/solvers/solve.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

/// A copy of a mapping, with `change` applied to its entries.
template <class Change>
Yaml::Pointer edited(const Yaml& mapping, Change change) {
  auto copy = std::make_shared<Yaml>(mapping);
  change(copy->entries);
  return copy;
}

/// The spec with every likelihood 0, and no usage cost.
Spec prior_of(const Spec& spec) {
  const auto drop_likelihood = [](std::vector<Yaml::Entry>& keys) {
    std::erase_if(keys, [](const Yaml::Entry& entry) { return entry.key->text == "usage_cost"; });
    for (auto& [key, value] : keys) {
      if (key->text == "likelihood")
        value = std::make_shared<Yaml>(Yaml{Yaml::Kind::scalar, value->span, "0", {value->offsets[0]}});
    }
  };
  return {spec.source, edited(*spec.root, [&](std::vector<Yaml::Entry>& sections) {
            for (auto& [name, section] : sections) {
              if (name->text != "potentials" && name->text != "labels") continue;
              section = edited(*section, [&](std::vector<Yaml::Entry>& items) {
                for (Yaml::Entry& item : items) item.value = edited(*item.value, drop_likelihood);
              });
            }
          })};
}

Labeling find_minimum(Job& job, const Problem& problem, const ProbabilityOptions& options) {
  require_solvable(problem.model(), {});
  constexpr double near_enough = 0.01;
  const SolveOptions solving{
      .gap = near_enough, .time_limit = options.time_limit, .seed = options.seed, .cancel = options.cancel};
  return read_labeling(problem, solve(problem, solving, job, nullptr, [&] { return job.other_seconds(); }).fields);
}

template <class Outcome>
Outcome run_job(Model::State& state, const Arrays& inputs, ProbabilityOptions options,
                Outcome (*work)(ProbabilityRun&)) {
  if (options.prior_only && !state.loaded)
    throw usage_error("a UAI or dd file does not tell its prior from its likelihood");
  const std::optional<Spec> prior = options.prior_only ? std::optional(prior_of(state.loaded->spec)) : std::nullopt;
  Job job(state, inputs, Purpose::solve, prior ? &*prior : nullptr);
  if (!options.seed) options.seed = job.defaults().seed;
  Outcome outcome;
  with_threads(options.threads, [&] {
    const Problem problem(job.description(), job.functions());
    ProbabilityRun run(
        problem, options, [&] { return job.other_seconds(); }, [&] { return find_minimum(job, problem, options); });
    outcome = work(run);
  });
  outcome.summary.compile_seconds = job.compile_seconds();
  return outcome;
}

}  // namespace

Result<Samples> Model::sample(const Arrays& inputs, const ProbabilityOptions& options) const {
  return capture([&] {
    require_valid(options, sampler_names());
    return run_job(*state_, inputs, options, mrfc::sample);
  });
}

Result<Marginals> Model::marginals(const Arrays& inputs, const ProbabilityOptions& options) const {
  return capture([&] {
    require_valid(options, marginal_solver_names());
    return run_job(*state_, inputs, options, find_marginals);
  });
}

}  // namespace mrfc
