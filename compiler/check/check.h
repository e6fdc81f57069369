// From a parsed spec to a typed model.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "compiler/check/model.h"
#include "compiler/parse/yaml.h"
#include "runtime/model/binding.h"

namespace mrfc {

/// New values for params, each written as it would be in the spec.
using ParamOverrides = std::map<std::string, std::string>;

struct Spec {
  std::shared_ptr<const Source> source;
  Yaml::Pointer root;
};

/// Throws if the text is not YAML.
Spec parse_spec(std::string name, std::string text);

/// Throws every independent error. What depends on inputs that `data` lacks is left unknown and goes unchecked.
std::unique_ptr<TypedModel> check(const Spec& spec, const ParamOverrides& params, const Binding& data);

}  // namespace mrfc
