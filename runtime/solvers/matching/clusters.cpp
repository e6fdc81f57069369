#include "runtime/solvers/matching/clusters.h"

#include <numeric>

#include "runtime/solvers/matching/effort.h"

namespace mrfc {
namespace {

constexpr int unseen = -1;
constexpr int closed = -2;

}  // namespace

bool ClusterGrower::applies(const FactorGraph& graph) {
  for (int variable = 0; variable < graph.variable_count(); ++variable) {
    if (!graph.has_null[variable] || graph.unary_of(variable)[0] == INFINITY) return false;
  }
  return graph.variable_count() > 0;
}

ClusterGrower::ClusterGrower(Search& search)
    : search_(&search),
      graph_(&search.graph()),
      neighbors_(graph_->variable_count(), graph_->edges.size(),
                 [&](int index, auto visit) {
                   visit(graph_->edges[index].first, graph_->edges[index].second);
                   visit(graph_->edges[index].second, graph_->edges[index].first);
                 }),
      most_matches_(graph_->claim_count > 0 ? graph_->claim_count : graph_->variable_count()) {
  ranked_.resize(graph_->unary.size());
  constexpr int chunk = 64;
  std::vector<Random> randoms;
  for (int first = 0; first < graph_->variable_count(); first += chunk) randoms.push_back(search.random().split());
  parallel_chunks(graph_->variable_count(), chunk, [&](int begin, int end) {
    std::vector<int> labels;
    for (int variable = begin; variable < end; ++variable) {
      const std::span unary = graph_->unary_of(variable);
      labels.resize(unary.size() - 1);
      std::iota(labels.begin(), labels.end(), 1);
      // With ties in order, every variable would start with the same few labels.
      randoms[begin / chunk].shuffle(labels);
      std::ranges::stable_sort(labels, {}, [&](int label) { return unary[label]; });
      std::ranges::copy(labels, ranked_.begin() + graph_->unary_start[variable] + 1);
    }
  });
  shuffled_.resize(graph_->variable_count());
  std::iota(shuffled_.begin(), shuffled_.end(), 0);
  search.random().shuffle(shuffled_);
  constexpr double candidates_around_a_match = 1 << 14;
  const double links = 2.0 * static_cast<double>(graph_->edges.size()) + static_cast<double>(graph_->members.size());
  const double degree = std::clamp<double>(links / graph_->variable_count(), 1, graph_->variable_count());
  shortlist_ =
      static_cast<std::size_t>(std::max({16.0, graph_->most_labels / 10.0, candidates_around_a_match / degree}));
}

void ClusterGrower::move_to(Search& branch, int index, int count) {
  search_ = &branch;
  for (std::size_t& turn : turns_) turn += index;
  turn_step_ = count;
}

/// Null where the variable can no longer be matched.
ClusterGrower::Open* ClusterGrower::open(Cluster& cluster, int variable) {
  int& place = cluster.places[variable];
  if (place == closed) return nullptr;
  if (place != unseen) return &cluster.open[place];
  const std::span unary = graph_->unary_of(variable);
  const std::span labels(&ranked_[graph_->unary_start[variable]], std::min(shortlist_, unary.size()));
  place = static_cast<int>(cluster.open.size());
  cluster.open.push_back({variable, static_cast<int>(cluster.pool.size()), static_cast<int>(labels.size())});
  cluster.pool.insert(cluster.pool.end(), labels.begin(), labels.end());
  for (const int label : labels) cluster.costs.push_back(unary[label]);
  return &cluster.open.back();
}

/// Drops the candidates that are taken or that the cluster speaks against, and at least half of a long list.
void ClusterGrower::thin_out(Cluster& cluster, Open& site) {
  int* labels = &cluster.pool[site.begin];
  double* costs = &cluster.costs[site.begin];
  const std::span unary = graph_->unary_of(site.variable);
  const auto keep = [&](auto holds) {
    int kept = 1;
    for (int k = 1; k < site.count; ++k) {
      if (!holds(k)) continue;
      labels[kept] = labels[k];
      costs[kept++] = costs[k];
    }
    site.count = kept;
  };
  const int half = std::max(site.count / 2, 3);
  const double neutral = costs[0] + 1e-9 * std::abs(costs[0]);
  keep([&](int k) {
    if (!(costs[k] <= neutral + std::max(unary[labels[k]] - unary[0], 0.0)) || costs[k] == INFINITY) return false;
    const int seat = graph_->claim(site.variable, labels[k]);
    return seat == none || !cluster.is_taken[seat];
  });
  if (site.count > half + 1) {
    scratch_.assign(costs + 1, costs + site.count);
    std::ranges::nth_element(scratch_, scratch_.begin() + half - 1);
    keep([&, dearest = scratch_[half - 1]](int k) { return costs[k] <= dearest; });
    work_ += 10 * site.count;
  }
  if (site.count == 1) return;
  const double* least = std::min_element(costs + 1, costs + site.count);
  site.best = labels[least - costs];
  site.excess = *least - costs[0];
}

void ClusterGrower::match(Cluster& cluster, int variable, int label, double excess) {
  cluster.labels[variable] = label;
  cluster.places[variable] = closed;
  cluster.matched.push_back(variable);
  cluster.excess += excess;
  const int seat = graph_->claim(variable, label);
  if (seat != none) cluster.is_taken[seat] = true;
  const auto update = [&](Open& site) {
    site.best = none;
    work_ += lookup_work(*graph_, site.count) + 20;
    return std::span<const int>(&cluster.pool[site.begin], site.count);
  };
  const std::span edges = search_->adjacency().edges[variable];
  const std::span others = neighbors_[variable];
  for (std::size_t k = 0; k < edges.size(); ++k) {
    if (cluster.places[others[k]] == closed) continue;
    graph_->prefetch(edges, k);
    Open& site = *open(cluster, others[k]);
    graph_->add_costs(graph_->edges[edges[k]], site.variable, label, update(site), &cluster.costs[site.begin]);
  }
  const std::span factors = search_->adjacency().factors[variable];
  for (const int index : factors) {
    const Factor& factor = graph_->factors[index];
    int last = none;
    int unmatched = 0;
    for (const int member : graph_->variables_of(factor)) {
      if (member == none || member == last || cluster.labels[member] != 0) continue;
      open(cluster, last = member);
      ++unmatched;
    }
    if (Open* site = unmatched == 1 ? open(cluster, last) : nullptr)
      graph_->add_costs(factor, cluster.labels, last, update(*site), &cluster.costs[site->begin]);
  }
  work_ += static_cast<double>(edges.size() + 15 * factors.size() + 5 * cluster.open.size());

  // Moves what is left to the front of the pool.
  int sites = 0;
  int end = 0;
  for (Open site : cluster.open) {
    if (site.variable == variable) continue;
    if (site.best == none || (seat != none && graph_->claim(site.variable, site.best) == seat)) thin_out(cluster, site);
    cluster.places[site.variable] = site.count > 1 ? sites : closed;
    if (site.count == 1) continue;
    for (int k = 0; k < site.count && end < site.begin; ++k) {
      cluster.pool[end + k] = cluster.pool[site.begin + k];
      cluster.costs[end + k] = cluster.costs[site.begin + k];
    }
    site.begin = end;
    end += site.count;
    cluster.open[sites++] = site;
  }
  cluster.open.resize(sites);
  cluster.pool.resize(end);
  cluster.costs.resize(end);
}

/// Whether what the cluster and its best candidates would gain puts it in the top quarter of its size.
bool ClusterGrower::is_promising(const Cluster& cluster, Rung& rung) {
  scratch_.clear();
  for (const Open& site : cluster.open) scratch_.push_back(std::min(site.excess, 0.0));
  const auto end = scratch_.begin() + static_cast<std::ptrdiff_t>(std::min(most_matches_, scratch_.size()));
  std::ranges::nth_element(scratch_, end);
  const double outlook = std::accumulate(scratch_.begin(), end, cluster.excess);
  const std::span known(rung.outlooks.data(), std::min(rung.count, rung.outlooks.size()));
  // A cluster that is found again and again must still be finished.
  const double ahead = outlook - 0.1 * std::abs(outlook);
  const bool is_ahead =
      4 * std::ranges::count_if(known, [&](double other) { return other < ahead; }) <= std::ssize(known);
  rung.outlooks[rung.count++ % rung.outlooks.size()] = outlook;
  return is_ahead;
}

/// Adds the best match while that gains. At each doubling of its size, it gives up unless it is among the best so far.
void ClusterGrower::grow(Cluster& cluster, std::vector<Rung>& ladder) {
  constexpr std::size_t first_rung = 3;
  for (std::size_t rung = 0; !cluster.open.empty();) {
    if (cluster.matched.size() == first_rung << rung) {
      if (rung == ladder.size()) ladder.emplace_back();
      if (!is_promising(cluster, ladder[rung++])) break;
    }
    const Open& site = *std::ranges::min_element(cluster.open, {}, &Open::excess);
    // The first matches may have to be taken at a loss.
    if (site.excess >= 0 && cluster.matched.size() > first_rung && cluster.excess < 0) break;
    match(cluster, site);
  }
  if (cluster.excess < best_.excess) best_ = cluster;
}

/// Mostly in turn: every variable's cheapest label, then every one's second, and so on. Some are drawn, which reaches
/// the dear labels sooner and comes back to the cheap ones.
std::pair<int, int> ClusterGrower::next_seed(std::span<const int> variables, std::size_t& turn) {
  Random& random = search_->random();
  const bool is_drawn = random.below(4) == 0;
  const int variable = variables[is_drawn ? random.below(variables.size()) : (turn += turn_step_) % variables.size()];
  const std::size_t labels = graph_->label_count(variable) - 1;
  const std::size_t rank = is_drawn ? draw_rank(random, labels) : turn / variables.size() % labels;
  return {variable, ranked_[graph_->unary_start[variable] + 1 + rank]};
}

std::vector<int> ClusterGrower::propose(double work, std::span<const int> held) {
  const int variables = graph_->variable_count();
  Cluster empty{.labels = std::vector<int>(variables),
                .places = std::vector<int>(variables, unseen),
                .is_taken = std::vector<bool>(graph_->claim_count)};
  std::vector<int> seeds;
  for (const int variable : shuffled_) {
    if (held.empty() || held[variable] == 0) {
      if (graph_->label_count(variable) > 1) seeds.push_back(variable);
      continue;
    }
    empty.places[variable] = closed;
    if (const int seat = graph_->claim(variable, held[variable]); seat != none) empty.is_taken[seat] = true;
  }
  best_ = empty;
  Random& random = search_->random();
  Cluster seeded;
  Cluster branch;
  const double overhead = 100 + variables / 4.0;
  work_ += overhead;
  for (const double end = work_ + work; work_ < end && !seeds.empty() && !search_->monitor().out_of_time();) {
    const double before = std::exchange(work_, work_ + overhead);
    const auto [variable, label] = next_seed(seeds, held.empty() ? turns_[0] : turns_[1]);
    const std::span unary = graph_->unary_of(variable);
    const int seat = graph_->claim(variable, label);
    if (unary[label] == INFINITY || (seat != none && empty.is_taken[seat])) continue;
    seeded = empty;
    match(seeded, variable, label, unary[label] - unary[0]);
    if (seeded.excess < best_.excess) best_ = seeded;
    // One match leaves the second in doubt, and costs the most to evaluate, so several are tried beside it.
    const double enough = work_ + (work_ - before);
    for (int tries = 0; work_ < enough && tries < std::ssize(seeded.open); ++tries, work_ += overhead) {
      const Open& one = seeded.open[random.below(seeded.open.size())];
      const Open& other = seeded.open[random.below(seeded.open.size())];
      branch = seeded;
      match(branch, one.excess <= other.excess ? one : other);
      grow(branch, ladders_[held.empty() ? 0 : 1]);
    }
  }
  return best_.labels;
}

}  // namespace mrfc
