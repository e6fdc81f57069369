#include "runtime/probability/samplers/cluster_sampler.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/probability/variables.h"
#include "runtime/support/leaders.h"

namespace mrfc {
namespace {

/// The bond forms with the probability 1 - exp(-|cost|), which is rounded to 32 bits.
void add_bond(PottsModel& model, int first, int second, double cost) {
  if (cost == 0) return;
  const double words = std::round(-std::expm1(-std::abs(cost)) * 0x1p32);
  if (words >= 1) model.bonds.push_back({first, second, static_cast<std::uint32_t>(words - 1), cost < 0});
}

bool are_all_zero(std::span<const double> costs) { return std::ranges::count(costs, 0) == std::ssize(costs); }

class ClusterChain : public Chain {
 public:
  ClusterChain(const Problem& problem, const PottsModel& model, std::unique_ptr<Chain> sites)
      : problem_(&problem), model_(&model), sites_(std::move(sites)), labeling_(blank_labeling(problem)) {}

  void set(const Labeling& labeling) override { sites_->set(labeling); }
  void read(Labeling& labeling) const override { sites_->read(labeling); }

  void sweep(const RandomKey& key, bool may_tune) override {
    sites_->read(labeling_);
    std::vector<int> labels = flatten(*problem_, labeling_);
    RandomStream random(key.at(RandomKey::Use::clusters));
    form_clusters(labels, random);
    relabel(labels, random);
    unflatten(*problem_, labels, labeling_);
    sites_->set(labeling_);
    sites_->sweep(key, may_tune);
  }

 private:
  int leader_of(int variable) { return find_leader(leaders_, variable); }

  /// Leaves each variable with its cluster's first as its leader.
  void form_clusters(std::span<const int> labels, RandomStream& random) {
    leaders_.resize(labels.size());
    std::iota(leaders_.begin(), leaders_.end(), 0);
    constexpr std::size_t batch = 1024;
    std::array<const PottsModel::Bond*, batch> formed;
    for (std::span bonds(model_->bonds); !bonds.empty(); bonds = bonds.subspan(std::min(batch, bonds.size()))) {
      // No branch could predict which bonds form.
      std::size_t count = 0;
      for (const PottsModel::Bond& bond : bonds.first(std::min(batch, bonds.size()))) {
        formed[count] = &bond;
        count += static_cast<int>((labels[bond.first] != labels[bond.second]) == bond.joins_unlike) &
                 static_cast<int>(random.word() <= bond.threshold);
      }
      for (const PottsModel::Bond* bond : std::span(formed).first(count)) {
        const int first = leader_of(bond->first);
        const int second = leader_of(bond->second);
        leaders_[std::max(first, second)] = std::min(first, second);
      }
    }
    for (int& leader : leaders_) leader = leaders_[leader];
  }

  /// A site by itself is left to the sweep that follows.
  void relabel(std::span<int> labels, RandomStream& random) {
    const auto count = static_cast<int>(labels.size());
    sum_starts_.assign(count, none);
    sums_.clear();
    // Only with two labels can a cluster hold unlike ones.
    is_opposite_.resize(count);
    for (int variable = 0; variable < count; ++variable)
      is_opposite_[variable] = labels[variable] != labels[leaders_[variable]];
    const auto add_costs = [&](int variable) {
      double* sums = &sums_[sum_starts_[leaders_[variable]]];
      const double* costs = &model_->costs[model_->cost_starts[variable]];
      for (int label = 0; label < model_->label_counts[variable]; ++label)
        sums[label] += costs[label ^ is_opposite_[variable]];
    };
    const bool has_costs = !model_->cost_starts.empty();
    for (int variable = 0; variable < count && has_costs; ++variable) {
      const int leader = leaders_[variable];
      if (leader == variable) continue;
      if (sum_starts_[leader] == none) {
        sum_starts_[leader] = std::ssize(sums_);
        sums_.resize(sums_.size() + model_->label_counts[leader]);
        add_costs(leader);
      }
      add_costs(variable);
    }
    for (int variable = 0; variable < count; ++variable) {
      const int choices = model_->label_counts[variable];
      if (!has_costs) {
        labels[variable] = static_cast<int>(std::uint64_t{random.word()} * choices >> 32);
      } else if (sum_starts_[variable] != none) {
        labels[variable] = random.pick(std::span(sums_).subspan(sum_starts_[variable], choices));
      }
      labels[variable] = labels[leaders_[variable]] ^ is_opposite_[variable];
    }
  }

