#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/compiled/parts.h"
#include "runtime/model/binding.h"
#include "runtime/model/energy.h"
#include "runtime/solvers/grid/grid_stencil.h"
#include "runtime/solvers/options.h"
#include "runtime/solvers/solve.h"
#include "runtime/solvers/workspace.h"
#include "runtime/support/error.h"
#include "runtime/support/parallel.h"
#include "runtime/support/stopwatch.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// The array as the kernels were compiled to read it.
Array stored_as(Element element, const InputDescription& input, const Array& array) {
  if (array.element() == element) return array;
  return Array::zeros(element, {1}).visit([&]<class T>(std::span<const T>) {
    // A failed index check reads element 0, so even an empty array has one.
    static const T nothing[1 << 16]{};
    if (array.size() == 0) return Array::view(std::span(nothing, 0), array.shape());
    std::vector<T> values(array.size());
    array.visit([&](auto given) {
      for (std::int64_t k = 0; k < array.size(); ++k) {
        const auto value = static_cast<long double>(given[k]);
        const bool is_in_range =
            std::isinf(value) ? std::is_floating_point_v<T>
                              : value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
        if (is_in_range && (values[k] = static_cast<T>(value)) == value) continue;
        throw Error(input.location,
                    fmt::format("input '{}' was compiled as {}, but holds {} at {}", input.name,
                                element_names[static_cast<int>(element)], given[k], position_in(array.shape(), k)),
                    "give it a wider type under TYPES");
      }
    });
    return Array(array.shape(), std::move(values));
  });
}

void set_params(const CompiledParts& parts, const CompiledModel::Params& params, Description& model) {
  for (const auto& [name, value] : params) {
    require_known(name, parts.param_names, "param");
    if (std::ranges::count(parts.open_params, name) == 0)
      throw usage_error(fmt::format("'{}' shapes the model, so it was fixed when that was compiled", name),
                        "set it under PARAMS");
    double& own = model.params[std::ranges::find(parts.param_names, name) - parts.param_names.begin()];
    // The compiler has gone by the signs to tell which costs are convex.
    if (std::isnan(value) || (!model.is_discrete() && (value < 0) != (own < 0)))
      throw usage_error(fmt::format("'{}' was compiled as {}, and cannot become {}", name, own, value),
                        "set it under PARAMS");
    own = value;
  }
}

Description described(const CompiledParts& parts, const CompiledProgram& program, const Binding& data,
                      const CompiledModel::Params& params) {
  Description model = program.model;
  for (std::size_t index = 0; index < model.dimensions.size(); ++index) {
    const std::string& name = parts.dimension_names[index];
    const auto size = static_cast<int>(data.dimensions.at(name));
    if (model.dimensions[index] != unknown && model.dimensions[index] != size)
      throw Error(fmt::format("the model was compiled for {} = {}, but the inputs have {}", name,
                              model.dimensions[index], size));
    model.dimensions[index] = size;
  }
  for (std::size_t sites = 0; sites < model.sites.size(); ++sites) {
    for (std::size_t axis = 0; axis < model.sites[sites].shape.size(); ++axis) {
      if (const int dimension = parts.site_dimensions[sites][axis]; dimension != none)
        model.sites[sites].shape[axis] = model.dimensions[dimension];
    }
  }
  for (std::size_t input = 0; input < model.inputs.size(); ++input) model.arrays[input] = data.inputs[input].value();
  set_params(parts, params, model);
  return model;
}

Binding bind_data(const CompiledParts& parts, const Arrays& inputs) {
  Binding data = bind_inputs(parts.whole.model.inputs, inputs, MissingInputs::refuse);
  for (std::size_t input = 0; input < data.inputs.size(); ++input)
    data.inputs[input] = stored_as(parts.elements[input], parts.whole.model.inputs[input], data.inputs[input].value());
  return data;
}

class ReadyStrips : public StripCompiler {
 public:
  explicit ReadyStrips(std::span<const CompiledStrips> strips) : strips_(strips) {}

  int vector_bytes() const override { return strips_.empty() ? 16 : strips_[0].vector_bytes; }
  StripShape available(StripShape wanted) const override {
    if (!find(wanted)) std::tie(wanted.form, wanted.coefficients) = std::pair(PairForm::table, 1);
    return wanted;
  }
  const kernel::StripKernels& compile(const StripShape& shape) override { return *find(shape); }

 private:
  const kernel::StripKernels* find(const StripShape& shape) const {
    const auto found = std::ranges::find_if(strips_, [&](const CompiledStrips& own) {
      return own.number_bytes == shape.number_bytes && own.form == shape.form && own.coefficients == shape.coefficients;
    });
    return found == strips_.end() ? nullptr : found->kernels;
  }

  std::span<const CompiledStrips> strips_;
};

}  // namespace

Result<Solution> CompiledModel::solve(const Arrays& inputs, const SolveOptions& options, const Params& params) const {
  return capture([&] {
    const Stopwatch clock;
    const Binding data = bind_data(*parts_, inputs);
    const Description model = described(*parts_, parts_->whole, data, params);
    const bool has_globals = parts_->conditioned.functions != nullptr;
    Description without_globals = has_globals ? described(*parts_, parts_->conditioned, data, params) : Description();
    const Conditioned conditioned{&without_globals, parts_->conditioned.functions, parts_->global_fields,
                                  parts_->grid_field};
    const SolveOptions resolved = with_defaults(options, parts_->defaults);
    require_solvable(model, resolved);
    ReadyStrips strips(parts_->strips);
    Solution solution;
    with_threads(resolved.threads, [&] {
      solution = mrfc::solve(Problem(model, parts_->whole.functions), resolved, strips,
                             has_globals && !grid_obstacle(without_globals) ? &conditioned : nullptr,
                             [&] { return clock.seconds(); });
    });
    return solution;
  });
}

Result<Energy> CompiledModel::evaluate(const Arrays& inputs, const Arrays& labels, const Params& params) const {
  return capture([&] {
    const Description model = described(*parts_, parts_->whole, bind_data(*parts_, inputs), params);
    Energy energy;
    with_threads(0, [&] {
      const Problem problem(model, parts_->whole.functions);
      energy = evaluate_energy(problem, read_labeling(problem, labels));
    });
    return energy;
  });
}

}  // namespace mrfc
