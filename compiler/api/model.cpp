#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/api/explain.h"
#include "compiler/emit/emit.h"
#include "compiler/limits.h"
#include "compiler/plan/globals.h"
#include "mrfc/mrfc.h"
#include "runtime/io/file.h"
#include "runtime/model/energy.h"
#include "runtime/solvers/solve.h"
#include "runtime/solvers/workspace.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace mrfc {

struct Model::State {
  State(Spec parsed, const Params& given, const CompileOptions& options)
      : spec(std::move(parsed)),
        jit(options.cpu, options.cache_directory.value_or(default_cache_directory())),
        vector_bytes(options.vector_bytes == 0 ? jit.vector_bytes() : options.vector_bytes) {
    if (vector_bytes != 16 && vector_bytes != 32 && vector_bytes != 64)
      throw usage_error("a vector has 16, 32 or 64 bytes");
    for (const auto& [name, param] : given) params[name] = param.text;
    const Program program = lower(spec, params, {}, Purpose::tables);
    inputs = program.model->description.inputs;
    field_names = names_of(program.model->description.fields);
    const std::set distinct(program.structure.field_classes.begin(), program.structure.field_classes.end());
    classes.assign(distinct.begin(), distinct.end());
  }

  Program lower_for(const Arrays& given, Purpose purpose) const {
    return lower(spec, params, bind_inputs(inputs, given, MissingInputs::allow), purpose);
  }

  Spec spec;
  ParamOverrides params;
  Jit jit;
  int vector_bytes;
  std::vector<InputDescription> inputs;
  std::vector<std::string> field_names;
  std::vector<std::string> classes;
};

namespace {

/// One solve or evaluation. It keeps the time spent compiling apart from the rest.
class Job : public StripCompiler {
 public:
  Job(Model::State& state, const Arrays& inputs, Purpose purpose) : state_(&state) {
    const Binding binding = bind_inputs(state.inputs, inputs, MissingInputs::refuse);
    const Stopwatch compiling;
    program_ = lower(state.spec, state.params, binding, purpose);
    if (purpose == Purpose::solve)
      conditioned_ = lower_conditioned(program_, state.spec, state.params, binding, purpose);
    compile_seconds_ += compiling.seconds();
  }

  const TypedModel& model() const { return *program_.model; }
  const kernel::Function* functions() { return load<kernel::Function>(program_.source, functions_symbol); }
  std::optional<Conditioned> conditioned() {
    const std::optional<GlobalFields> globals = find_global_fields(model().description);
    if (!conditioned_ || !globals) return std::nullopt;
    return {{&conditioned_->model->description, load<kernel::Function>(conditioned_->source, functions_symbol),
             globals->fields, globals->other_field}};
  }
  double compile_seconds() const { return compile_seconds_; }
  double other_seconds() const { return whole_.seconds() - compile_seconds_; }

  int vector_bytes() const override { return state_->vector_bytes; }
  const kernel::StripKernels& compile(const StripShape& shape) override {
    return *load<kernel::StripKernels>(emit_strip_kernels(shape), strip_kernels_symbol);
  }

 private:
  template <class T>
  const T* load(const std::string& source, const char* symbol) {
    const Stopwatch compiling;
    const T* exported = state_->jit.load(source, symbol).exported<T>();
    compile_seconds_ += compiling.seconds();
    return exported;
  }

  Stopwatch whole_;
  Model::State* state_;
  Program program_;
  std::optional<Program> conditioned_;
  double compile_seconds_ = 0;
};

SolveOptions with_defaults(SolveOptions options, const SolveOptions& defaults) {
  const auto fill = [&](auto SolveOptions::* option) {
    if (!(options.*option)) options.*option = defaults.*option;
  };
  fill(&SolveOptions::solver);
  fill(&SolveOptions::gap);
  fill(&SolveOptions::iterations);
  fill(&SolveOptions::time_limit);
  fill(&SolveOptions::seed);
  return options;
}

}  // namespace

Param::Param(int value) : text(fmt::to_string(value)) {}
Param::Param(double value) : text(fmt::to_string(value)) {}
Param::Param(bool value) : text(fmt::to_string(value)) {}
Param::Param(const std::vector<double>& values) : text(bracketed(values)) {}

Result<Model> load_text(std::string name, std::string text, const Params& params, const CompileOptions& options) {
  return capture([&] {
    return Model(std::make_shared<Model::State>(parse_spec(std::move(name), std::move(text)), params, options));
  });
}

Result<Model> load(const std::filesystem::path& path, const Params& params, const CompileOptions& options) {
  return capture(
      [&] { return load_text(path.string(), read_file(path, limits::spec_bytes + 1), params, options).value(); });
}

const std::vector<std::string>& Model::classes() const { return state_->classes; }

const std::vector<std::string>& Model::field_names() const { return state_->field_names; }

Result<Done> Model::check_field(const std::string& name) const {
  return capture([&] {
    require_known(name, state_->field_names, "field");
    return Done{};
  });
}

Result<Array> Model::read_input(const std::string& name, const std::filesystem::path& path) const {
  return capture([&] {
    require_known(name, names_of(state_->inputs), "input");
    const InputDescription& input = *std::ranges::find(state_->inputs, name, &InputDescription::name);
    const bool is_label_map = input.axes.size() == 2 && input.type != ValueType::real;
    return read_array(path, is_label_map ? Palette::grey_or_indices : Palette::colors).value();
  });
}

Result<Solution> Model::solve(const Arrays& inputs, const SolveOptions& options) const {
  return capture([&] {
    Job job(*state_, inputs, Purpose::solve);
    const SolveOptions resolved = with_defaults(options, job.model().defaults);
    require_solvable(job.model().description, resolved);
    Solution solution;
    with_threads(resolved.threads, [&] {
      const Problem problem(job.model().description, job.functions());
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
    const Problem problem(job.model().description, job.functions());
    Evaluation evaluation{.compile_seconds = job.compile_seconds()};
    with_threads(threads, [&] { evaluation.energy = evaluate_energy(problem, read_labeling(problem, labels)); });
    return evaluation;
  });
}

Result<Explanation> Model::explain(const Arrays& inputs) const {
  return capture([&] {
    const Binding binding = bind_inputs(state_->inputs, inputs, MissingInputs::allow);
    const Program program = lower(state_->spec, state_->params, binding, Purpose::tables);
    const auto conditioned = lower_conditioned(program, state_->spec, state_->params, binding, Purpose::tables);
    const std::vector<PairFinding> findings = find_structures(program, state_->jit);
    Explanation explanation = explain_program(program, findings);
    explanation.plan = conditioned ? describe_plan(*conditioned, find_structures(*conditioned, state_->jit), true,
                                                   state_->vector_bytes)
                                   : describe_plan(program, findings, false, state_->vector_bytes);
    return explanation;
  });
}

Result<std::string> Model::emit(const Arrays& inputs) const {
  return capture([&] {
    const Program tables = state_->lower_for(inputs, Purpose::tables);
    const auto shape = expected_strip_shape(tables, find_structures(tables, state_->jit), state_->vector_bytes);
    return state_->lower_for(inputs, Purpose::solve).source + (shape ? "\n" + emit_strip_kernels(*shape) : "");
  });
}

}  // namespace mrfc
