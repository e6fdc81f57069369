#include <fmt/format.h>

#include <algorithm>

#include "compiler/api/explain.h"
#include "compiler/api/state.h"
#include "compiler/emit/emit.h"
#include "compiler/limits.h"
#include "runtime/io/file.h"
#include "runtime/io/models/uai.h"
#include "runtime/model/energy.h"
#include "runtime/solvers/options.h"
#include "runtime/solvers/planner.h"
#include "runtime/solvers/solve.h"
#include "runtime/solvers/workspace.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

void refuse_evidence(const CompileOptions& options) {
  if (!options.evidence.empty()) throw usage_error("evidence applies only to a UAI file");
}

Explanation explain_file(const FileModel& file) {
  const Description& model = file.description;
  const FieldDescription& field = model.fields[0];
  const int fewest = field.unique ? 0 : std::ranges::min(field.site_label_counts);
  const std::string labels = counted(field.label_count, "discrete label");
  Explanation explanation{.name = file.name, .description = file.summary, .plan = foresee_plan(model, {})};
  explanation.fields.push_back({field.name, "LP3", counted(model.sites[0].shape[0], "irregular site"),
                                field.unique                  ? labels + ", NULL included, each used at most once"
                                : fewest == field.label_count ? labels
                                                              : fmt::format("{} to {}", fewest, labels)});
  for (const TermDescription& term : model.terms) {
    const int list = term.domain.neighborhood;
    const Shape& cliques = list == none ? model.sites[0].shape : model.arrays[model.neighborhoods[list].array].shape();
    explanation.potentials.push_back({term.name, counted(cliques[0], list == none ? "site" : "clique"),
                                      static_cast<int>(term.members.size()),
                                      field.unique ? "sparse tables" : "tables"});
  }
  return explanation;
}

}  // namespace

Param::Param(int value) : text(fmt::to_string(value)) {}
Param::Param(double value) : text(fmt::to_string(value)) {}
Param::Param(bool value) : text(fmt::to_string(value)) {}
Param::Param(const std::vector<double>& values) : text(bracketed(values)) {}

Result<Model> load_text(std::string name, std::string text, const Params& params, const CompileOptions& options) {
  return capture([&] {
    refuse_evidence(options);
    return Model(
        std::make_shared<Model::State>(LoadedSpec(parse_spec(std::move(name), std::move(text)), params, options),
                                       options.keeps_memory ? std::make_shared<PagePool>() : nullptr));
  });
}

Result<Model> load(const std::filesystem::path& path, const Params& params, const CompileOptions& options) {
  return capture([&] {
    if (std::error_code ignored;
        !path.has_parent_path() && !path.has_extension() && !std::filesystem::is_regular_file(path, ignored))
      return load_text(path.string() + ".yaml", library_model(path.string()).value().text, params, options).value();
    if (!is_model_file(path))
      return load_text(path.string(), read_file(path, limits::spec_bytes + 1), params, options).value();
    if (!is_uai_file(path)) refuse_evidence(options);
    if (!params.empty()) throw usage_error("a UAI or dd file has no params");
    return Model(std::make_shared<Model::State>(read_model_file(path, options.evidence)));
  });
}

Result<Model> Model::with(const Params& params) const {
  return capture([&] {
    if (params.empty()) return *this;
    if (!state_->loaded) throw usage_error("a UAI or dd file has no params");
    LoadedSpec spec = *state_->loaded;
    for (const auto& [name, param] : params) spec.params[name] = param.text;
    return Model(std::make_shared<State>(std::move(spec), state_->pool));
  });
}

std::tuple<std::string, std::string, Params> Model::source() const {
  if (!state_->loaded) return {};
  const LoadedSpec& loaded = *state_->loaded;
  return {loaded.spec.source->name(), loaded.spec.source->text(), {loaded.params.begin(), loaded.params.end()}};
}

bool Model::is_spec() const { return state_->loaded.has_value(); }

const std::vector<std::string>& Model::classes() const { return state_->classes; }

const std::vector<std::string>& Model::field_names() const { return state_->field_names; }

bool Model::is_discrete(const std::string& field) const {
  return std::ranges::count(state_->discrete_fields, field) > 0;
}

std::vector<std::string> Model::input_names() const { return names_of(state_->inputs); }

const std::vector<std::string>& Model::param_names() const { return state_->param_names; }

Result<Done> Model::check_field(const std::string& name) const {
  return capture([&] {
    require_known(name, state_->field_names, "field");
    return Done{};
  });
}

Result<Solution> Model::solve(const Arrays& inputs, const SolveOptions& options) const {
  return capture([&] {
    Job job(*state_, inputs, Purpose::solve);
    const SolveOptions resolved = with_defaults(options, job.defaults());
    require_solvable(job.description(), resolved);
    Solution solution;
    with_threads(resolved.threads, [&] {
      const PagePool::Use reuse(state_->pool);
      const Problem problem(job.description(), job.functions());
      const std::optional<Conditioned> conditioned = job.conditioned();
      solution = mrfc::solve(problem, resolved, job, conditioned ? &*conditioned : nullptr,
                             [&] { return job.other_seconds(); });
    });
    solution.summary.compile_seconds = job.compile_seconds();
    return solution;
  });
}

Result<Evaluation> Model::evaluate(const Arrays& inputs, const Arrays& labels, int threads) const {
  return capture([&] {
    Job job(*state_, inputs, Purpose::energy);
    Energy energy;
    with_threads(threads, [&] {
      const Problem problem(job.description(), job.functions());
      energy = evaluate_energy(problem, read_labeling(problem, labels));
    });
    return Evaluation{std::move(energy), job.compile_seconds()};
  });
}

Result<Explanation> Model::explain(const Arrays& inputs) const {
  return capture([&] {
    const Binding binding = bind_inputs(state_->inputs, inputs, MissingInputs::allow);
    if (state_->file) return explain_file(*state_->file);
    auto& [spec, params, jit, vector_bytes] = *state_->loaded;
    const Program program = lower(spec, params, binding, Purpose::tables);
    const auto conditioned = lower_conditioned(program, spec, params, binding, Purpose::tables);
    const std::vector<PairFinding> findings = find_structures(program, *jit);
    Explanation explanation = explain_program(program, findings);
    explanation.plan = conditioned
                           ? describe_plan(*conditioned, find_structures(*conditioned, *jit), true, vector_bytes)
                           : describe_plan(program, findings, false, vector_bytes);
    return explanation;
  });
}

Result<std::string> Model::emit(const Arrays& inputs) const {
  return capture([&] {
    if (state_->file) throw usage_error("a UAI or dd file holds tables, so there is no C++ to generate");
    auto& [spec, params, jit, vector_bytes] = *state_->loaded;
    const Binding binding = bind_inputs(state_->inputs, inputs, MissingInputs::allow);
    const Program tables = lower(spec, params, binding, Purpose::tables);
    const auto shape = expected_strip_shape(tables, find_structures(tables, *jit), vector_bytes);
    return lower(spec, params, binding, Purpose::solve).source + (shape ? "\n" + emit_strip_kernels(*shape) : "");
  });
}

}  // namespace mrfc
