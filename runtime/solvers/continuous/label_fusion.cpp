#include "runtime/solvers/continuous/label_fusion.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <span>

#include "runtime/solvers/continuous/stretches.h"
#include "runtime/solvers/flow/binary_energy.h"

namespace mrfc {
namespace {

/// The cliques of one block that have a choice to make, each with its costs under every choice of its variables.
struct Tables {
  std::vector<int> sizes;
  std::vector<int> variables;
  std::vector<double> costs;
};

double typical_difference(const Vector& a, const Vector& b) {
  const double squares = over_stretches(std::ssize(a), [&](std::int64_t first, std::int64_t count) {
    return sum_of<double>(count, [&]<class V>(std::int64_t k, V) {
      const V difference = kernel::load<V>(&a[first + k]) - kernel::load<V>(&b[first + k]);
      return difference * difference;
    });
  });
  return std::sqrt(squares / static_cast<double>(a.size()));
}

/// The slots of the sites whose two choices differ.
std::vector<int> contested_slots(const Problem& problem, int sites, const Labeling& a, const Labeling& b,
                                 double negligible_share) {
  std::vector<char> differs;
  for (int index = 0; index < std::ssize(a); ++index) {
    const FieldDescription& field = problem.model().fields[index];
    if (field.sites != sites) continue;
    differs.resize(problem.sites_of(index).slot_count());
    const FieldLabels& own = a[index];
    const FieldLabels& other = b[index];
    const double negligible = own.values.empty() ? 0 : negligible_share * typical_difference(own.values, other.values);
    const std::int64_t size = field.is_discrete() ? 0 : std::ssize(field.blank);
    for_each_entry(std::ssize(differs), [&](std::int64_t slot) {
      if (size == 0 && own.indices[slot] != other.indices[slot]) differs[slot] = 1;
      for (std::int64_t k = slot * size; k < (slot + 1) * size; ++k) {
        if (std::abs(own.values[k] - other.values[k]) > negligible) differs[slot] = 1;
      }
    });
  }
  std::vector<int> slots;
  for (int slot = 0; slot < std::ssize(differs); ++slot) {
    if (differs[slot]) slots.push_back(slot);
  }
  return slots;
}

/// Tabulates cliques, on one thread.
class ChoiceTabulator {
 public:
  /// `variable_of` is by slot, and ends with the last slot that has one.
  ChoiceTabulator(const Problem& problem, int term, int sites, const std::vector<int>& variable_of,
                  std::array<const Labeling*, 2> choices)
      : problem_(&problem), term_(term), sites_(sites), variable_of_(&variable_of), choices_(choices) {}

  /// False if a clique has too many variables.
  bool add(const CliqueBlock& block, Tables& tables) {
    const std::int64_t arity = problem_->slots_per_clique(term_);
    problem_->find_members(term_, block, slots_);
    for (int k = 0; k < block.count; ++k) {
      const int* slots = &slots_[k * arity];
      if (slots[0] == kernel::no_clique) continue;
      if (!find_variables(slots)) return false;
      if (!variables_.empty()) tabulate(block[k], slots, tables);
    }
    return true;
  }

 private:
  const TermDescription& term() const { return problem_->model().terms[term_]; }

  bool find_variables(const int* slots) {
    variables_.clear();
    bits_.clear();
    for (const Member& member : term().members) {
      const int slot = *slots++;
      const bool is_listed =
          problem_->model().fields[member.field].sites == sites_ && slot >= 0 && slot < std::ssize(*variable_of_);
      const int variable = is_listed ? (*variable_of_)[slot] : none;
      const auto position = std::ranges::find(variables_, variable) - variables_.begin();
      if (variable != none && position == std::ssize(variables_)) variables_.push_back(variable);
      constexpr std::size_t most_variables = 6;
      if (variables_.size() > most_variables) return false;
      bits_.push_back(variable != none ? 1 << position : 0);
    }
    return true;
  }

  void tabulate(const int* clique, const int* slots, Tables& tables) {
    const std::vector<Member>& members = term().members;
    const int choices = 1 << variables_.size();
    labels_.clear();
    for (int choice = 0; choice < choices; ++choice) {
      for (std::size_t member = 0; member < members.size(); ++member)
        labels_.push_back(label_at(problem_->model(), *choices_[(choice & bits_[member]) != 0], members[member].field,
                                   slots[member]));
    }
    tables.sizes.push_back(static_cast<int>(variables_.size()));
    tables.variables.insert(tables.variables.end(), variables_.begin(), variables_.end());
    double* costs = &*tables.costs.insert(tables.costs.end(), choices, 0);
    kernel::Fault fault;
    // A relaxation that is not eased is the cost at its switches' best.
    const std::optional<Relaxation>& relaxation = term().relaxation;
    problem_->function(relaxation ? relaxation->function : term().function)
        .evaluate(problem_->data(), {clique, 0, labels_.data(), static_cast<int>(members.size()), choices}, costs,
                  fault);
    // The present labels are known not to fault.
    for (int choice = 1; choice < choices; ++choice) {
      if (fault.raised || !(costs[choice] > -INFINITY)) costs[choice] = INFINITY;
    }
  }

