#include "runtime/solvers/exact/exact_search.h"

#include <fmt/format.h>

#include "runtime/solvers/exact/and_or_search.h"
#include "runtime/solvers/exact/dual_ascent.h"
#include "runtime/solvers/exact/propagating_search.h"
#include "runtime/solvers/exact/region_moves.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

struct Over {};

/// A usage cost becomes a switch, which the label needs.
CostNetwork network_of(const FactorGraph& graph) {
  require_memory(3 * sizeof(double) * network_entries(graph), "exact search");
  CostNetwork network(graph);
  for (const Usage& usage : graph.usages) {
    for (int label = 0; label < std::ssize(usage.costs); ++label) {
      if (usage.costs[label] == 0) continue;
      const int is_used = network.add_variable({0, usage.costs[label]});
      for (const int variable : usage.variables) {
        Table table{{variable, is_used}, std::vector<double>(2 * usage.costs.size())};
        table.costs[std::size_t{2} * label] = INFINITY;
        network.add(std::move(table));
      }
    }
  }
  return network;
}

double sweep_work(const CostNetwork& network) {
  return 2.5 * network.entries() + 100.0 * static_cast<double>(network.tables.size() + network.unaries.size());
}

double first_round_work(const CostNetwork& network) { return std::max(2e5, 6 * sweep_work(network)); }

}  // namespace

std::optional<std::string> exact_obstacle(const FactorGraph& graph, double most_entries) {
  constexpr double entries_for_a_table = 12;
  double entries =
      network_entries(graph) + entries_for_a_table * static_cast<double>(graph.edges.size() + graph.factors.size());
  for (const Usage& usage : graph.usages) {
    if (std::ranges::min(usage.costs) < 0) return "a 'usage_cost' is negative";
    const auto labels = static_cast<double>(usage.costs.size());
    entries += labels * static_cast<double>(usage.variables.size()) * (2 * labels + entries_for_a_table);
  }
  if (entries > most_entries)
    return fmt::format("its tables would have {:.2g} entries, and it takes {:.2g}", entries, most_entries);
  return std::nullopt;
}

ExactSearch::ExactSearch(Search& search)
    : search_(&search),
      monitor_(&search.monitor()),
      reduction_(network_of(search.graph())),
      floor_(network().constant),
      bound_(floor_),
      steps_(64.0 + 4 * network().variable_count() + static_cast<double>(network().tables.size())),
      round_work_(first_round_work(network())) {
  search_->log_memory(search.graph().bytes() + static_cast<std::int64_t>(sizeof(double) * network().entries()));
  search.start();
}

void ExactSearch::poll() const {
  if (is_over_ || monitor_->done()) throw Over();
}

/// No cost is negative, and moving costs keeps each labeling's sum, so every number that a labeling's cost passes
/// through is at most that cost: huge entries elsewhere do not blur it.
double ExactSearch::rounding(double cost) const {
  return cost < INFINITY ? 0x1p-52 * steps_ * (std::abs(cost) + 2 * std::abs(std::min(floor_, 0.0))) : 0;
}

/// Only labelings that cost less are still of interest.
double ExactSearch::cutoff() const {
  const double best = search_->best_cost();
  if (!search_->graph().is_feasible(best)) return INFINITY;
  return search_->has_whole_costs() && rounding(best) < 1e-3 ? best - 0.99 : best - rounding(best);
}

/// For a bound on the present network, which lacks the labelings that were found to reach the cutoff.
void ExactSearch::raise_bound(double bound) {
  bound_ = std::max(bound_, bound);
  is_over_ = bound_ >= cutoff();
  const double best = search_->graph().is_feasible(search_->best_cost()) ? search_->best_cost() : INFINITY;
  search_->raise_bound(is_over_ ? Bound{best, 2 * rounding(best)} : Bound{bound_, rounding(bound_)});
}

void ExactSearch::offer(const std::vector<int>& labels) {
  const double cost = network().cost(labels);
  if (labels_.empty() || cost < network().cost(labels_)) labels_ = labels;
  if (cost >= search_->best_cost()) return;
  std::vector<int> whole = reduction_.expand(labels);
  whole.resize(search_->graph().variable_count());
  search_->submit(whole);
  raise_bound(bound_);
}

void ExactSearch::compact() {
  reduction_.compact(labels_);
  order_.reset();
  if (network().variable_count() == 0) {
    offer({});
    raise_bound(INFINITY);
  }
  poll();
}

void ExactSearch::tighten() {
  const auto reduce = [&](bool tries_dominance) {
    if (tries_dominance) reduction_.rule_out_dominated();
    if (reduction_.dead_share() > 0.1) compact();
    reduction_.eliminate_cheap();
    if (reduction_.has_eliminated() || reduction_.dead_share() > 0) compact();
  };
  if (spent_ == 0) reduce(false);
  Incidence incidence = network().tables_by_variable();
  double work = 0;
  for (int sweep = 1;; ++sweep) {
    const double before = network().constant;
    offer(ascend(network(), incidence, cutoff()));
    int degree = 0;
    for (int variable = 0; variable < network().variable_count(); ++variable)
      degree = std::max(degree, static_cast<int>(incidence[variable].size()));
    steps_ += 4 * degree + 2 * network().variable_count();
    work += sweep_work(network());
    raise_bound(network().constant);
    search_->end_iteration();
    poll();
    const double gap = cutoff() < INFINITY ? cutoff() - network().constant : std::abs(network().constant);
    // Dominance needs no narrow gap, only beliefs that point to good rivals.
    if (sweep == 2 && spent_ == 0) reduction_.rule_out_dominated();
    if (reduction_.dead_share() > 0.25) {
      compact();
      incidence = network().tables_by_variable();
    } else if (network().constant - before <= (work < round_work_ ? 0.002 : 0.03) * gap || work > 5 * round_work_) {
      break;
    }
  }
  for (double entries = INFINITY; network().entries() < 0.9 * entries;) {
    entries = network().entries();
    reduce(true);
  }
  if (spent_ == 0) round_work_ = first_round_work(network());
  spent_ += work;
}

