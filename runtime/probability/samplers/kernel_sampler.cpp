#include "runtime/probability/samplers/kernel_sampler.h"

#include <cmath>
#include <optional>

#include "runtime/probability/samplers/gaussian_moves.h"
#include "runtime/probability/samplers/real_moves.h"
#include "runtime/support/parallel.h"

namespace mrfc {
namespace {

struct KernelSampler : Sampler {
  KernelSampler(const Problem& problem, SiteMove move) : problem(&problem), move(move), classes(group_sites(problem)) {
    const std::vector<FieldDescription>& fields = problem.model().fields;
    unique_sites.resize(fields.size());
    for (const std::vector<SiteGroup>& groups : classes) {
      for (const SiteGroup& group : groups) {
        const FieldDescription& field = fields[group.field];
        if (field.unique) unique_sites[group.field].push_back(&group);
        const std::int64_t labels = move == SiteMove::gibbs ? field.label_count : 2;
        const std::int64_t evaluations =
            field.is_discrete() ? labels + (field.unique ? 4 : 0) : RealMoves::evaluations(field);
        const std::int64_t proposal =
            20 + 15 * std::ssize(field.blank) + (field.kind == FieldDescription::Kind::transform ? 300 : 0);
        work +=
            static_cast<double>(evaluations * (50 + group.work(problem.model()) + proposal * std::ssize(group.slots)));
      }
    }
  }

  std::unique_ptr<Chain> start(const Labeling& labeling) const override;
  double sweep_work() const override { return work; }

  const Problem* problem;
  SiteMove move;
  std::vector<std::vector<SiteGroup>> classes;
  std::vector<std::vector<const SiteGroup*>> unique_sites;  ///< by field
  double work = 0;
};

class KernelChain : public Chain {
 public:
  explicit KernelChain(const KernelSampler& sampler) : sampler_(&sampler), problem_(sampler.problem) {
    for (int field = 0; field < std::ssize(problem_->model().fields); ++field) {
      std::optional<RealMoves>& moves = real_moves_.emplace_back();
      if (!description(field).is_discrete()) moves.emplace(*problem_, field);
    }
  }

  void set(const Labeling& labeling) override {
    labeling_ = labeling;
    uses_.assign(labeling.size(), {});
    gaussian_moves_.assign(labeling.size(), {});
    for (int field = 0; field < std::ssize(labeling); ++field) {
      if (sampler_->move == SiteMove::gibbs && description(field).low.size() == 1)
        gaussian_moves_[field].emplace(*problem_, field, labeling);
      if (!description(field).counts_uses()) continue;
      uses_[field].resize(description(field).label_count);
      for (const int slot : problem_->sites_of(field).slots()) ++uses_[field][labeling[field].indices[slot]];
    }
  }

  void read(Labeling& labeling) const override { labeling = labeling_; }

  void sweep(const RandomKey& key, bool may_tune) override {
    tuning_sweeps_ += may_tune;
    std::int64_t first_item = 0;
    for (const std::vector<SiteGroup>& groups : sampler_->classes) {
      const auto update = [&](std::int64_t begin, std::int64_t end, bool in_turn) {
        for (std::int64_t index = begin; index < end; ++index) {
          const SiteGroup& group = groups[index];
          if (description(group.field).counts_uses() != in_turn) continue;
          RandomStream random(key.at(RandomKey::Use::sites, first_item + index));
          std::optional<GaussianMoves>& exact = gaussian_moves_[group.field];
          if (exact && exact->apply(group, labeling_, random, may_tune)) continue;
          std::optional<RealMoves>& moves = real_moves_[group.field];
          moves ? moves->apply(group, labeling_, random, may_tune ? tuning_sweeps_ : 0)
                : update_discrete(group, random);
        }
      };
      parallel_ranges(std::ssize(groups), [&](std::int64_t begin, std::int64_t end) { update(begin, end, false); });
      update(0, std::ssize(groups), true);
      first_item += std::ssize(groups);
    }
    RandomStream random(key.at(RandomKey::Use::blocks));
    for (const std::vector<const SiteGroup*>& sites : sampler_->unique_sites) {
      for (const SiteGroup* site : sites) try_exchange(*site, *sites[random.below(sites.size())], random);
    }
  }

