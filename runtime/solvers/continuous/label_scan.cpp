#include "runtime/solvers/continuous/label_scan.h"

#include <algorithm>
#include <cmath>

namespace mrfc {
namespace {

/// Calls `visit` with the slots of a field that each clique of a list reads.
template <class Visit>
void for_each_clique(const Description& model, const CliqueList& list, int field, Visit visit) {
  std::vector<int> slots;
  for (int k = 0; k < list.size(); ++k) {
    slots.clear();
    for (int member = 0; member < list.arity; ++member) {
      const int slot = list.slots_of(k)[member];
      if (model.terms[list.term].members[member].field == field && slot != kernel::no_slot) slots.push_back(slot);
    }
    visit(k, slots);
  }
}

/// Averaging along the cliques that join sites.
class Smoother {
 public:
  Smoother(const Description& model, const Objective& objective, int field, std::size_t sites) : shares_(sites, 1) {
    for (const CliqueList& list : objective.lists()) {
      for_each_clique(model, list, field, [&](int, const std::vector<int>& slots) {
        for (std::size_t k = 1; k < slots.size(); ++k) {
          links_.emplace_back(slots[k - 1], slots[k]);
          shares_[slots[k - 1]] += 1;
          shares_[slots[k]] += 1;
        }
      });
    }
  }

  void smooth(std::vector<double>& costs) {
    constexpr int rounds = 16;
    for (int round = 0; round < rounds && !links_.empty(); ++round) {
      sums_ = costs;
      for (const auto& [a, b] : links_) {
        sums_[a] += costs[b];
        sums_[b] += costs[a];
      }
      for (std::size_t site = 0; site < costs.size(); ++site) costs[site] = sums_[site] / shares_[site];
    }
  }

 private:
  std::vector<std::pair<int, int>> links_;
  std::vector<double> shares_;
  std::vector<double> sums_;
};

}  // namespace

bool needs_label_scan(const Description& model, int index) {
  const FieldDescription& field = model.fields[index];
  const auto is_finite = [](double bound) { return std::isfinite(bound); };
  if (field.kind != FieldDescription::Kind::interval || field.low.size() > 3) return false;
  return std::ranges::all_of(field.low, is_finite) && std::ranges::all_of(field.high, is_finite) &&
         std::ranges::any_of(model.terms, [&](const TermDescription& term) {
           return term.relaxation && term.relaxation->is_rugged &&
                  std::ranges::count(term.members, index, &Member::field) > 0;
         });
}

void scan_labels(const Problem& problem, const Objective& objective, Labeling& point, int index,
                 const Monitor& monitor) {
  const Description& model = problem.model();
  const FieldDescription& field = model.fields[index];
  const std::size_t size = field.low.size();
  std::vector<double>& values = point[index].values;
  const std::size_t sites = values.size() / size;
  constexpr int steps_by_size[] = {128, 24, 9};
  const int steps = steps_by_size[size - 1];
  Smoother smoother(model, objective, index, sites);
  std::vector<double> best = values;
  std::vector<double> least(sites, INFINITY);
  std::vector<double> costs;
  std::vector<double> clique_costs;
  for (int candidate = 0; candidate < std::pow(steps, size) && !monitor.out_of_time(); ++candidate) {
    for (std::size_t k = 0, rest = candidate; k < size; ++k, rest /= steps) {
      const double value = std::lerp(field.low[k], field.high[k], (static_cast<double>(rest % steps) + 0.5) / steps);
      for (std::size_t site = 0; site < sites; ++site) values[site * size + k] = value;
    }
    costs.assign(sites, 0);
    for (std::size_t list = 0; list < objective.lists().size(); ++list) {
      const std::vector<Member>& members = model.terms[objective.lists()[list].term].members;
      if (std::ranges::count(members, index, &Member::field) != 1) continue;
      objective.costs(list, clique_costs);
      for_each_clique(model, objective.lists()[list], index, [&](int k, const std::vector<int>& slots) {
        for (const int slot : slots) costs[slot] += clique_costs[k];
      });
    }
    smoother.smooth(costs);
    for (std::size_t site = 0; site < sites; ++site) {
      if (costs[site] >= least[site]) continue;
      least[site] = costs[site];
      std::copy_n(&values[site * size], size, &best[site * size]);
    }
  }
  std::ranges::copy(best, values.begin());
}

}  // namespace mrfc
