#include "compiler/api/state.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "compiler/emit/emit.h"
#include "compiler/plan/globals.h"
#include "runtime/solvers/workspace.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

std::vector<Shape> field_shapes_of(const Description& model) {
  std::vector<Shape> shapes;
  for (const FieldDescription& field : model.fields) {
    const SitesDescription& sites = model.sites[field.sites];
    Shape& shape = shapes.emplace_back(sites.shape);
    if (sites.kind == SitesDescription::Kind::cliques) {
      const NeighborhoodDescription& pairs = model.neighborhoods[sites.neighborhood];
      if (pairs.kind == NeighborhoodDescription::Kind::offsets) shape = model.sites[pairs.sites].shape;
      shape.insert(shape.begin(), unknown);
    }
    shape.insert(shape.end(), field.label_shape.begin(), field.label_shape.end());
  }
  return shapes;
}

/// Those of a field's label values that a format is the least likely to hold, as far as they are known.
std::vector<double> hardest_values(const Description& model, const FieldDescription& field) {
  if (!field.is_discrete()) return {0.5};
  if (field.kind == FieldDescription::Kind::integers) {
    const std::int64_t last = field.first + std::max<std::int64_t>(field.label_count, 1) - 1;
    return {static_cast<double>(field.first), static_cast<double>(last)};
  }
  const Array& table = model.arrays[field.values];
  if (!table.data() || table.size() == 0) return {0};
  const std::vector<double> values = table.to_vector<double>();
  const auto fraction = [](double value) { return value - std::floor(value); };
  return {std::ranges::min(values), std::ranges::max(values), std::ranges::max(values, {}, fraction)};
}

std::vector<Array> field_examples_of(const Description& model) {
  constexpr std::int64_t colors = 3;
  constexpr std::int64_t many = 5;
  std::vector<Array> examples;
  for (Shape& shape : field_shapes_of(model)) {
    const FieldDescription& field = model.fields[examples.size()];
    // The data may make a label a color, but not an axis of the sites.
    std::replace(shape.end() - std::ssize(field.label_shape), shape.end(), std::int64_t{unknown}, colors);
    for (std::int64_t& size : shape) size = size <= 0 ? many : std::min(size, many);
    std::vector<double> values = hardest_values(model, field);
    values.resize(element_count(shape));
    examples.emplace_back(shape, std::move(values));
  }
  return examples;
}

}  // namespace

LoadedSpec::LoadedSpec(Spec parsed, const Params& given, const CompileOptions& options)
    : spec(std::move(parsed)),
      jit(std::make_shared<Jit>(options.cpu, options.cache_directory.value_or(default_cache_directory()))),
      vector_bytes(options.vector_bytes == 0 ? jit->vector_bytes() : options.vector_bytes) {
  if (vector_bytes != 16 && vector_bytes != 32 && vector_bytes != 64)
    throw usage_error("a vector has 16, 32 or 64 bytes");
  for (const auto& [name, param] : given) params[name] = param.text;
}

Model::State::State(LoadedSpec spec, std::shared_ptr<PagePool> pool) : loaded(std::move(spec)), pool(std::move(pool)) {
  const Program program = lower(loaded->spec, loaded->params, {}, Purpose::tables);
  inputs = program.model->description.inputs;
  param_names = program.model->declared_params;
  field_names = names_of(program.model->description.fields);
  field_shapes = field_shapes_of(program.model->description);
  field_examples = field_examples_of(program.model->description);
  for (const FieldDescription& field : program.model->description.fields) {
    if (field.is_discrete()) discrete_fields.push_back(field.name);
  }
  const std::set distinct(program.structure.field_classes.begin(), program.structure.field_classes.end());
  classes.assign(distinct.begin(), distinct.end());
}

Model::State::State(FileModel model)
    : file(std::move(model)),
      field_names(names_of(file->description.fields)),
      field_shapes(field_shapes_of(file->description)),
      field_examples(field_examples_of(file->description)),
      discrete_fields(field_names),
      classes{"LP3"} {}

Job::Job(Model::State& state, const Arrays& inputs, Purpose purpose, const Spec* variant, const ParamOverrides* params)
    : state_(&state) {
  const Binding binding = bind_inputs(state.inputs, inputs, MissingInputs::refuse);
  if (!state.loaded) return;
  const Stopwatch compiling;
  const Spec& spec = variant ? *variant : state.loaded->spec;
  const ParamOverrides& values = params ? *params : state.loaded->params;
  program_ = lower(spec, values, binding, purpose);
  if (purpose == Purpose::solve) conditioned_ = lower_conditioned(program_, spec, values, binding, purpose);
  compile_seconds_ += compiling.seconds();
}

const Description& Job::description() const {
  return state_->file ? state_->file->description : program_.model->description;
}

const kernel::Function* Job::functions() {
  return state_->file ? state_->file->functions.data() : load<kernel::Function>(program_.source, functions_symbol);
}

SolveOptions Job::defaults() const { return program_.model ? program_.model->defaults : SolveOptions(); }

std::optional<Conditioned> Job::conditioned() {
  const std::optional<GlobalFields> globals = conditioned_ ? find_global_fields(description()) : std::nullopt;
  if (!globals) return std::nullopt;
  return {{&conditioned_->model->description, load<kernel::Function>(conditioned_->source, functions_symbol),
           globals->fields, globals->other_field}};
}

int Job::vector_bytes() const { return state_->loaded->vector_bytes; }

const kernel::StripKernels& Job::compile(const StripShape& shape) {
  return *load<kernel::StripKernels>(emit_strip_kernels(shape), strip_kernels_symbol);
}

}  // namespace mrfc
