#include "compiler/api/program.h"

#include "compiler/emit/emit.h"

namespace mrfc {

Program lower(const Spec& spec, const ParamOverrides& params, const Binding& data, Purpose purpose) {
  try {
    Program program;
    program.model = check(spec, params, data);
    program.structure = analyze(*program.model);
    program.plan = make_plan(*program.model, program.structure, purpose);
    program.source = emit_model(*program.model, program.structure, program.plan);
    return program;
  } catch (const SpecError& error) {
    throw Error(spec.source->locate(error.span), error.message, error.hint);
  }
}

}  // namespace mrfc
