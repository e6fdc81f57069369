#include "python/native/convert.h"

#include <algorithm>

#include "python/native/gil.h"

namespace mrfc::python {
namespace {

using namespace py::literals;

/// Takes options out of a dict by name. None stands for the default.
class OptionReader {
 public:
  explicit OptionReader(const py::dict& given) : left_(given.attr("copy")()) {}

  template <class T>
  OptionReader& read(const char* name, T& option) {
    const py::object value = left_.attr("pop")(name, py::none());
    try {
      if (!value.is_none()) option = value.cast<T>();
    } catch (const py::cast_error&) {
      throw py::type_error(py::str("{!r} is not a value for the option '{}'").format(value, name));
    }
    return *this;
  }

  /// The position of the option's word among `words`.
  template <class Enum>
  std::optional<Enum> choose(const char* name, const std::vector<std::string>& words) {
    std::optional<std::string> word;
    read(name, word);
    if (!word) return std::nullopt;
    const auto found = std::ranges::find(words, *word);
    if (found != words.end()) return static_cast<Enum>(found - words.begin());
    const std::string hint = py::str("use one of: {}").format(py::str(", ").attr("join")(words));
    throw usage_error("unknown " + std::string(name) + " '" + *word + "'", hint);
  }

  void finish() const {
    if (!left_.empty()) throw py::type_error(py::str("unknown option {!r}").format(left_.begin()->first));
  }