  const Problem* problem_;
  int term_;
  int sites_;
  const std::vector<int>* variable_of_;
  std::array<const Labeling*, 2> choices_;
  std::vector<int> slots_;
  std::vector<int> variables_;
  std::vector<int> bits_;
  std::vector<kernel::Label> labels_;
};

/// Nothing if a clique has too many variables.
std::optional<std::vector<Tables>> tabulate_choices(const Problem& problem, int sites, const std::vector<int>& slots,
                                                    std::array<const Labeling*, 2> choices) {
  std::vector<int> variable_of(slots.back() + 1, none);
  for (int variable = 0; variable < std::ssize(slots); ++variable) variable_of[slots[variable]] = variable;
  std::vector<Tables> blocks;
  std::atomic<bool> is_whole = true;
  for (int term = 0; term < std::ssize(problem.model().terms); ++term) {
    const CliqueSet& cliques = problem.cliques(term);
    const std::int64_t first = std::ssize(blocks);
    blocks.resize(first + cliques.block_count());
    parallel_chunks(cliques.block_count(), 4, [&](std::int64_t begin, std::int64_t end) {
      ChoiceTabulator tabulator(problem, term, sites, variable_of, choices);
      cliques.for_blocks(begin, end, [&](const CliqueBlock& block) {
        if (is_whole && !tabulator.add(block, blocks[first + block.index])) is_whole = false;
      });
    });
  }
  return is_whole ? std::optional(std::move(blocks)) : std::nullopt;
}

/// Calls `visit(variables, costs)`.
template <class Visit>
void for_each_table(const Tables& tables, const Visit& visit) {
  const int* variables = tables.variables.data();
  const double* costs = tables.costs.data();
  for (const std::size_t size : tables.sizes) {
    visit(std::span(variables, size), std::span(costs, std::size_t{1} << size));
    variables += size;
    costs += std::size_t{1} << size;
  }
}

template <class Term>
double sum_over(const std::vector<Tables>& blocks, const Term& term) {
  const auto sum_of_block = [&](std::size_t block) {
    double sum = 0;
    for_each_table(blocks[block], [&](auto variables, auto costs) { sum += term(variables, costs); });
    return sum;
  };
  return parallel_sum(blocks.size(), sum_of_block, 4);
}

/// A cost above the ceiling counts as twice that.
void pose(const std::vector<Tables>& blocks, int variable_count, double ceiling, BinaryEnergy& energy) {
  double pairs = 0;
  for (const Tables& tables : blocks) pairs += static_cast<double>(tables.costs.size()) / 4;
  energy.reset(variable_count, pairs);
  parallel_tasks(energy.part_count(), [&](std::int64_t index) {
    EnergyPart& part = energy.part(index);
    std::vector<double> capped;
    for (const Tables& tables : blocks) {
      if (tables.sizes.empty() || &energy.part_of(tables.variables[0]) != &part) continue;
      for_each_table(tables, [&](std::span<const int> variables, std::span<const double> costs) {
        capped.assign(costs.begin(), costs.end());
        for (double& cost : capped) cost = cost < ceiling ? cost : 2 * ceiling;
        part.add_function(variables, capped);
      });
    }
  });
}

void copy_site(const Description& model, int sites, int slot, const Labeling& from, Labeling& to) {
  for (std::size_t index = 0; index < from.size(); ++index) {
    const FieldDescription& field = model.fields[index];
    if (field.sites != sites) continue;
    const std::size_t size = field.blank.size();
    if (field.is_discrete()) {
      to[index].indices[slot] = from[index].indices[slot];
    } else {
      std::copy_n(&from[index].values[slot * size], size, &to[index].values[slot * size]);
    }
  }
}

}  // namespace

bool fuse_labelings(const Problem& problem, int sites, const Labeling& proposal, Labeling& point,
                    const Monitor& monitor, double negligible_share) {
  const std::vector<int> slots = contested_slots(problem, sites, point, proposal, negligible_share);
  const auto tables = slots.empty() ? std::nullopt : tabulate_choices(problem, sites, slots, {&point, &proposal});
  if (!tables) return false;
  // No choice is worth more than all the present costs together.
  const double ceiling =
      1 + sum_over(*tables, [&](std::span<const int>, std::span<const double> costs) {
        return std::isfinite(costs[0]) ? std::abs(costs[0]) + std::abs(std::min(std::ranges::min(costs), 0.0)) : 0;
      });
  BinaryEnergy energy;
  pose(*tables, static_cast<int>(slots.size()), ceiling, energy);
  energy.minimize(12, [&] { return monitor.out_of_time(); });
  const double gain = sum_over(*tables, [&](std::span<const int> variables, std::span<const double> costs) {
    std::size_t choice = 0;
    for (std::size_t k = 0; k < variables.size(); ++k) choice |= std::size_t{energy.value(variables[k]) == 1} << k;
    return std::min(costs[0], 2 * ceiling) - std::min(costs[choice], 2 * ceiling);
  });
  if (!(gain > 1e-9 * ceiling)) return false;
  parallel_each(static_cast<int>(slots.size()), [&](int variable) {
    if (energy.value(variable) == 1) copy_site(problem.model(), sites, slots[variable], proposal, point);
  });
  return true;
}

}  // namespace mrfc
