#include "runtime/solvers/matching/fusion.h"

#include <optional>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/graph/message_passing.h"
#include "runtime/solvers/local/descent.h"
#include "runtime/solvers/matching/clusters.h"
#include "runtime/solvers/matching/effort.h"
#include "runtime/solvers/matching/exchanges.h"
#include "runtime/solvers/matching/greedy.h"

namespace mrfc {
namespace {

/// Proposals come from whole greedy labelings, clusters and kicks to the best labels. Each gets a share of the work.
class MatchingFusion {
 public:
  MatchingFusion(Search& search, double patience)
      : search_(&search), graph_(&search.graph()), monitor_(&search.monitor()) {
    if (ClusterGrower::applies(*graph_)) grower_.emplace(search);
    const auto cliques = static_cast<double>(graph_->edges.size() + graph_->factors.size());
    fusion_work_ = (3 * cliques + graph_->variable_count()) * lookup_work(*graph_, 2) + 2000;
    greedy_work_ = lookup_work(*graph_, graph_->sweep_work() / 2) + fusion_work_;
    const auto labels = static_cast<double>(graph_->unary.size());
    patience_ = patience * std::min(12 * labels * greedy_work_, std::clamp(100 * greedy_work_, 1e9, 8e9));
  }

  void run() {
    const double pass_work = 2 * lookup_work(*graph_, graph_->pair_entries()) + 4 * greedy_work_;
    const double dual_work = patience_ / (graph_->is_tabulated() ? 2 : 4);
    double dual_spent = 0;
    const bool has_dual = pass_work < 2 * dual_work;
    // Proposals come before a pass that may take long, or a time limit could end the run with next to none.
    if (!graph_->is_tabulated()) propose_for(1);
    while (!graph_->is_tabulated() && has_dual && spent() < pass_work && is_hopeful()) propose_for(patience_ / 100);
    const double lead = spent();
    if (has_dual && !monitor_->done()) {
      pass_messages(*search_, Messages::tree_reweighted, [&](std::span<const double> beliefs) {
        beliefs_.assign(beliefs.begin(), beliefs.end());
        dual_spent += pass_work;
        while (spent() < lead + dual_spent && is_hopeful()) propose();
        return dual_spent + pass_work < dual_work && is_hopeful();
      });
    }
    while (is_hopeful()) propose_for(patience_ / 100);
  }

 private:
  double spent() const { return on_clusters_ + on_greedy_ + on_kicks_; }
  double tallied() const { return (grower_ ? grower_->work() : 0) + (exchanges_ ? exchanges_->work() : 0); }
  /// An object that is found again and again shows that there was time enough to find a better one.
  bool is_confirmed() const { return sightings_ >= 4; }
  bool is_hopeful() const {
    return !monitor_->done() && spent() < last_gain_ + (is_confirmed() ? patience_ / 4 : patience_);
  }

  void propose_for(double work) {
    for (const double end = spent() + work; spent() < end && is_hopeful();) propose();
    monitor_->end_iteration();
  }

  void propose() {
    const double before = search_->best_cost();
    const double tally = tallied();
    // Among much clutter, a whole greedy labeling is both dear and poor.
    const bool wants_greedy =
        !grower_ || graph_->is_tabulated() || 3 * std::ranges::count(search_->start(), 0) < graph_->variable_count();
    double* account = &on_kicks_;
    if (wants_greedy && on_greedy_ <= on_kicks_) {
      account = &(on_greedy_ += greedy_work_);
      fuse(polished(label_greedily(*search_, beliefs_)));
    } else if (grower_ && on_clusters_ <= (wants_greedy ? 0.5 : 4) * (on_kicks_ + fusion_work_ * 2)) {
      account = &on_clusters_;
      fuse_cluster();
    } else {
      kick();
    }
    if (search_->best_cost() < polished_cost_ && !monitor_->done()) {
      search_->submit(polished(make_distinct(*graph_, search_->start())));
      polished_cost_ = search_->best_cost();
    }
    *account += tallied() - tally;
    note_gain(before - search_->best_cost());
  }

  /// A gain that is small beside the earlier ones is little sign of a large one to come.
  void note_gain(double gain) {
    if (!(gain > 0)) return;
    if (graph_->is_feasible(gain)) gained_ += gain;
    const bool is_large = gain > 0.02 * gained_;
    last_gain_ = is_large ? spent() : (last_gain_ + spent()) / 2;
    if (is_large) sightings_ = 0;
  }

  const std::vector<int>& polished(const std::vector<int>& labels) {
    load(labels).descend();
    return exchanges_->labels();
  }

  Exchanges& load(const std::vector<int>& labels) {
    if (!exchanges_) return exchanges_.emplace(*search_, labels);
    exchanges_->load(labels);
    return *exchanges_;
  }

  void fuse(const std::vector<int>& proposal) {
    const std::vector<int> former = search_->start();
    if (proposal == former) return;
    // Roof duality keeps the first labels where it cannot decide, so those should be the better.
    Descent best(*search_, former, search_->best_cost());
    best.fuse(best.accept(proposal) ? former : proposal);
  }

  /// Some clusters are grown beside the best labels, to find further objects, and most once the first is certain.
  void fuse_cluster() {
    const std::vector<int>& best = search_->start();
    const bool is_further = (++batches_ % 3 == 0) != is_confirmed();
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
    fuse(cluster);
  }

  /// A walk from the best labels, which may lose in some places and gain in others.
  void kick() {
    Exchanges& exchanges = load(make_distinct(*graph_, search_->start()));
    const double heat = 0.6 * search_->random().share();
    const double end = exchanges.work() + std::min(30 * greedy_work_, std::max(patience_ / 100, greedy_work_));
    std::vector<int> best;
    for (double least = exchanges.total(); exchanges.work() < end && !monitor_->out_of_time();) {
      exchanges.kick(heat);
      if (!exchanges.is_below(least)) continue;
      least = exchanges.total();
      best = exchanges.labels();
    }
    if (!best.empty()) search_->submit(best);
    fuse(exchanges.labels());
    on_kicks_ += fusion_work_;
  }

  Search* search_;
  const FactorGraph* graph_;
  Monitor* monitor_;
  std::optional<ClusterGrower> grower_;
  std::optional<Exchanges> exchanges_;
  std::vector<double> beliefs_;
  // Amounts of work.
  double fusion_work_;
  double greedy_work_;
  double patience_;
  double on_clusters_ = 0;
  double on_greedy_ = 0;
  double on_kicks_ = 0;
  double last_gain_ = 0;

  double gained_ = 0;
  double polished_cost_ = INFINITY;
  double records_[2] = {};  ///< the fading best gain of a cluster, by whether it is a further one
  int batches_ = 0;
  int sightings_ = 0;  ///< clusters since the last large gain that were mostly in the best labels
};

}  // namespace

void fuse_matchings(Search& search, double patience) {
  const FactorGraph& graph = search.graph();
  if (ClusterGrower::applies(graph)) {
    search.submit(std::vector<int>(graph.variable_count()));
  } else if (search.start(); !solve_assignment(graph, graph.unary).is_feasible) {
    search.raise_bound({INFINITY, 0});
  }
  if (!search.monitor().done() && graph.variable_count() > 0) MatchingFusion(search, patience).run();
}

}  // namespace mrfc
