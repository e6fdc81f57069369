#include "compiler/check/check.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/check/constants.h"
#include "compiler/check/sections.h"
#include "compiler/limits.h"
#include "runtime/solvers/solve.h"
#include "runtime/support/error.h"

namespace mrfc {
namespace {

void declare_defines(Context& context, const Yaml* section) {
  for (const Yaml::Entry& entry : named_entries(context.reporter, section, "'define'")) {
    context.attempt([&] {
      const Signature signature = parse_signature(*entry.key);
      context.declare(signature.name.text, signature.name.span, Symbol::Kind::define,
                      static_cast<int>(context.defines.size()));
      Define& define = context.defines.emplace_back(Define{signature});
      for (auto formal = signature.formals.begin(); formal != signature.formals.end(); ++formal) {
        require_name(formal->text, formal->span);
        if (std::ranges::find(signature.formals, formal->text, &Token::text) == formal) continue;
        throw SpecError{formal->span, fmt::format("'{}' is bound twice", formal->text)};
      }
      define.body = parse_expression(*entry.value);
    });
  }
}

/// A define that is used has been checked there, with its arguments.
void check_unused_defines(Context& context) {
  for (Define& define : context.defines) {
    if (!define.is_used) Expressions(context, "").check_alone(define);
  }
}

void check_solver(Context& context, const Yaml& section, Span span) {
  const Entries entries(context.reporter, section, "'solver'", span,
                        {"name", "gap", "iterations", "time_limit", "seed"});
  SolveOptions& defaults = context.model.defaults;
  const auto read = [&](const char* key, const auto& action) {
    if (const Yaml* node = entries.find(key))
      context.attempt([&] { action(*node, fmt::format("the solver's {}", key)); });
  };
  read("name", [&](const Yaml& node, const std::string&) {
    defaults.solver = solver_names()[choice_of(node, solver_names(), "solver")];
  });
  read("gap",
       [&](const Yaml& node, const std::string& place) { defaults.gap = check_number(context, node, place, 0); });
  read("time_limit", [&](const Yaml& node, const std::string& place) {
    defaults.time_limit = check_number(context, node, place, 0);
  });
  read("iterations", [&](const Yaml& node, const std::string& place) {
    defaults.iterations = check_whole(context, node, place, 1, std::numeric_limits<int>::max()).value;
  });
  read("seed", [&](const Yaml& node, const std::string& place) {
    defaults.seed = check_whole(context, node, place, 0, std::int64_t{1} << 53).value;
  });
}

void check_sections(Context& context, const Yaml& root, const ParamOverrides& params) {
  const Entries spec(context.reporter, root, "the spec", {root.span.begin, root.span.begin + 1},
                     {"name", "description", "params", "inputs", "sites", "labels", "neighborhoods", "define",
                      "potentials", "temperature", "solver"});
  const auto step = [&](const std::function<void()>& action) { context.attempt(action); };
  if (const Yaml* name = spec.find("name")) step([&] { context.model.name = text_of(*name, "text"); });
  if (const Yaml* summary = spec.find("description")) step([&] { context.model.summary = text_of(*summary, "text"); });
  step([&] { check_params_and_inputs(context, spec.find("params"), spec.find("inputs"), params); });
  step([&] { declare_topology(context, spec.find("sites"), spec.find("neighborhoods")); });
  step([&] { declare_fields(context, spec.find("labels")); });
  step([&] { declare_defines(context, spec.find("define")); });
  step([&] { check_topology(context); });
  step([&] { check_fields(context); });
  step([&] { check_wheres(context); });
  step([&] { check_inits(context); });
  step([&] { check_potentials(context, spec.find("potentials"), spec.find("temperature")); });
  step([&] { check_unused_defines(context); });
  if (const Yaml* solver = spec.find("solver")) step([&] { check_solver(context, *solver, spec.key_span("solver")); });
  for (const char* key : {"sites", "labels", "potentials"}) {
    step([&] {
      const Yaml& section = spec.require(key);
      const bool is_empty =
          section.kind == Yaml::Kind::empty || (section.kind == Yaml::Kind::mapping && section.entries.empty());
      if (is_empty) throw SpecError{spec.key_span(key), fmt::format("'{}' is empty", key)};
    });
  }
}

}  // namespace

Spec parse_spec(std::string name, std::string text) {
  if (text.size() > limits::spec_bytes) {
    throw Error(whole_file(name), fmt::format("a spec has at most {} bytes", limits::spec_bytes),
                "pass large tables as inputs");
  }
  if (text.find('\0') != std::string::npos)
    throw Error(whole_file(name), "this is not UTF-8 text", "a spec is a YAML file, saved as UTF-8");
  const auto source = std::make_shared<const Source>(std::move(name), std::move(text));
  try {
    const Yaml::Pointer root = parse_yaml(*source);
    if (root->kind == Yaml::Kind::empty) throw Error(whole_file(source->name()), "the spec is empty");
    return {source, root};
  } catch (const SpecError& error) {
    throw Error(source->locate(error.span), error.message, error.hint);
  }
}

std::unique_ptr<TypedModel> check(const Spec& spec, const ParamOverrides& params, const Binding& data) {
  auto model = std::make_unique<TypedModel>();
  model->source = spec.source;
  Context context(*model, data);
  context.attempt([&] { check_sections(context, *spec.root, params); });
  context.reporter.throw_errors();
  return model;
}

}  // namespace mrfc