 private:
  const FieldDescription& description(int field) const { return problem_->model().fields[field]; }

  /// What `unique` and the usage cost add for a site that takes this label, if the site is not among the uses.
  double cost_of_use(int field, int label) const {
    const FieldDescription& labels = description(field);
    if (uses_[field].empty() || (labels.nullable && label == 0)) return 0;
    if (uses_[field][label] > 0) return labels.unique ? INFINITY : 0;
    return labels.usage_cost.empty() ? 0 : labels.usage_cost[label];
  }

  void update_discrete(const SiteGroup& group, RandomStream& random) {
    const FieldDescription& field = description(group.field);
    const bool is_gibbs = sampler_->move == SiteMove::gibbs;
    const std::size_t count = group.slots.size();
    const std::size_t options = is_gibbs ? field.label_count : 2;
    Paged<int>& labels = labeling_[group.field].indices;
    std::vector<int> before;
    for (const int slot : group.slots) before.push_back(labels[slot]);
    std::vector<double> all_costs(options * count);
    for (std::size_t option = 0; option < options; ++option) {
      for (const int slot : group.slots) {
        if (is_gibbs || option == 1)
          labels[slot] = is_gibbs ? static_cast<int>(option) : random.below(field.labels_at(slot));
      }
      group.evaluate(*problem_, labeling_, std::span(all_costs).subspan(option * count, count));
    }
    std::vector<int>& uses = uses_[group.field];
    std::vector<double> costs;
    for (std::size_t k = 0; k < count; ++k) {
      int& label = labels[group.slots[k]];
      const auto cost = [&](int option, int taken) {
        return all_costs[option * count + k] + cost_of_use(group.field, taken);
      };
      if (!uses.empty()) --uses[before[k]];
      if (is_gibbs) {
        costs.resize(field.labels_at(group.slots[k]));
        for (int option = 0; option < std::ssize(costs); ++option) costs[option] = cost(option, option);
        label = random.pick(costs);
      } else if (!random.accepts(cost(1, label) - cost(0, before[k]))) {
        label = before[k];
      }
      if (!uses.empty()) ++uses[label];
    }
  }

  void try_exchange(const SiteGroup& first, const SiteGroup& second, RandomStream& random) {
    int& first_label = labeling_[first.field].indices[first.slots[0]];
    int& second_label = labeling_[first.field].indices[second.slots[0]];
    if (first_label == second_label) return;
    const auto cost = [&] {
      double costs[2];
      first.evaluate(*problem_, labeling_, {&costs[0], 1});
      second.evaluate(*problem_, labeling_, {&costs[1], 1}, first.slots[0]);
      return costs[0] + costs[1];
    };
    const double before = cost();
    std::swap(first_label, second_label);
    if (!random.accepts(cost() - before)) std::swap(first_label, second_label);
  }

  const KernelSampler* sampler_;
  const Problem* problem_;
  Labeling labeling_;
  std::vector<std::optional<GaussianMoves>> gaussian_moves_;  ///< by field
  std::vector<std::optional<RealMoves>> real_moves_;          ///< by field
  std::vector<std::vector<int>> uses_;                        ///< by field and label; empty where they do not matter
  int tuning_sweeps_ = 0;
};

std::unique_ptr<Chain> KernelSampler::start(const Labeling& labeling) const {
  auto chain = std::make_unique<KernelChain>(*this);
  chain->set(labeling);
  return chain;
}

}  // namespace

std::unique_ptr<Sampler> make_kernel_sampler(const Problem& problem, SiteMove move) {
  return std::make_unique<KernelSampler>(problem, move);
}

}  // namespace mrfc
