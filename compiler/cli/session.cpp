#include "compiler/cli/session.h"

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

Params params_of(const SharedArguments& arguments) {
  Params params(arguments.params.begin(), arguments.params.end());
  if (!arguments.params_file.empty()) params.merge(read_params(arguments.params_file).value());
  return params;
}

}  // namespace

Options SharedArguments::options() {
  return {{"spec", &spec, "FILE", "A spec in YAML, a library model, or a UAI or dd file", true},
          {"-i,--input", &inputs, "NAME=FILE", "An input, as .png, .jpg, .tif, .pgm, .ppm, .pfm,\n.npy, .csv or .tsv"},
          {"--set", &params, "NAME=VALUE", "A new value for a param"},
          {"--params", &params_file, "FILE", "New values from a file, as 'mrfc learn' writes it"},
          {"--evidence", &evidence, "FILE", "The observed labels of a UAI file"},
          {"--cpu", &cpu, "LEVEL", "Compile for x86-64, or for x86-64-v2 to -v4"},
          {"--threads", &threads, "N", "Threads to use (default: one for each core)"},
          {"--json", &json, "", "Print the result as one JSON object"}};
}

Session::Session(SharedArguments arguments)
    : arguments_(std::move(arguments)),
      params_(params_of(arguments_)),
      model_(load(arguments_.spec, params_,
                  {.cpu = arguments_.cpu, .evidence = arguments_.evidence, .keeps_memory = false})
                 .value()) {
  (model_.is_spec() ? seconds_.compile : seconds_.load) = elapsed();
  protect(arguments_.spec, model_.is_spec() ? "the spec" : "the model");
  if (!arguments_.params_file.empty()) protect(arguments_.params_file, "the file of params");
  if (!arguments_.evidence.empty()) protect(arguments_.evidence, "the evidence");
  for (const auto& [name, path] : arguments_.inputs) protect(path, fmt::format("the input '{}'", name));
}

void Session::protect(const std::string& path, const std::string& role) { taken_[role] = path; }

void Session::protect_start(const Named& labels) {
  for (const auto& [name, path] : labels) protect(path, fmt::format("the starting labels of '{}'", name));
}

void Session::claim_output(const std::string& path) {
  const auto clash = std::ranges::find_if(taken_, [&](const auto& entry) { return is_same_file(entry.second, path); });
  if (clash != taken_.end()) {
    throw usage_error("this output would overwrite " + clash->first, "choose another name", {.file = path});
  }
  protect(path, "the output " + path);
}

void Session::claim_arrays(const Named& files) {
  for (const auto& [field, path] : files) {
    model_.check_field(field).value();
    check_output_path(path).value();
    claim_output(path);
  }
}

void Session::claim_labels(const Named& files) {
  claim_arrays(files);
  for (const auto& [field, path] : files) model_.check_output(field, path).value();
}

void Session::claim_picture(const std::string& path) {
  if (path.empty()) return;
  check_output_path(path).value();
  claim_output(path);
}

void Session::claim_result(const std::string& path, ResultKind kind) {
  if (path.empty()) return;
  model_.check_result_path(path, kind).value();
  claim_output(path);
}

Arrays Session::read_all(const Named& files, Result<Array> (Model::*read)(const std::string&, const fs::path&) const) {
  const double before = elapsed();
  Arrays arrays;
  Diagnostics errors;
  for (const auto& [name, path] : files) {
    const Result<Array> array = (model_.*read)(name, path);
    if (array) arrays[name] = array.value();
    std::ranges::copy(array.diagnostics(), std::back_inserter(errors));
  }
  if (!errors.empty()) throw Error(errors);
  seconds_.load += elapsed() - before;
  return arrays;
}

Arrays Session::read_inputs() { return read_all(arguments_.inputs, &Model::read_input); }

Arrays Session::read_labels(const Named& files) { return read_all(files, &Model::read_labels); }

void Session::note(const Result<Done>& written) {
  std::ranges::copy(written.diagnostics(), std::back_inserter(held_back_));
}

void Session::write_arrays(const Named& files, const Arrays& arrays) {
  for (const auto& [field, path] : files) note(write_array(path, arrays.at(field)));
}

void Session::write_picture(const std::string& path, const Arrays& inputs, const Arrays& fields) {
  const Result<Array> picture = model_.draw(inputs, fields);
  note(picture ? write_array(path, picture.value()) : Error(picture.diagnostics()));
}

void print(const std::string& text) {
  if (std::fputs(text.c_str(), stdout) < 0 || std::fflush(stdout) != 0) throw Error("cannot write to standard output");
}

void Session::finish(const std::string& report) const {
  print(report);
  if (!held_back_.empty()) throw Error(held_back_);
}

Seconds Session::seconds(double compile, std::optional<double> solve) const {
  Seconds seconds{.compile = seconds_.compile + compile, .load = seconds_.load, .total = elapsed()};
  seconds.solve = solve.value_or(seconds.total - seconds.compile - seconds.load);
  return seconds;
}

}  // namespace mrfc::cli
