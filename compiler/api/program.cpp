#include "compiler/api/program.h"

#include "compiler/emit/emit.h"
#include "compiler/plan/globals.h"
#include "runtime/solvers/grid/grid_stencil.h"

namespace mrfc {
namespace {

Program lower_checked(std::unique_ptr<TypedModel> model, Purpose purpose) {
  Program program{std::move(model)};
  try {
    program.structure = analyze(*program.model);
    program.plan = make_plan(*program.model, program.structure, purpose);
    program.source = emit_model(*program.model, program.structure, program.plan);
    return program;
  } catch (const SpecError& error) {
    throw Error(program.model->source->locate(error.span), error.message, error.hint);
  }
}

}  // namespace

Program lower(const Spec& spec, const ParamOverrides& params, const Binding& data, Purpose purpose) {
  return lower_checked(check(spec, params, data), purpose);
}

std::optional<Program> lower_conditioned(const Program& whole, const Spec& spec, const ParamOverrides& params,
                                         const Binding& data, Purpose purpose) {
  const std::optional<GlobalFields> globals = find_global_fields(whole.model->description);
  if (!globals) return std::nullopt;
  std::unique_ptr<TypedModel> model = check(spec, params, data);
  turn_into_params(*model, *globals);
  Program program = lower_checked(std::move(model), purpose);
  if (grid_obstacle(program.model->description)) return std::nullopt;
  return program;
}

}  // namespace mrfc