 private:
  py::dict left_;
};

py::dict to_dict(const ProbabilitySummary& summary) {
  py::object sampling = py::none();
  if (const auto& drawn = summary.sampling) {
    sampling = py::dict("samples"_a = drawn->samples, "chains"_a = drawn->chains, "burn_in"_a = drawn->burn_in,
                        "thinning"_a = drawn->thinning, "effective_samples"_a = drawn->effective_samples,
                        "r_hat"_a = drawn->r_hat, "mixed"_a = drawn->is_mixed);
  }
  return py::dict("solver"_a = summary.solver, "steps"_a = summary.steps, "iterations"_a = summary.iterations,
                  "stop_reason"_a = to_string(summary.stop_reason), "sampling"_a = sampling,
                  "compile_seconds"_a = summary.compile_seconds, "solve_seconds"_a = summary.solve_seconds);
}

}  // namespace

// pybind11's own NumPy support reads NumPy's structs, and before 2.12 misreads those of NumPy 2. These use protocols.

Array from_numpy(py::handle object) {
  const py::object type = object.attr("dtype");
  const auto name = std::ranges::find(element_names, type.attr("name").cast<std::string>());
  if (name == std::end(element_names) || !type.attr("isnative").cast<bool>())
    throw py::type_error("expected a NumPy array of a type that the library stores");
  const py::buffer_info buffer = py::reinterpret_borrow<py::buffer>(object).request();
  const ReleasedGil while_packing;
  return Array::view(static_cast<Element>(name - element_names), buffer.ptr, buffer.shape, buffer.strides);
}

py::object to_numpy(const Array& array) {
  const py::module_ numpy = py::module_::import("numpy");
  const py::object type = numpy.attr("dtype")(element_names[static_cast<int>(array.element())]);
  const py::tuple shape = py::cast(array.shape());
  if (array.size() == 0) return numpy.attr("empty")(shape, type);
  auto shared = std::make_unique<Array>(array);
  const py::capsule owner(shared.get(), [](void* held) { delete static_cast<Array*>(held); });
  const auto address = reinterpret_cast<std::uintptr_t>(shared.release()->data());
  const py::dict interface("version"_a = 3, "shape"_a = shape, "typestr"_a = type.attr("str"),
                           "data"_a = py::make_tuple(address, /*read_only=*/false));
  return numpy.attr("asarray")(
      py::module_::import("types").attr("SimpleNamespace")("__array_interface__"_a = interface, "owner"_a = owner));
}

py::str to_text(const std::string& bytes) { return py::module_::import("os").attr("fsdecode")(py::bytes(bytes)); }

std::string from_text(py::handle text) { return py::bytes(py::module_::import("os").attr("fsencode")(text)); }

Params to_params(const std::map<std::string, std::string>& texts) { return {texts.begin(), texts.end()}; }

CompileOptions to_compile_options(const py::dict& given) {
  CompileOptions options{.cpu = from_text(given["cpu"]), .keeps_memory = given["keeps_memory"].cast<bool>()};
  if (!given["cache_directory"].is_none()) options.cache_directory = from_text(given["cache_directory"]);
  return options;
}

SolveOptions to_solve_options(const py::dict& given) {
  SolveOptions options;
  OptionReader reader(given);
  options.precision = reader.choose<Precision>("precision", {"int16", "int32", "double"}).value_or(options.precision);
  reader.read("solver", options.solver).read("gap", options.gap).read("target", options.target);
  reader.read("time_limit", options.time_limit).read("iterations", options.iterations).read("seed", options.seed);
  reader.read("threads", options.threads).read("init", options.init).finish();
  return options;
}

ProbabilityOptions to_probability_options(const py::dict& given) {
  ProbabilityOptions options;
  OptionReader reader(given);
  reader.read("solver", options.solver).read("samples", options.samples).read("chains", options.chains);
  reader.read("burn_in", options.burn_in).read("thinning", options.thinning).read("iterations", options.iterations);
  reader.read("time_limit", options.time_limit).read("seed", options.seed).read("prior_only", options.prior_only);
  reader.read("threads", options.threads).read("init", options.init).finish();
  return options;
}

LearnOptions to_learn_options(const py::dict& given) {
  LearnOptions options;
  OptionReader reader(given);
  options.method = reader.choose<LearnMethod>("method", {std::begin(learn_method_names), std::end(learn_method_names)});
  reader.read("fit", options.fit).read("observed", options.observed).read("iterations", options.iterations);
  reader.read("time_limit", options.time_limit).read("seed", options.seed).read("threads", options.threads).finish();
  return options;
}

py::dict to_dict(const Progress& progress) {
  return py::dict("iteration"_a = progress.iteration, "seconds"_a = progress.seconds, "energy"_a = progress.energy,
                  "lower_bound"_a = progress.lower_bound);
}

py::dict to_dict(const Energy& energy) {
  return py::dict("energy"_a = energy.total, "terms"_a = py::dict(py::cast(energy.terms)));
}

py::dict to_dict(const Solution& solution) {
  const Summary& summary = solution.summary;
  py::list trace;
  for (const Progress& point : summary.trace)
    trace.append(py::make_tuple(point.iteration, point.seconds, point.energy, point.lower_bound));
  return py::dict("fields"_a = solution.fields, "lower_bound"_a = summary.lower_bound, "optimal"_a = summary.optimal,
                  "solver"_a = summary.solver, "steps"_a = summary.steps, "iterations"_a = summary.iterations,
                  "stop_reason"_a = to_string(summary.stop_reason), "compile_seconds"_a = summary.compile_seconds,
                  "solve_seconds"_a = summary.solve_seconds, "solver_bytes"_a = summary.solver_bytes, "trace"_a = trace,
                  **to_dict(summary.energy));
}

Solution to_solution(py::handle solution) {
  Solution native;
  Summary& summary = native.summary;
  std::vector<std::tuple<int, double, double, std::optional<double>>> trace;
  std::string stop_reason;
  OptionReader reader(solution.attr("__dict__"));
  reader.read("fields", native.fields).read("energy", summary.energy.total).read("lower_bound", summary.lower_bound);
  reader.read("optimal", summary.optimal).read("solver", summary.solver).read("steps", summary.steps);
  reader.read("iterations", summary.iterations).read("stop_reason", stop_reason).read("trace", trace);
  reader.read("compile_seconds", summary.compile_seconds).read("solve_seconds", summary.solve_seconds);
  reader.read("solver_bytes", summary.solver_bytes);
  for (const auto& [name, share] : py::dict(solution.attr("terms")))
    summary.energy.terms.emplace_back(name.cast<std::string>(), share.cast<double>());
  for (const auto& [iteration, seconds, energy, bound] : trace)
    summary.trace.push_back({iteration, seconds, energy, bound});
  for (int reason = 0; reason <= static_cast<int>(StopReason::cancelled); ++reason) {
    if (stop_reason == to_string(static_cast<StopReason>(reason)))
      summary.stop_reason = static_cast<StopReason>(reason);
  }
  return native;
}

py::dict to_dict(const Samples& samples) {
  return py::dict("fields"_a = samples.fields, "energies"_a = Array({std::ssize(samples.energies)}, samples.energies),
                  **to_dict(samples.summary));
}

py::dict to_dict(const Marginals& marginals) {
  return py::dict("fields"_a = marginals.fields, "labeling"_a = marginals.labeling, "entropy"_a = marginals.entropy,
                  "accuracy"_a = to_string(marginals.accuracy), "log_z"_a = marginals.log_z,
                  "log_z_accuracy"_a = marginals.log_z ? to_string(marginals.log_z_accuracy) : nullptr,
                  **to_dict(marginals.summary));
}

py::dict to_dict(const Learned& learned) {
  py::dict params;
  py::dict undetermined;
  for (const LearnedParam& param : learned.params) {
    params[param.name.c_str()] = to_numpy(param.value).attr("tolist")();
    if (!param.doubt.empty()) undetermined[param.name.c_str()] = param.doubt;
  }
  return py::dict("params"_a = params, "undetermined"_a = undetermined,
                  "method"_a = learn_method_names[static_cast<int>(learned.method)],
                  "iterations"_a = learned.iterations, "stop_reason"_a = to_string(learned.stop_reason),
                  "first_error"_a = learned.first_error, "last_error"_a = learned.last_error,
                  "compile_seconds"_a = learned.compile_seconds, "solve_seconds"_a = learned.solve_seconds);
}

py::dict to_dict(const Explanation& explanation) {
  py::dict inputs;
  py::dict fields;
  py::dict potentials;
  for (const auto& input : explanation.inputs) inputs[input.name.c_str()] = input.text;
  for (const auto& field : explanation.fields)
    fields[field.name.c_str()] = py::make_tuple(field.labeling_class, field.sites, field.labels);
  for (const auto& potential : explanation.potentials)
    potentials[potential.name.c_str()] = py::make_tuple(potential.cliques, potential.order, potential.structure);
  return py::dict("name"_a = to_text(explanation.name), "description"_a = to_text(explanation.description),
                  "inputs"_a = inputs, "fields"_a = fields, "potentials"_a = potentials, "plan"_a = explanation.plan);
}

}  // namespace mrfc::python
