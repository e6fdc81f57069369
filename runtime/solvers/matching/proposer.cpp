#include "runtime/solvers/matching/proposer.h"

#include "runtime/solvers/local/descent.h"
#include "runtime/solvers/matching/effort.h"
#include "runtime/solvers/matching/greedy.h"

namespace mrfc {

Proposer::Proposer(Search& search) : search_(&search), graph_(&search.graph()) {
  if (ClusterGrower::applies(*graph_)) grower_.emplace(search);
  const auto cliques = static_cast<double>(graph_->edges.size() + graph_->factors.size());
  fusion_work_ = (3 * cliques + graph_->variable_count()) * lookup_work(*graph_, 2) + 2000;
  greedy_work_ = lookup_work(*graph_, graph_->sweep_work() / 2) + fusion_work_;
}

Proposer::Proposer(const Proposer& other, Search& branch, int index, int count) : Proposer(other) {
  search_ = &branch;
  if (grower_) grower_->move_to(branch, index, count);
  if (exchanges_) exchanges_->move_to(branch);
}

void Proposer::propose(const Guide& guide) {
  const double tally = tallied();
  // Among much clutter, a whole greedy labeling is both dear and poor.
  const bool wants_greedy =
      !grower_ || graph_->is_tabulated() || 3 * std::ranges::count(search_->start(), 0) < graph_->variable_count();
  double* account = &on_kicks_;
  if (wants_greedy && on_greedy_ <= on_kicks_) {
    account = &(on_greedy_ += greedy_work_);
    fuse_with_best(*search_, polished(label_greedily(*search_, guide.beliefs)));
  } else if (grower_ && on_clusters_ <= (wants_greedy ? 0.5 : 4) * (on_kicks_ + fusion_work_ * 2)) {
    account = &on_clusters_;
    fuse_cluster(guide.is_confirmed);
  } else {
    kick(guide.longest_kick);
  }
  if (search_->best_cost() < polished_cost_ && !search_->monitor().done()) {
    search_->submit(polished(make_distinct(*graph_, search_->start())));
    polished_cost_ = search_->best_cost();
  }
  *account += tallied() - tally;
}

const std::vector<int>& Proposer::polished(const std::vector<int>& labels) {
  load(labels).descend();
  return exchanges_->labels();
}

Exchanges& Proposer::load(const std::vector<int>& labels) {
  if (!exchanges_) return exchanges_.emplace(*search_, labels);
  exchanges_->load(labels);
  return *exchanges_;
}

/// Some clusters are grown beside the best labels, to find further objects, and most once the first is certain.
void Proposer::fuse_cluster(bool is_confirmed) {
  const std::vector<int>& best = search_->start();
  const bool is_further = (++batches_ % 3 == 0) != is_confirmed;
  const std::vector<int> cluster = grower_->propose(fusion_work_, is_further ? best : std::span<const int>());
  int known = 0;
  int size = 0;
  for (std::size_t variable = 0; variable < best.size(); ++variable) {
    size += cluster[variable] != 0;
    known += cluster[variable] != 0 && cluster[variable] == best[variable];
  }
  sightings_ += 2 * known > size && size > 3;
  // A cluster that is small beside those before it is seldom worth a fusion, which costs as much as finding it.
  double& record = records_[is_further];
  record = std::max(0.9 * record, grower_->gain());
  if (known == size || grower_->gain() < record / 2) return;
  on_clusters_ += fusion_work_;
  fuse_with_best(*search_, cluster);
}

/// A walk from the best labels, which may lose in some places and gain in others.
void Proposer::kick(double longest) {
  Exchanges& exchanges = load(make_distinct(*graph_, search_->start()));
  const double heat = 0.6 * search_->random().share();
  const double end = exchanges.work() + std::min(30 * greedy_work_, std::max(longest, greedy_work_));
  std::vector<int> best;
  for (double least = exchanges.total(); exchanges.work() < end && !search_->monitor().out_of_time();) {
    exchanges.kick(heat);
    if (!exchanges.is_below(least)) continue;
    least = exchanges.total();
    best = exchanges.labels();
  }
  if (!best.empty()) search_->submit(best);
  fuse_with_best(*search_, exchanges.labels());
  on_kicks_ += fusion_work_;
}

void fuse_with_best(Search& search, const std::vector<int>& proposal) {
  const std::vector<int> former = search.start();
  if (proposal == former) return;
  // Roof duality keeps the first labels where it cannot decide, so those should be the better.
  Descent best(search, former, search.best_cost());
  best.fuse(best.accept(proposal) ? former : proposal);
}

}  // namespace mrfc
