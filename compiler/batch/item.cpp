#include "compiler/batch/item.h"

#include <fmt/format.h>

#include "compiler/batch/listing.h"
#include "compiler/jit/digest.h"
#include "runtime/io/file.h"
#include "runtime/support/error.h"
#include "runtime/support/stopwatch.h"

namespace mrfc {
namespace {

template <class T>
std::string text_of(const std::optional<T>& option) {
  return option ? fmt::to_string(*option) : "";
}

/// The path is left out, so that a folder of work can be moved. The extension decides what the bytes mean.
std::string digest_of_file(const std::filesystem::path& path) {
  return digest(read_file(path)) + path.extension().string();
}

/// Of all that the result depends on. The number of threads is not among that.
std::string digest_of_work(const Model& model, const BatchItem& item, const SolveOptions& options) {
  const auto [name, spec, params] = model.source();
  std::string text =
      fmt::format("{} {} {} {} {} {} {} {}\n", digest(spec), text_of(options.solver), text_of(options.gap),
                  text_of(options.target), text_of(options.time_limit), text_of(options.iterations),
                  text_of(options.seed), static_cast<int>(options.precision));
  for (const auto& [param, value] : params) text += fmt::format("param {} {}\n", param, value.text);
  for (const auto& [input, path] : item.inputs) text += fmt::format("input {} {}\n", input, digest_of_file(path));
  for (const auto& [field, path] : item.init) text += fmt::format("init {} {}\n", field, digest_of_file(path));
  for (const auto& [field, labels] : options.init) {
    const std::string bytes = labels.visit(
        [](auto values) { return std::string(reinterpret_cast<const char*>(values.data()), values.size_bytes()); });
    text += fmt::format("start {} {}\n", field, digest(bytes));
  }
  for (const auto& [field, path] : item.outputs) text += fmt::format("output {}\n", field);
  return digest(text);
}

std::string fingerprint(std::string work, const BatchItem& item) {
  for (const std::string& path : written_by(item)) work += " " + digest_of_file(path);
  return digest(work);
}

bool still_holds(const ItemResult& earlier, const std::string& work, const BatchItem& item) {
  if (earlier.fingerprint.empty()) return false;
  const Result<std::string> now = capture([&] { return fingerprint(work, item); });
  return now && now.value() == earlier.fingerprint;
}

ItemResult solve_item(const Model& shared, const BatchItem& item, SolveOptions options, ItemResult earlier) {
  const Stopwatch running;
  const Model model = shared.with({item.params.begin(), item.params.end()}).value();
  // Taken before the files are read, so that one that changes meanwhile counts as changed.
  const std::string work = digest_of_work(model, item, options);
  if (still_holds(earlier, work, item)) {
    earlier.status = ItemStatus::kept;
    return earlier;
  }
  for (const std::string& path : written_by(item)) {
    make_folder_for(path);
    check_output_path(path).value();
  }
  for (const auto& [field, path] : item.outputs) model.check_output(field, path).value();
  Arrays inputs;
  for (const auto& [input, path] : item.inputs) inputs[input] = model.read_input(input, path).value();
  for (const auto& [field, path] : item.init) options.init[field] = model.read_labels(field, path).value();
  const auto [fields, summary] = model.solve(inputs, options).value();
  if (summary.stop_reason == StopReason::cancelled) return {};
  for (const auto& [field, path] : item.outputs) write_array(path, fields.at(field)).value();
  if (!item.view.empty()) write_array(item.view, model.draw(inputs, fields).value()).value();
  return {.status = ItemStatus::done,
          .energy = summary.energy.total,
          .lower_bound = summary.lower_bound,
          .optimal = summary.optimal,
          .solver = summary.solver,
          .iterations = summary.iterations,
          .stop_reason = to_string(summary.stop_reason),
          .seconds = running.seconds(),
          .fingerprint = fingerprint(work, item)};
}

}  // namespace

void make_folder_for(const std::filesystem::path& file) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
}

ItemResult run_item(const Model& model, const BatchItem& item, const SolveOptions& options, const ItemResult& earlier) {
  if (!item.error.empty()) return {.status = ItemStatus::failed, .error = item.error};
  const Result<ItemResult> result = capture([&] { return solve_item(model, item, options, earlier); });
  return result ? result.value() : ItemResult{.status = ItemStatus::failed, .error = to_string(result.diagnostics())};
}

}  // namespace mrfc
