#include "runtime/solvers/matching/exchanges.h"

#include <array>

#include "runtime/solvers/matching/effort.h"

namespace mrfc {

Exchanges::Exchanges(Search& search, std::vector<int> labels)
    : search_(&search),
      graph_(&search.graph()),
      labels_(std::move(labels)),
      costs_(graph_->unary),
      holders_(graph_->claim_count, none),
      refuges_(labels_.size(), none),
      edge_to_(labels_.size(), none),
      is_stale_(labels_.size(), true),
      is_frozen_(labels_.size()) {
  probe();
  for (double& cost : costs_) cost = std::min(cost, cap_);
  for (int variable = 0; variable < graph_->variable_count() && !search.monitor().out_of_time(); ++variable)
    tell_edges(variable, 1);
  for (const Factor& factor : graph_->factors) tell_factor(factor, none, 1);
  load(labels_);
}

/// Samples the costs, for their scale and for how NULL behaves.
void Exchanges::probe() {
  double scale = 0;
  const auto measure = [&](std::span<const double> costs) {
    for (const double cost : costs) scale = graph_->is_feasible(cost) ? std::max(scale, std::abs(cost)) : scale;
  };
  measure(graph_->unary);
  Random& random = search_->random();
  const auto sample = [&](int variable, auto add_costs) {
    row_.assign(graph_->label_count(variable), 0);
    add_costs();
    measure(row_);
    return std::ranges::min(row_) == std::ranges::max(row_);
  };
  constexpr std::size_t samples = 500;
  for (std::size_t index = 0; index < graph_->edges.size(); index += 1 + graph_->edges.size() / samples) {
    const Edge& edge = graph_->edges[index];
    for (const int variable : {edge.first, edge.second}) {
      const int other = edge.other(variable);
      for (const int label : {0, random.below(graph_->label_count(other))}) {
        const bool is_flat = sample(variable, [&] { graph_->add_costs(edge, variable, label, row_); });
        is_null_flat_ &= is_flat || label != 0 || !graph_->has_null[other];
      }
    }
  }
  std::vector<int> labels(labels_.size());
  for (std::size_t index = 0; index < graph_->factors.size(); index += 1 + graph_->factors.size() / samples) {
    const Factor& factor = graph_->factors[index];
    std::vector<int> members;
    std::ranges::remove_copy(graph_->variables_of(factor), std::back_inserter(members), none);
    random.shuffle(members);
    for (const int member : members) labels[member] = random.below(graph_->label_count(member));
    const int variable = members[0];
    const int other = *std::ranges::find_if(members, [&](int member) { return member != variable; });
    const auto add_costs = [&] {
      graph_->add_costs(factor, labels, variable, first_labels(graph_->label_count(variable)), row_.data());
    };
    sample(variable, add_costs);
    labels[other] = 0;
    is_null_flat_ &= sample(variable, add_costs) || !graph_->has_null[other];
  }
  cap_ = std::min(graph_->penalty, scale > 0 ? 1e3 * scale : 1);
}

int Exchanges::holder_of(int variable, int label) const {
  const int seat = graph_->claim(variable, label);
  return seat == none ? none : holders_[seat];
}

void Exchanges::add_capped(int variable, std::span<const double> row, double sign) {
  double* costs = costs_of(variable).data();
  for (std::size_t label = 0; label < row.size(); ++label) costs[label] += sign * std::min(row[label], cap_);
  is_stale_[variable] = true;
  refuges_[variable] = none;
}

void Exchanges::tell_edges(int variable, double sign) {
  if (is_silent(variable)) return;
  const std::span edges = search_->adjacency().edges[variable];
  const auto tell = [&](std::size_t turn) {
    thread_local std::vector<double> row;
    graph_->prefetch(edges, turn);
    const Edge& edge = graph_->edges[edges[turn]];
    const int other = edge.other(variable);
    row.assign(graph_->label_count(other), 0);
    graph_->add_costs(edge, other, labels_[variable], row);
    add_capped(other, row, sign);
    return lookup_work(*graph_, static_cast<double>(row.size()));
  };
  // With no table at all, the costs are dear, and no two edges join the same variables.
  constexpr int costs_in_chunk = 8192;
  const std::int64_t chunk = graph_->tables.empty() ? 1 + costs_in_chunk / graph_->most_labels : std::ssize(edges);
  work_ += parallel_sum(edges.size(), tell, chunk);
}

/// Tells the members other than `variable`.
void Exchanges::tell_factor(const Factor& factor, int variable, double sign) {
  const std::span members = graph_->variables_of(factor);
  work_ += 10;
  for (auto member = members.begin(); member != members.end(); ++member) {
    if (*member == none || *member == variable || std::find(members.begin(), member, *member) != member) continue;
    if (std::ranges::any_of(members, [&](int other) { return other != none && other != *member && is_silent(other); }))
      continue;
    row_.assign(graph_->label_count(*member), 0);
    graph_->add_costs(factor, labels_, *member, first_labels(graph_->label_count(*member)), row_.data());
    add_capped(*member, row_, sign);
    work_ += lookup_work(*graph_, static_cast<double>(row_.size()));
  }
}

/// Two variables may hold one seat for a moment, until the one that came first moves on.
void Exchanges::set(int variable, int label) {
  const int old = labels_[variable];
  if (label == old) return;
  total_ += costs_of(variable)[label] - costs_of(variable)[old];
  if (holder_of(variable, old) == variable) holders_[graph_->claim(variable, old)] = none;
  if (const int seat = graph_->claim(variable, label); seat != none) holders_[seat] = variable;
  for (const double sign : {-1, 1}) {
    labels_[variable] = sign < 0 ? old : label;
    tell_edges(variable, sign);
    for (const int factor : search_->adjacency().factors[variable])
      tell_factor(graph_->factors[factor], variable, sign);
  }
  is_stale_[variable] = true;
  refuges_[variable] = none;
}

void Exchanges::make(const Move& move) {
  set(move.variable, move.label);
  if (move.holder != none) set(move.holder, move.refuge);
}

void Exchanges::load(const std::vector<int>& labels) {
  for (int variable = 0; variable < graph_->variable_count(); ++variable) {
    if (labels[variable] != labels_[variable] && !search_->monitor().out_of_time()) set(variable, labels[variable]);
  }
  for (int variable = 0; variable < graph_->variable_count(); ++variable) {
    if (const int seat = graph_->claim(variable, labels_[variable]); seat != none) holders_[seat] = variable;
  }
  work_ += 3.0 * graph_->variable_count();
}

/// Its own label if no other is free.
int Exchanges::refuge_of(int variable) {
  int& refuge = refuges_[variable];
  if (refuge != none && holder_of(variable, refuge) == none) return refuge;
  const std::span costs = costs_of(variable);
  refuge = labels_[variable];
  double least = INFINITY;
  for (int label = 0; label < std::ssize(costs); ++label) {
    if (costs[label] >= least || label == labels_[variable] || holder_of(variable, label) != none) continue;
    least = costs[refuge = label];
  }
  work_ += static_cast<double>(costs.size());
  return refuge;
}

void Exchanges::mark_edges(int variable, bool is_on) {
  const std::span edges = search_->adjacency().edges[variable];
  for (const int index : edges) edge_to_[graph_->edges[index].other(variable)] = is_on ? index : none;
  work_ += 2.0 * static_cast<double>(edges.size());
}

/// The variable's edges must be marked. A factor that it shares with the holder makes the change an estimate.
Exchanges::Move Exchanges::weigh(int variable, int label) {
  const int own = labels_[variable];
  const double alone = costs_of(variable)[label] - costs_of(variable)[own];
  const int holder = holder_of(variable, label);
  if (holder == none) return {alone, variable, label};
  if (is_frozen_[holder]) return {};
  const int held = labels_[holder];
  int traded = graph_->label_at(holder, graph_->position(variable, own));
  if (traded == none || graph_->claim(holder, traded) == none) traded = held;
  // What the edge between the two adds to the variable's change, for a label of the holder.
  const auto beside = [&](int theirs) {
    std::array<double, 2> costs{};
    if (edge_to_[holder] == none || (is_null_flat_ && theirs == 0 && graph_->has_null[holder])) return 0.0;
    graph_->add_costs(graph_->edges[edge_to_[holder]], variable, theirs, std::array{own, label}, costs.data());
    work_ += lookup_work(*graph_, 4);
    return std::min(costs[1], cap_) - std::min(costs[0], cap_);
  };
  const double apart = alone - beside(held);
  Move best;
  for (const int refuge : {refuge_of(holder), traded}) {
    if (refuge == held) continue;
    const double change = apart + beside(refuge) + costs_of(holder)[refuge] - costs_of(holder)[held];
    if (change < best.change) best = {change, variable, label, holder, refuge};
  }
  return best;
}

void Exchanges::improve(int variable) {
  const double least_gain = 1e-13 * cap_;
  Move best{-least_gain};
  mark_edges(variable, true);
  for (int label = 0; label < graph_->label_count(variable); ++label) {
    if (label == labels_[variable]) continue;
    if (const Move move = weigh(variable, label); move.change < best.change) best = move;
  }
  mark_edges(variable, false);
  work_ += 5.0 * graph_->label_count(variable);
  if (best.variable == none) return;
  const Move back{0, variable, labels_[variable], best.holder, best.holder == none ? none : labels_[best.holder]};
  const double before = total_;
  const std::vector<char> was_stale = graph_->factors.empty() ? std::vector<char>() : is_stale_;
  make(best);
  if (total_ < before) return;
  make(back);
  if (!was_stale.empty()) is_stale_ = was_stale;
}

/// Visits the variables whose costs have changed.
void Exchanges::settle() {
  constexpr int most_sweeps = 30;
  const int count = graph_->variable_count();
  for (int sweep = 0; sweep < most_sweeps && std::ranges::count(is_stale_, true) > 0; ++sweep) {
    const int first = search_->random().below(count);
    for (int turn = 0; turn < count; ++turn) {
      const int variable = (first + turn) % count;
      if (!std::exchange(is_stale_[variable], false) || is_frozen_[variable]) continue;
      if (!graph_->is_tabulated() && search_->monitor().out_of_time()) return;
      improve(variable);
    }
    work_ += 2.0 * count;
  }
}

void Exchanges::descend() {
  std::ranges::fill(is_stale_, true);
  std::ranges::fill(refuges_, none);
  settle();
}

void Exchanges::kick(double heat) {
  Random& random = search_->random();
  const std::vector<int> start = labels_;
  const double before = total_;
  std::vector<int> kicked;
  std::vector<int> others;
  int variable = random.below(labels_.size());
  for (int turns = 1 + draw_rank(random, 8); turns > 0; --turns) {
    others.clear();
    for (int label = 0; label < graph_->label_count(variable); ++label) {
      if (label != labels_[variable] && graph_->unary_of(variable)[label] < INFINITY) others.push_back(label);
    }
    mark_edges(variable, true);
    const Move move = others.empty() ? Move() : weigh(variable, draw_cheap(random, others, costs_of(variable)));
    mark_edges(variable, false);
    if (move.variable != none) {
      make(move);
      is_frozen_[kicked.emplace_back(variable)] = true;
    }
    const std::span edges = search_->adjacency().edges[variable];
    variable =
        edges.empty() ? random.below(labels_.size()) : graph_->edges[edges[random.below(edges.size())]].other(variable);
  }
  // The others adapt first, or the kick would simply be undone.
  settle();
  for (const int frozen : kicked) {
    is_frozen_[frozen] = false;
    is_stale_[frozen] = true;
  }
  settle();
  work_ += 200;
  const double loss = total_ - before;
  if (loss <= 1e-13 * cap_) return;
  if (loss < cap_ / 2) usual_loss_ += 0.05 * (loss - usual_loss_);
  if (loss < -heat * usual_loss_ * std::log1p(-random.share())) return;
  load(start);
  std::ranges::fill(is_stale_, false);
}

}  // namespace mrfc
