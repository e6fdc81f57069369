#include "runtime/probability/lattice.h"

#include <algorithm>
#include <cmath>

#include "runtime/kernel/scalar.h"
#include "runtime/solvers/graph/factor_graph.h"
#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

constexpr std::int64_t most_labels = 1024;
constexpr std::size_t most_directions = 64;

/// Whether a pair term wraps around, or nothing if it does not lie along fixed steps.
std::optional<bool> wrapping_of(const Description& model, const TermDescription& term) {
  if (term.products.empty() || std::ranges::count(term.members, none, &Member::variable) > 0) return std::nullopt;
  if (term.domain.kind == Domain::Kind::sites) return false;
  const NeighborhoodDescription& neighborhood = model.neighborhoods[term.domain.neighborhood];
  if (term.domain.kind == Domain::Kind::triangles || neighborhood.kind != NeighborhoodDescription::Kind::offsets)
    return std::nullopt;
  return neighborhood.wrap;
}

/// What the split tables of a site's pairs add to the cost of its label 1.
double split_cost(const Lattice& lattice, int slot) {
  const GridStep site = lattice.site_at(slot);
  double cost = 0;
  for (std::size_t direction = 0; direction < lattice.splits.size(); ++direction) {
    const GridEdges& edges = lattice.pairs.directions[direction];
    const GridStep back{-edges.step[0], -edges.step[1], -edges.step[2]};
    cost += lattice.splits[direction].first * Lattice::weight(edges, slot, lattice.slot_after(site, edges.step)) +
            lattice.splits[direction].second * Lattice::weight(edges, lattice.slot_after(site, back), slot);
  }
  return cost;
}

}  // namespace

GridStep Lattice::site_at(int slot) const {
  const int row = slot / pairs.extent[2];
  return {row / pairs.extent[1], row % pairs.extent[1], slot % pairs.extent[2]};
}

double Lattice::weight(const GridEdges& edges, int slot, int other) {
  if (slot == none || other == none || (edges.mask && !(edges.mask[slot] && edges.mask[other]))) return 0;
  return edges.weights.empty() ? edges.greatest_weight : edges.weights[slot];
}

int Lattice::slot_after(const GridStep& site, const GridStep& step) const {
  kernel::Int slot = 0;
  for (std::size_t axis = 0; axis < site.size(); ++axis) {
    const int at = site[axis] + step[axis];
    if (!wraps && !kernel::in_range(at, pairs.extent[axis])) return none;
    slot = slot * pairs.extent[axis] + kernel::wrap_index(at, pairs.extent[axis]);
  }
  return static_cast<int>(slot);
}

bool Lattice::is_wide() const {
  // Unit steps along two axes make a plane, whose tree width is its shorter side.
  std::vector<int> sides;
  for (const GridEdges& edges : pairs.directions) {
    const auto axis = std::ranges::find(edges.step, 1) - edges.step.begin();
    if (axis == 3 || std::ranges::count(edges.step, 0) != 2) continue;
    // A few missing pairs leave it about as wide.
    std::int64_t missing =
        std::ranges::count(edges.weights, 0) - (edges.weights.empty() ? 0 : pairs.site_count() / pairs.extent[axis]);
    if (edges.weights.empty() && edges.mask) missing = 2 * std::count(edges.mask, edges.mask + pairs.site_count(), 0);
    if (missing <= pairs.site_count() / 20) sides.push_back(pairs.extent[axis]);
  }
  std::ranges::sort(sides, std::greater());
  constexpr double most_bits = 32;
  return sides.size() > 1 && sides[1] * std::log2(pairs.labels) > most_bits;
}

std::optional<Lattice> find_lattice(const Problem& problem) {
  const Description& model = problem.model();
  const FieldDescription& field = model.fields[0];
  const SitesDescription& sites = model.sites[field.sites];
  if (model.fields.size() != 1 || !field.is_discrete() || field.counts_uses() || field.label_count > most_labels ||
      sites.kind != SitesDescription::Kind::grid || sites.width > 3)
    return std::nullopt;
  std::optional<bool> wraps;
  for (const TermDescription& term : model.terms) {
    if (term.members.empty()) continue;
    if (term.members.size() == 1 && term.domain.kind == Domain::Kind::sites && term.members[0].is_own()) continue;
    const std::optional<bool> own = term.members.size() == 2 ? wrapping_of(model, term) : std::nullopt;
    if (!own || own != wraps.value_or(*own)) return std::nullopt;
    wraps = own;
  }
  const std::vector<GridStep> steps = grid_directions(model);
  if (!wraps || steps.size() > most_directions ||
      !std::ranges::all_of(steps, [&](const GridStep& step) { return fits(step, sites.shape); }))
    return std::nullopt;
  auto found = find_grid_energy(problem);
  auto* pairs = std::get_if<GridEnergy>(&found);
  if (!pairs) return std::nullopt;
  Lattice lattice{&problem, std::move(*pairs), *wraps};
  std::erase_if(lattice.pairs.directions, [](const GridEdges& edges) { return edges.greatest_cost() == 0; });
  for (GridEdges& edges : lattice.pairs.directions) {
    if (field.label_count != 2) break;
    const double unlike = lattice.splits.emplace_back(edges.table).unlike;
    edges.table = PairTable(2, 2, {0, unlike, unlike, 0});
  }
  return lattice;
}

SiteCosts::SiteCosts(const Lattice& lattice) : labels_(lattice.pairs.labels), costs_(labels_) {
  const Problem& problem = *lattice.problem;
  std::vector<int> terms;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    if (problem.model().terms[term].members.size() == 1) terms.push_back(term);
  }
  const bool has_split_costs = std::ranges::any_of(
      lattice.splits, [](const BinarySplit& split) { return split.first != 0 || split.second != 0; });
  if (terms.empty() && !has_split_costs) return;
  require_memory(2.0 * sizeof(float) * static_cast<double>(lattice.pairs.site_count() * labels_), "the cost tables");
  costs_.resize(lattice.pairs.site_count() * labels_);
  const CliqueSet sites(problem.sites_of(0));
  parallel_ranges(sites.block_count(), [&](std::int64_t begin, std::int64_t end) {
    std::vector<double> values(CliqueSet::block_size);
    std::vector<double> sums;
    sites.for_blocks(begin, end, [&](const CliqueBlock& block) {
      sums.assign(block.count * labels_, 0);
      for (kernel::Label label{0}; label.index < labels_; ++label.index) {
        for (const int term : terms) {
          problem.evaluate_costs(term, {block.cliques, block.stride, &label, 0, block.count}, values.data());
          for (int k = 0; k < block.count; ++k) sums[k * labels_ + label.index] += values[k];
        }
      }
      for (int k = 0; k < block.count; ++k) {
        const std::span own(&sums[k * labels_], labels_);
        if (has_split_costs) own[1] += split_cost(lattice, static_cast<int>(block.numbers[k]));
        take_least(own);
        std::ranges::copy(own, &costs_[block.numbers[k] * labels_]);
      }
    });
  });
  if (std::equal(costs_.begin() + labels_, costs_.end(), costs_.begin()))
    costs_ = {costs_.begin(), costs_.begin() + labels_};
}

}  // namespace mrfc
