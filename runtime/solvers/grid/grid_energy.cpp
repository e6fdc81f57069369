#include "runtime/solvers/grid/grid_energy.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>

#include "runtime/support/memory.h"

namespace mrfc {
namespace {

struct Unsuitable {
  std::string reason;
};

/// Whether the term has the same cost table on every edge of each of its directions.
bool is_uniform(const Problem& problem, const TermDescription& term, const PairStructure& structure) {
  // Under a mask, only the cliques can tell how often a table's least cost is paid.
  if (!structure.is_uniform() || (problem.sites_of(0).has_gaps() && structure.table.offset() != 0)) return false;
  if (term.domain.kind == Domain::Kind::sites) return std::ranges::any_of(term.members, &Member::is_own);
  return problem.model().neighborhoods[term.domain.neighborhood].where == none &&
         std::ranges::all_of(term.members, &Member::is_own);
}

class GridEnergyBuilder {
 public:
  explicit GridEnergyBuilder(const Problem& problem) : problem_(&problem) {
    const Shape& shape = problem.sites_of(0).shape();
    energy_.extent.fill(1);
    std::ranges::copy(shape, energy_.extent.end() - shape.size());
    energy_.labels = static_cast<int>(problem.model().fields[0].label_count);
  }

  GridEnergy build() && {
    const std::vector<TermDescription>& terms = problem_->model().terms;
    std::vector<std::pair<int, PairStructure>> weighted;
    for (int term = 0; term < std::ssize(terms); ++term) {
      if (terms[term].members.empty()) add_constant(term);
      if (terms[term].members.size() != 2) continue;
      auto structure = find_pair_structure(*problem_, term);
      if (!structure) throw unsuitable(term, "is not a weight times one table");
      if (structure->table.greatest() == INFINITY) throw unsuitable(term, "forbids some pairs of labels");
      if (is_uniform(*problem_, terms[term], *structure)) {
        add_uniform(term, structure->table);
      } else {
        weighted.emplace_back(term, std::move(*structure));
      }
    }
    for (const auto& [step, edges] : edges_) energy_.constant += edge_count(step) * edges.table.offset();
    for (const auto& [term, structure] : weighted) add_weighted(term, structure);
    for (auto& [step, edges] : edges_) {
      if (!edges.weights.empty()) {
        const auto [least, greatest] = std::ranges::minmax(edges.weights);
        if (least < 0) throw Unsuitable{"some pairs have negative weights"};
        edges.greatest_weight = greatest;
      }
      energy_.directions.push_back(std::move(edges));
    }
    const double greatest = energy_.greatest_cost();
    if (greatest == 0) throw Unsuitable{"no pair costs anything"};
    if (!(greatest > 1e-250 && greatest < 1e250)) throw Unsuitable{"the pair costs are too extreme for fixed point"};
    return std::move(energy_);
  }

 private:
  Unsuitable unsuitable(int term, const char* reason) const {
    return {fmt::format("'{}' {}", problem_->model().terms[term].name, reason)};
  }

  double edge_count(const GridStep& step) const {
    double count = 1;
    for (std::size_t axis = 0; axis < step.size(); ++axis) count *= energy_.extent[axis] - std::abs(step[axis]);
    return count;
  }

  static PairTable oriented(const PairTable& table, const GridStep& step) {
    return step == forward_step(step) ? table : table.transposed();
  }

  void add_constant(int term) {
    std::vector<double> costs(CliqueSet::block_size);
    problem_->cliques(term).for_each_block([&](const CliqueBlock& block) {
      problem_->evaluate_costs(term, block.batch(), costs.data());
      for (int k = 0; k < block.count; ++k) energy_.constant += costs[k];
    });
    if (energy_.constant.value() == INFINITY) throw unsuitable(term, "forbids every labeling");
  }

