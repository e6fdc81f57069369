#include "runtime/solvers/grid/grid_energy.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <map>

#include "runtime/support/memory.h"
#include "runtime/support/parallel.h"
#include "runtime/support/vectorized.h"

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

double greatest_of(std::span<const double> weights) {
  // As integers, doubles keep their sign, and those that are not negative their order. Only so does the loop vectorize.
  const auto [signs, greatest] = vectorized([&] {
    std::int64_t any = 0;
    std::int64_t most = 0;
    for (const double weight : weights) {
      any |= std::bit_cast<std::int64_t>(weight);
      most = std::max(most, std::bit_cast<std::int64_t>(weight));
    }
    return std::pair(any, most);
  });
  if (signs < 0) throw Unsuitable{"some pairs have negative weights"};
  return std::bit_cast<double>(greatest);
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
      if (!edges.weights.empty())
        edges.greatest_weight =
            std::ranges::max(map_chunks(edges.weights.size(), 8 * light_chunk, [&](std::size_t begin, std::size_t end) {
              return greatest_of(std::span(edges.weights).subspan(begin, end - begin));
            }));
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
        step, GridEdges{{.mask = problem_->sites_of(0).mask(), .slot_offset = slot_offset}, step, table});
    return {&entry->second, is_new};
  }

  /// Where one offset of a term adds its weights, and its table's entries as a line over those of the table there.
  struct Target {
    GridEdges* edges;
    PairTable::Line line;
  };

  Target target_of(int term, const PairTable& table, const GridStep& step) {
    const PairTable own = oriented(table, step);
    const auto [found, is_new] = edges_along(step, own);
    GridEdges& edges = *found;
    const bool is_flat = edges.table.greatest() == 0;
    if (is_flat) edges.table = own;
    if (edges.weights.empty() || is_flat) {
      require_memory(static_cast<double>(energy_.site_count()) * sizeof(double), "the pair weights");
      Paged<double> weights(energy_.site_count());
      for (std::int64_t slot = 0; !is_new && !is_flat && slot + edges.slot_offset < std::ssize(weights); ++slot)
        weights[slot] = edges.weight(slot);
      edges.weights = std::move(weights);
    }
    auto line = own.as_multiple_of(edges.table);
    if (!line) throw unsuitable(term, "and another potential put different tables on the same pairs");
    line->intercept -= own.offset();
    return {&edges, *line};
  }

  /// Returns why it cannot, or else null.
  const char* add_run(const PairStructure& structure, const Target& target, const MemberRun& run,
                      Constant& constant) const {
    PairTable::Line lines[kernel::run_length];
    evaluate_weights(*problem_, structure, run, lines);
    const int earlier = std::ranges::min(run.slots);
    double unread[kernel::run_length];
    double* weights = earlier == kernel::no_slot ? unread : &target.edges->weights[earlier];
    if (weights == unread) std::fill_n(unread, run.count, 0);
    enum : std::int64_t { has_nan = 1, has_weight = 2, has_constant = 4 };
    const std::int64_t found = vectorized([weights, &lines, line = target.line, count = run.count] {
      std::int64_t flags = 0;
      MRFC_INDEPENDENT
      for (int k = 0; k < count; ++k) {
        const double slope = lines[k].slope;
        const double intercept = lines[k].intercept + slope * line.intercept;
        weights[k] += slope * line.slope;
        flags |=
            (std::isnan(slope) ? has_nan : 0) | (slope != 0 ? has_weight : 0) | (intercept != 0 ? has_constant : 0);
      }
      return flags;
    });
    if (found & has_nan) return "has a weight that is not a finite number";
    for (int k = 0; (found & has_constant) && k < run.count; ++k)
      constant += lines[k].intercept + lines[k].slope * target.line.intercept;
    return (found & has_weight) && weights == unread ? "reads only one label of some pairs" : nullptr;
  }

  void add_weighted(int term, const PairStructure& structure) {
    // Weights are kept by the earlier site of a pair, which across an edge of the grid is the wrong one.
    if (const int over = problem_->model().terms[term].domain.neighborhood;
        over != none && problem_->model().neighborhoods[over].wrap)
      throw unsuitable(term, "has weights, and wraps around");
    const std::vector<GridStep> steps = member_steps(problem_->model(), problem_->model().terms[term]);
    // One offset at a time, since two may add to the same edge.
    for (int offset = 0; offset < std::ssize(steps); ++offset) {
      const Target target = target_of(term, structure.table, steps[offset]);
      const std::int64_t first = offset * energy_.site_count() / CliqueSet::block_size;
      const std::int64_t last = ((offset + 1) * energy_.site_count() - 1) / CliqueSet::block_size;
      std::vector<std::pair<Constant, const char*>> blocks(last - first + 1);
      parallel_ranges(std::ssize(blocks), [&](std::int64_t begin, std::int64_t end) {
        for (std::int64_t block = begin; block < end; ++block) {
          for_member_runs(*problem_, term, first + block, first + block + 1, [&](const MemberRun& run) {
            auto& [constant, obstacle] = blocks[block];
            if (!obstacle && run.clique.back() == offset) obstacle = add_run(structure, target, run, constant);
          });
        }
      });
      for (const auto& [constant, obstacle] : blocks) {
        if (obstacle) throw unsuitable(term, obstacle);
        energy_.constant += constant;
      }
    }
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
