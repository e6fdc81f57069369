#include "compiler/batch/listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "compiler/batch/pattern.h"
#include "compiler/check/check.h"
#include "mrfc/manifest.h"
#include "runtime/io/file.h"
#include "runtime/support/error.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

constexpr std::string_view placeholder = "{name}";
constexpr std::string_view init_prefix = "init.";

/// The path for an item. Its name never leads to another folder.
std::string path_for(std::string path, std::string name) {
  std::ranges::replace(name, '/', '_');
  if (name == "." || name == "..") std::ranges::fill(name, '_');
  for (auto at = path.find(placeholder); at != std::string::npos; at = path.find(placeholder, at + name.size()))
    path.replace(at, placeholder.size(), name);
  return path;
}

/// A file of each item that a pattern finds.
struct Pattern {
  Files BatchItem::* files;
  std::string key;
  std::string text;
};

std::vector<Pattern> patterns_of(const BatchRequest& request) {
  std::vector<Pattern> patterns;
  for (const auto& [input, path] : request.inputs) {
    if (is_pattern(path)) patterns.push_back({&BatchItem::inputs, input, path});
  }
  for (const auto& [field, path] : request.init) {
    if (is_pattern(path)) patterns.push_back({&BatchItem::init, field, path});
  }
  return patterns;
}

/// Files belong together where their wildcards stand for the same text, so a missing one shifts no other.
std::vector<BatchItem> items_of_patterns(const std::vector<Pattern>& patterns) {
  std::map<Wildcards, BatchItem> found;
  for (const Pattern& pattern : patterns) {
    for (const auto& [wildcards, path] : files_matching(pattern.text))
      (found[wildcards].*pattern.files)[pattern.key] = path;
  }
  std::vector<BatchItem> items;
  for (auto& [wildcards, item] : found) {
    item.name = fmt::to_string(fmt::join(wildcards, "_"));
    if (item.name.empty()) item.name = "_";
    for (const Pattern& pattern : patterns) {
      if ((item.*pattern.files).contains(pattern.key)) continue;
      item.error += Error(whole_file(pattern.text), fmt::format("this pattern has no file for '{}'", item.name)).what();
    }
    items.push_back(std::move(item));
  }
  if (std::ranges::none_of(items, [](const BatchItem& item) { return item.error.empty(); }))
    throw usage_error("no files of these patterns belong together",
                      "in the files of one item, the wildcards must stand for the same text");
  return items;
}

/// Names them by the first input whose files all differ in their stems, or else by their rows.
void name_items(const Model& model, std::vector<BatchItem>& items) {
  const auto stem = [](const BatchItem& item, const std::string& input) {
    return item.inputs.contains(input) ? std::filesystem::path(item.inputs.at(input)).stem().string() : "";
  };
  const std::vector<std::string> inputs = model.input_names();
  const auto telling = std::ranges::find_if(inputs, [&](const std::string& input) {
    std::set<std::string> taken;
    return std::ranges::all_of(items, [&](const BatchItem& item) {
      return taken.insert(item.name.empty() ? stem(item, input) : item.name).second;
    });
  });
  for (std::size_t row = 0; row < items.size(); ++row) {
    BatchItem& item = items[row];
    if (item.name.empty() && telling != inputs.end()) item.name = stem(item, *telling);
    if (item.name.empty()) item.name = std::to_string(row + 1);
  }
}

std::vector<BatchItem> items_of_manifest(const Model& model, const std::string& manifest) {
  const std::vector<std::string> inputs = model.input_names();
  std::vector<std::string> files = inputs;
  for (const std::string& field : model.field_names())
    files.insert(files.end(), {field, std::string(init_prefix) + field});
  std::vector<std::string> values = model.param_names();
  if (std::ranges::count(files, "name") + std::ranges::count(values, "name") == 0) values.emplace_back("name");
  std::vector<BatchItem> items;
  for (const ManifestRow& row : read_manifest(manifest, files, values).value()) {
    BatchItem& item = items.emplace_back();
    for (const auto& [column, cell] : row.cells) {
      if (std::ranges::count(inputs, column) > 0) {
        item.inputs[column] = cell;
      } else if (std::ranges::count(model.field_names(), column) > 0) {
        item.outputs[column] = cell;
      } else if (std::ranges::count(model.param_names(), column) > 0) {
        item.params[column] = cell;
      } else if (column.starts_with(init_prefix)) {
        item.init[column.substr(init_prefix.size())] = cell;
      } else {
        item.name = cell;
      }
    }
  }
  name_items(model, items);
  return items;
}