/// Keeps the best of the orders that the round can pay for.
void ExactSearch::choose_order() {
  constexpr int most_width = 150;
  if (network().variable_count() > 0.8 * too_wide_at_) return;
  for (double work = 0; work == 0 || (work < round_work_ / 4 && order_->entries > 4 * work);) {
    std::optional<EliminationOrder> order =
        find_elimination_order(network(), most_width, order_ ? ++seed_ : 0, [&] { poll(); });
    if (!order && !order_) too_wide_at_ = network().variable_count();
    if (!order) return;
    for (const std::vector<int>& context : order->contexts) work += 1000 + 20 * std::pow(context.size(), 2);
    if (!order_ || order->entries < order_->entries) order_ = std::move(order);
  }
}

void ExactSearch::eliminate() {
  choose_order();
  if (!order_) return;
  constexpr double most_stored = 1 << 26;
  const auto entries_within = [&](double limit) {
    double entries = 0;
    for (const int variable : order_->variables) {
      const double own =
          entries_of(order_->contexts[variable], network().label_counts) * network().label_counts[variable];
      entries += own <= limit ? own : 3 * limit;
    }
    return entries;
  };
  const double affordable = std::min(round_work_ / 2, most_stored);
  double limit = order_->entries <= std::min(2 * affordable, most_stored) ? INFINITY : most_stored;
  while (limit < INFINITY && limit > 16 && entries_within(limit) > affordable) limit /= 2;
  const double bytes = sizeof(double) * entries_within(limit) / 2;
  require_memory(bytes, "bucket elimination");
  search_->log_memory(static_cast<std::int64_t>(bytes + sizeof(double) * network().entries()));
  const Buckets<MinSum> buckets(network(), *order_, [&] { poll(); }, limit);
  spent_ += 2 * buckets.work();
  offer(buckets.decode());
  raise_bound(buckets.is_exact() ? INFINITY : buckets.total());
  poll();

  if (AndOrSearch::applies(*order_)) descend(buckets);
}

/// Rising cutoffs raise the bound on the way, and the first that any labeling meets gives the optimum.
void ExactSearch::descend(const Buckets<MinSum>& buckets) {
  AndOrSearch tree(network(), *order_, buckets, round_work_, [&] { poll(); });
  spent_ += round_work_;
  for (double step = (cutoff() - bound_) / 16;; step *= 1.3) {
    const double level = std::min(bound_ + step, cutoff());
    const std::optional<double> least = tree.least_cost(level > bound_ ? level : cutoff());
    if (!least) return;
    const bool is_found = *least < (level > bound_ ? level : cutoff());
    if (is_found) offer(tree.labels());
    raise_bound(is_found ? INFINITY : *least);
    poll();
  }
}

void ExactSearch::move() {
  const double penalty = cutoff() < INFINITY ? 2 * (cutoff() - network().constant) : search_->graph().penalty;
  std::vector<int> labels = labels_;
  move_on_regions(network(), labels, penalty, round_work_, search_->random(), [&] { offer(labels); }, [&] { poll(); });
  if (network().cost(labels) <= network().cost(labels_)) labels_ = labels;
  spent_ += round_work_;
}

void ExactSearch::branch() {
  const bool is_wide = !order_ || order_->entries > 1e6 * round_work_;
  const double work = round_work_ * (!order_ ? 1 : is_wide ? 0.4 : 0.2);
  const auto listener = [&](const std::vector<int>& labels) {
    offer(labels);
    return cutoff();
  };
  PropagatingSearch tree(network(), cutoff(), search_->random(), listener, [&] { poll(); });
  if (cutoff() == INFINITY) {
    spent_ += 2 * round_work_;
    if (tree.exhaust(2 * round_work_)) raise_bound(INFINITY);
    if (cutoff() == INFINITY) return;
  }
  tree.improve(labels_, work);
  if (tree.exhaust(work)) raise_bound(INFINITY);
  spent_ += 2 * work;
}

void ExactSearch::run(double work) {
  try {
    raise_bound(bound_);
    for (bool is_gaining = true; spent_ < (is_gaining ? 4 * work : work); round_work_ *= 3) {
      poll();
      const double before = search_->best_cost();
      tighten();
      if (!network().has_claims()) {
        eliminate();
        move();
      }
      branch();
      search_->end_iteration();
      is_gaining = improves(search_->best_cost(), before);
    }
  } catch (const Over&) {
    if (is_over_) search_->end_iteration();
  }
}

}  // namespace mrfc
