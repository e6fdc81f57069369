// The methods of Model that read or write files.
#include <fmt/format.h>

#include <algorithm>

#include "compiler/api/state.h"
#include "runtime/io/file.h"
#include "runtime/io/models/export.h"
#include "runtime/io/models/uai_result.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {

namespace fs = std::filesystem;

Result<Array> Model::read_input(const std::string& name, const fs::path& path) const {
  return capture([&] {
    require_known(name, names_of(state_->inputs), "input");
    const InputDescription& input = *std::ranges::find(state_->inputs, name, &InputDescription::name);
    const bool is_label_map = input.axes.size() == 2 && input.type != ValueType::real;
    Shape shape;
    for (const Axis& axis : input.axes) shape.push_back(axis.dimension.empty() ? axis.size : unknown);
    const Array array = read_array(path, is_label_map ? Palette::grey_or_indices : Palette::colors, shape).value();
    return is_image_file(path) ? image_for(input, array, lower_case(path.extension().string()).starts_with(".tif"))
                               : array;
  });
}

Result<Array> Model::read_labels(const std::string& field, const fs::path& path) const {
  return capture([&] {
    check_field(field).value();
    const auto index = std::ranges::find(state_->field_names, field) - state_->field_names.begin();
    return read_array(path, Palette::indices, state_->field_shapes[index]).value();
  });
}

Result<Done> Model::check_output(const std::string& field, const fs::path& path) const {
  return capture([&] {
    check_field(field).value();
    check_output_path(path).value();
    const auto index = std::ranges::find(state_->field_names, field) - state_->field_names.begin();
    if (can_hold(path, state_->field_examples[index])) return Done{};
    throw Error(whole_file(path), fmt::format("this format cannot hold all the labels of '{}'", field),
                "a .npy file can hold them, and --view draws them");
  });
}

Result<Done> Model::convert(const Arrays& inputs, const fs::path& path) const {
  return capture([&] {
    if (!is_uai_file(path)) {
      throw usage_error("a model is converted to .uai or .LG", "either may be followed by .gz or .xz",
                        whole_file(path));
    }
    require_writable(path);
    Job job(*state_, inputs, Purpose::solve);
    require_discrete_for_uai(job.description());
    write_uai(path, to_network(Problem(job.description(), job.functions())));
    return Done{};
  });
}

Result<Done> Model::check_result_path(const fs::path& path, ResultKind kind) const {
  return capture([&] {
    const std::vector<std::string> extensions = kind == ResultKind::labeling ? std::vector<std::string>{".MPE", ".MAP"}
                                                                             : std::vector<std::string>{".MAR", ".PR"};
    if (std::ranges::count(extensions, "." + result_task(path)) == 0)
      throw usage_error("the name of this UAI result must end in " + listed(extensions), "", whole_file(path));
    if (state_->discrete_fields != state_->field_names)
      throw usage_error("a UAI result holds discrete labels, and this model has continuous ones", "", whole_file(path));
    require_writable(path);
    return Done{};
  });
}

Result<Done> Model::write_result(const Arrays& inputs, const Solution& solution, const fs::path& path) const {
  return capture([&] {
    check_result_path(path, ResultKind::labeling).value();
    Job job(*state_, inputs, Purpose::solve);
    const Problem problem(job.description(), job.functions());
    write_labeling_result(path, problem, read_labeling(problem, solution.fields));
    return Done{};
  });
}

Result<Done> Model::write_result(const Arrays& inputs, const Marginals& marginals, const fs::path& path) const {
  return capture([&] {
    check_result_path(path, ResultKind::marginals).value();
    Job job(*state_, inputs, Purpose::solve);
    write_marginals_result(path, Problem(job.description(), job.functions()), marginals);
    return Done{};
  });
}

}  // namespace mrfc