void add_shared(const Files& shared, const std::vector<Pattern>& patterns, Files& own) {
  for (const auto& [key, path] : shared) {
    if (std::ranges::count(patterns, path, &Pattern::text) == 0) own.emplace(key, path);
  }
}

/// Throws once what would make every item fail: a shared file that cannot be read, or an input that none is given.
void require_inputs(const Model& model, const BatchRequest& request, const std::vector<BatchItem>& items) {
  for (const Files* files : {&request.inputs, &request.init}) {
    for (const auto& [key, path] : *files) {
      if (!is_pattern(path)) read_file(path, 1);
    }
  }
  const auto [name, text, params] = model.source();
  ParamOverrides overrides;
  for (const auto& [param, value] : params) overrides[param] = value.text;
  std::vector<InputDescription> absent = check(parse_spec(name, text), overrides, {})->description.inputs;
  std::erase_if(absent, [&](const InputDescription& input) {
    return input.fill ||
           std::ranges::any_of(items, [&](const BatchItem& item) { return item.inputs.contains(input.name); });
  });
  bind_inputs(absent, {}, MissingInputs::refuse);
}

/// The next run would take such an output for an item.
void refuse_matching_output(const std::vector<Pattern>& patterns, const std::string& output) {
  const auto full = [](const std::string& path) {
    std::error_code ignored;
    return std::filesystem::absolute(path, ignored).lexically_normal().string();
  };
  for (const Pattern& pattern : patterns) {
    if (!match_pattern(full(pattern.text), full(output))) continue;
    throw usage_error(fmt::format("this output would be taken for an input, as it matches '{}'", pattern.text),
                      "write the outputs to a folder of their own", whole_file(output));
  }
}

}  // namespace

std::vector<std::string> written_by(const BatchItem& item) {
  std::vector<std::string> paths;
  for (const auto& [field, path] : item.outputs) paths.push_back(path);
  if (!item.view.empty()) paths.push_back(item.view);
  return paths;
}

std::vector<BatchItem> list_items(const Model& model, const BatchRequest& request) {
  if (!model.is_spec()) throw usage_error("a batch needs a spec, since a UAI or dd file has no inputs or params");
  for (const auto& [input, path] : request.inputs) require_known(input, model.input_names(), "input");
  for (const Files* files : {&request.init, &request.outputs}) {
    for (const auto& [field, path] : *files) model.check_field(field).value();
  }
  const std::vector<Pattern> patterns = patterns_of(request);
  if (request.manifest.empty() == patterns.empty())
    throw usage_error(patterns.empty() ? "a batch needs a manifest or file patterns"
                                       : "a batch takes a manifest or patterns, not both",
                      patterns.empty() ? "put a pattern in quotes, as in -i 'image=photos/*.png'" : "");
  std::vector<BatchItem> items =
      patterns.empty() ? items_of_manifest(model, request.manifest) : items_of_patterns(patterns);
  std::set<std::string> names;
  for (BatchItem& item : items) {
    if (!names.insert(item.name).second)
      throw Error(whole_file(request.manifest), fmt::format("two items are named '{}'", item.name));
    add_shared(request.inputs, patterns, item.inputs);
    add_shared(request.init, patterns, item.init);
    for (const auto& [field, path] : request.outputs) item.outputs.emplace(field, path_for(path, item.name));
    item.view = path_for(request.view, item.name);
    for (const std::string& output : written_by(item)) refuse_matching_output(patterns, output);
  }
  refuse_matching_output(patterns, request.summary);
  require_inputs(model, request, items);
  return items;
}

}  // namespace mrfc
