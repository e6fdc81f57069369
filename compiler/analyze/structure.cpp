#include "compiler/analyze/structure.h"

#include <algorithm>

#include "compiler/analyze/cliques.h"
#include "compiler/analyze/products.h"

namespace mrfc {
namespace {

bool is_homogeneous(const Description& model, int sites) {
  const SitesDescription& set = model.sites[sites];
  if (set.kind == SitesDescription::Kind::cliques)
    return is_homogeneous(model, model.neighborhoods[set.neighborhood].sites);
  return set.kind == SitesDescription::Kind::grid;
}

const char* class_of(const Description& model, const FieldDescription& field) {
  if (is_homogeneous(model, field.sites)) return field.is_discrete() ? "LP2" : "LP1";
  return field.is_discrete() ? "LP3" : "LP4";
}

}  // namespace

Structure analyze(TypedModel& model) {
  Description& description = model.description;
  Structure structure;
  for (const FieldDescription& field : description.fields)
    structure.field_classes.emplace_back(class_of(description, field));
  for (int term = 0; term < std::ssize(description.terms); ++term) {
    Clique& clique = structure.cliques.emplace_back(infer_clique(model, term));
    const std::vector<Member>& members = description.terms[term].members;
    const auto is_discrete = [&](const Member& member) { return description.fields[member.field].is_discrete(); };
    if (members.size() == 2 && std::ranges::all_of(members, is_discrete))
      clique.products = factor(model.ir, clique.cost);
  }
  return structure;
}

}  // namespace mrfc
