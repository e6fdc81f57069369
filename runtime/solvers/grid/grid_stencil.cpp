#include "runtime/solvers/grid/grid_stencil.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "runtime/kernel/strip_abi.h"

namespace mrfc {
namespace {

constexpr std::int64_t max_grid_labels = 1024;
constexpr int max_cut_directions = 64;

bool is_adjacent(const GridStep& step) {
  const auto [planes, rows, columns] = forward_step(step);
  if (planes != 0) return planes == 1 && rows == 0 && columns == 0;
  return std::max(rows, std::abs(columns)) == 1;
}

std::optional<std::string> term_obstacle(const Description& model, const TermDescription& term, bool is_cut) {
  const Domain& domain = term.domain;
  const bool is_fixed = std::ranges::all_of(term.members, [](const Member& member) { return member.variable != none; });
  if (term.members.empty()) return std::nullopt;
  if (term.members.size() > 2 || !is_fixed) return "does not read one site or a fixed pair";
  if (term.members.size() == 1) {
    return domain.kind == Domain::Kind::sites && term.members[0].is_own()
               ? std::nullopt
               : std::optional("reads the label of another site");
  }
  if (domain.kind != Domain::Kind::sites) {
    const NeighborhoodDescription& neighborhood = model.neighborhoods[domain.neighborhood];
    if (domain.kind == Domain::Kind::triangles || neighborhood.kind != NeighborhoodDescription::Kind::offsets) {
      return "is over a list of cliques";
    }
    if (neighborhood.wrap) return "wraps around";
  }
  const Shape& shape = model.sites[model.fields[0].sites].shape;
  const auto is_taken = [&](const GridStep& step) { return is_adjacent(step) || (is_cut && fits(step, shape)); };
  if (!std::ranges::all_of(member_steps(model, term), is_taken)) return "joins sites that are not adjacent";
  if (term.products.empty()) return "is not a weight times a function of the labels";
  return std::nullopt;
}

}  // namespace

std::vector<GridStep> member_steps(const Description& model, const TermDescription& term) {
  const Member& first = term.members[0];
  const Member& second = term.members[1];
  const std::size_t rank = first.offset.size();
  const bool over_sites = term.domain.kind == Domain::Kind::sites;
  std::vector<GridStep> steps;
  for (const Offset& offset :
       over_sites ? std::vector<Offset>{Offset(rank)} : model.neighborhoods[term.domain.neighborhood].offsets) {
    GridStep& step = steps.emplace_back();
    for (std::size_t axis = 0; axis < rank; ++axis) {
      step[3 - rank + axis] =
          (second.variable - first.variable) * offset[axis] + second.offset[axis] - first.offset[axis];
    }
  }
  return steps;
}

bool fits(const GridStep& step, const Shape& shape) {
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != unknown && std::abs(step[3 - shape.size() + axis]) >= shape[axis]) return false;
  }
  return step != GridStep{};
}

GridStep forward_step(GridStep step) { return step < GridStep{} ? GridStep{-step[0], -step[1], -step[2]} : step; }

std::vector<GridStep> grid_directions(const Description& model) {
  std::set<GridStep> directions;
  for (const TermDescription& term : model.terms) {
    if (term.members.size() != 2) continue;
    for (const GridStep& step : member_steps(model, term)) directions.insert(forward_step(step));
  }
  return {directions.begin(), directions.end()};
}

std::optional<std::string> grid_obstacle(const Description& model, GridSolver solver) {
  if (model.fields.size() != 1) return "there are several fields";
  const FieldDescription& field = model.fields[0];
  const SitesDescription& sites = model.sites[field.sites];
  if (sites.kind != SitesDescription::Kind::grid || sites.width < 2 || sites.width > 3) {
    return "the sites are not a 2-D or 3-D grid";
  }
  if (!field.is_discrete()) return "the labels are continuous";
  if (field.counts_uses()) return "'unique' and 'usage_cost' tie all sites together";
  if (field.label_count > max_grid_labels) return fmt::format("there are more than {} labels", max_grid_labels);
  const bool is_cut = solver == GridSolver::cut && field.label_count == 2;
  for (const TermDescription& term : model.terms) {
    if (const auto obstacle = term_obstacle(model, term, is_cut)) return fmt::format("'{}' {}", term.name, *obstacle);
  }
  const auto directions = std::ssize(grid_directions(model));
  const auto long_axes =
      std::ranges::count_if(sites.shape, [](std::int64_t extent) { return extent == unknown || extent > 1; });
  if (directions < 2 || long_axes < 2 || std::ranges::count(sites.shape, 0) > 0) return "the sites form chains";
  const int most = is_cut ? max_cut_directions : kernel::max_directions;
  if (directions > most) return fmt::format("a site has more than {} neighbors", 2 * most);
  return std::nullopt;
}

}  // namespace mrfc