  void add_uniform(int term, const PairTable& table) {
    for (const GridStep& step : member_steps(problem_->model(), problem_->model().terms[term])) {
      const PairTable own = oriented(table, step);
      const auto [edges, is_new] = edges_along(step, own);
      if (!is_new) edges->table = edges->table.plus(own);
      // A sum of tables may have a least cost of its own.
      if (edges->mask && edges->table.offset() != 0)
        throw unsuitable(term, "adds a constant to the pairs under a mask");
    }
  }

  /// The edges in a step's direction, and whether they are new.
  std::pair<GridEdges*, bool> edges_along(const GridStep& any_step, const PairTable& table) {
    const GridStep step = forward_step(any_step);
    const int slot_offset = (step[0] * energy_.extent[1] + step[1]) * energy_.extent[2] + step[2];
    const auto [entry, is_new] = edges_.try_emplace(
        step,
        GridEdges{.step = step, .table = table, .mask = problem_->sites_of(0).mask(), .slot_offset = slot_offset});
    return {&entry->second, is_new};
  }

  /// Where one offset of a term adds its weights, and its table's entries as a line over those of the table there.
  struct Target {
    std::vector<double>* weights;
    PairTable::Line line;
  };

  Target target_of(int term, const PairTable& table, const GridStep& step) {
    const PairTable own = oriented(table, step);
    const auto [found, is_new] = edges_along(step, own);
    GridEdges& edges = *found;
    const bool is_flat = edges.table.greatest() == 0;
    if (is_flat) edges.table = own;
    if (edges.weights.empty() || is_flat) {
      require_memory(static_cast<double>(energy_.site_count()) * sizeof(double) * edges_.size(), "the pair weights");
      std::vector<double> weights(energy_.site_count());
      for (std::int64_t slot = 0; !is_new && !is_flat && slot + edges.slot_offset < std::ssize(weights); ++slot)
        weights[slot] = edges.weight(slot);
      edges.weights = std::move(weights);
    }
    auto line = own.as_multiple_of(edges.table);
    if (!line) throw unsuitable(term, "and another potential put different tables on the same pairs");
    line->intercept -= own.offset();
    return {&edges.weights, *line};
  }

  void add_weighted(int term, const PairStructure& structure) {
    std::vector<Target> targets;
    for (const GridStep& step : member_steps(problem_->model(), problem_->model().terms[term])) {
      targets.push_back(target_of(term, structure.table, step));
    }
    std::vector<int> slots;
    std::vector<PairTable::Line> lines;
    problem_->cliques(term).for_each_block([&](const CliqueBlock& block) {
      problem_->find_members(term, block, slots);
      evaluate_weights(*problem_, structure, block.batch(), lines);
      for (int k = 0; k < block.count; ++k) {
        const int* pair = &slots[std::size_t{2} * k];
        if (pair[0] == kernel::no_clique) continue;
        const auto [constant, weight] = lines[k];
        if (std::isnan(weight)) throw unsuitable(term, "has a weight that is not a finite number");
        const Target& target = targets[block[k][block.stride - 1]];
        energy_.constant += constant + weight * target.line.intercept;
        if (weight == 0) continue;
        const int earlier = std::min(pair[0], pair[1]);
        if (earlier == kernel::no_slot) throw unsuitable(term, "reads only one label of some pairs");
        (*target.weights)[earlier] += weight * target.line.slope;
      }
    });
  }

  const Problem* problem_;
  GridEnergy energy_;
  std::map<GridStep, GridEdges> edges_;
};

}  // namespace

double GridEnergy::greatest_cost() const {
  double greatest = 0;
  for (const GridEdges& edges : directions) greatest = std::max(greatest, edges.greatest_cost());
  return greatest;
}

std::variant<GridEnergy, std::string> find_grid_energy(const Problem& problem) {
  try {
    return GridEnergyBuilder(problem).build();
  } catch (const Unsuitable& unsuitable) {
    return unsuitable.reason;
  }
}

}  // namespace mrfc
