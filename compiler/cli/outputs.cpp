#include "compiler/cli/outputs.h"

#include <fmt/format.h>

#include <algorithm>

namespace mrfc::cli {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  return fs::equivalent(a, b, ignored) || fs::weakly_canonical(fs::absolute(a, ignored), ignored) ==
                                              fs::weakly_canonical(fs::absolute(b, ignored), ignored);
}

}  // namespace

void check_outputs(const Model& model, const Arguments& arguments) {
  std::vector<std::string> paths;
  for (const auto& [field, path] : arguments.outputs) {
    model.check_field(field).value();
    paths.push_back(path);
  }
  if (!arguments.picture.empty()) paths.push_back(arguments.picture);
  Files taken{{"the spec", arguments.spec}};
  for (const auto& [name, path] : arguments.inputs) taken[fmt::format("the input '{}'", name)] = path;
  for (const auto& [name, path] : arguments.labels) taken[fmt::format("the starting labels of '{}'", name)] = path;
  for (const std::string& path : paths) {
    check_output_path(path).value();
    const auto clash = std::ranges::find_if(taken, [&](const auto& entry) { return is_same_file(entry.second, path); });
    if (clash != taken.end()) {
      throw Error(
          Diagnostics{{{.file = path}, "this output would overwrite " + clash->first, "choose another name", true}});
    }
    taken["the output " + path] = path;
  }
}

Diagnostics write_outputs(const Model& model, const Arguments& arguments, const Solution& solution) {
  Diagnostics errors;
  const auto note = [&](const Result<Done>& result) {
    std::ranges::copy(result.diagnostics(), std::back_inserter(errors));
  };
  for (const auto& [field, path] : arguments.outputs) note(write_array(path, solution.fields.at(field)));
  if (!arguments.picture.empty()) note(write_picture(arguments.picture, solution.fields.at(model.field_names()[0])));
  return errors;
}

}  // namespace mrfc::cli