  const Problem* problem_;
  const PottsModel* model_;
  std::unique_ptr<Chain> sites_;
  Labeling labeling_;
  std::vector<int> leaders_;
  std::vector<std::uint8_t> is_opposite_;  ///< to the leader
  std::vector<std::int64_t> sum_starts_;   ///< by leader
  std::vector<double> sums_;
};

class ClusterSampler : public Sampler {
 public:
  ClusterSampler(const Problem& problem, PottsModel model, std::unique_ptr<Sampler> sites)
      : problem_(&problem), model_(std::move(model)), sites_(std::move(sites)) {}

  std::unique_ptr<Chain> start(const Labeling& labeling) const override {
    return std::make_unique<ClusterChain>(*problem_, model_, sites_->start(labeling));
  }
  double sweep_work() const override {
    return sites_->sweep_work() +
           static_cast<double>(6 * model_.bonds.size() + 8 * model_.label_counts.size() + model_.costs.size());
  }

 private:
  const Problem* problem_;
  PottsModel model_;
  std::unique_ptr<Sampler> sites_;
};

}  // namespace

double PottsModel::bonds_per_site() const {
  double sum = 0;
  for (const Bond& bond : bonds) sum += 0x1p-31 * bond.threshold;
  return sum / std::max<double>(1, static_cast<double>(std::ssize(label_counts) - std::ranges::count(label_counts, 1)));
}

std::optional<PottsModel> find_potts_model(const Lattice& lattice, const SiteCosts& costs) {
  const GridEnergy& pairs = lattice.pairs;
  if (pairs.labels != 2 &&
      !std::ranges::all_of(pairs.directions, [](const auto& edges) { return edges.table.form() == PairForm::potts; }))
    return std::nullopt;
  PottsModel model{.costs = {costs.all().begin(), costs.all().end()}};
  const bool has_costs = !are_all_zero(model.costs);
  const SiteSet& sites = lattice.problem->sites_of(0);
  for (int slot = 0; slot < sites.slot_count(); ++slot) {
    model.label_counts.push_back(sites.exists(slot) ? pairs.labels : 1);
    if (has_costs) model.cost_starts.push_back(costs.start_of(slot));
    const GridStep site = lattice.site_at(slot);
    for (const GridEdges& edges : pairs.directions) {
      const int other = lattice.slot_after(site, edges.step);
      add_bond(model, slot, other, (edges.table(0, 1) - edges.table(0, 0)) * Lattice::weight(edges, slot, other));
    }
  }
  return model;
}

std::optional<PottsModel> find_potts_model(const FactorGraph& graph) {
  if (!graph.is_pairwise()) return std::nullopt;
  PottsModel model{.costs = graph.unary};
  for (const Edge& edge : graph.edges) {
    if (edge.table == none) return std::nullopt;
    const PairTable& table = graph.tables[edge.table];
    double unlike = table.greatest();
    if (table.form() != PairForm::potts) {
      if (table.rows() != 2 || table.columns() != 2 || table.greatest() == INFINITY) return std::nullopt;
      const BinarySplit split(table);
      unlike = split.unlike;
      model.costs[graph.unary_start[edge.first] + 1] += edge.weight * split.first;
      model.costs[graph.unary_start[edge.second] + 1] += edge.weight * split.second;
    }
    add_bond(model, edge.first, edge.second, edge.weight * unlike);
  }
  for (int variable = 0; variable < graph.variable_count(); ++variable)
    model.label_counts.push_back(graph.label_count(variable));
  if (!are_all_zero(model.costs)) model.cost_starts = graph.unary_start;
  return model;
}

std::unique_ptr<Sampler> make_cluster_sampler(const Problem& problem, PottsModel model,
                                              std::unique_ptr<Sampler> sites) {
  return std::make_unique<ClusterSampler>(problem, std::move(model), std::move(sites));
}

}  // namespace mrfc
