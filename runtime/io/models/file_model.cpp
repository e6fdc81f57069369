#include "runtime/io/models/file_model.h"

#include "runtime/io/compression.h"
#include "runtime/io/models/dd.h"
#include "runtime/io/models/uai.h"
#include "runtime/io/models/uai_model.h"
#include "runtime/support/error.h"

namespace mrfc {

FileModel::FileModel(const std::filesystem::path& path, std::int64_t sites, std::int64_t labels)
    : name(path.filename().string()) {
  description.sites.push_back({.name = "variables", .location = whole_file(path), .shape = {sites}});
  description.fields.push_back({.name = "x", .location = whole_file(path), .sites = 0, .label_count = labels});
}

int FileModel::add_array(Array array) {
  description.inputs.push_back({.name = name});
  description.arrays.push_back(std::move(array));
  return static_cast<int>(description.arrays.size()) - 1;
}

TermDescription& FileModel::add_term(const std::string& term_name, const kernel::Function& function, int scopes) {
  TermDescription term{term_name, field().location, {.sites = 0}};
  const int order = scopes == none ? 1 : static_cast<int>(description.arrays[scopes].shape()[1]);
  if (scopes != none) {
    term.domain.kind = Domain::Kind::neighbors;
    term.domain.neighborhood = static_cast<int>(description.neighborhoods.size());
    description.neighborhoods.push_back({.name = term_name,
                                         .location = term.location,
                                         .kind = NeighborhoodDescription::Kind::edges,
                                         .sites = 0,
                                         .arity = order,
                                         .array = scopes});
  }
  for (int member = 0; member < order; ++member)
    term.members.push_back({.field = 0, .variable = member, .offset = {0}});
  term.function = static_cast<int>(functions.size());
  functions.push_back(function);
  return description.terms.emplace_back(std::move(term));
}

bool is_model_file(const std::filesystem::path& path) { return is_uai_file(path) || inner_extension(path) == ".dd"; }

FileModel read_model_file(const std::filesystem::path& path, const std::filesystem::path& evidence) {
  if (!is_uai_file(path)) return read_dd(path);
  UaiNetwork network = read_uai(path);
  std::vector<int> observed =
      evidence.empty() ? std::vector(network.label_counts.size(), none) : read_evidence(evidence, network.label_counts);
  return to_model(path, std::move(network), std::move(observed));
}

}  // namespace mrfc
