#include "runtime/solvers/exact/propagator.h"

#include <utility>

namespace mrfc {

Propagator::Propagator(const CostNetwork& network, double cutoff)
    : cutoff(cutoff),
      network_(&network),
      incidence_(network.tables_by_variable()),
      owners_(network.claim_count,
              [&](auto visit) {
                for (int variable = 0; variable < network.variable_count(); ++variable) {
                  for (const int seat : network.claims[variable]) {
                    if (seat != none) visit(seat, variable);
                  }
                }
              }),
      is_queued_(network.tables.size()),
      failures_(network.variable_count()) {
  state_ = {network.constant};
  for (int variable = 0; variable < network.variable_count(); ++variable) {
    const std::vector<double>& costs = network.unaries[variable].costs;
    state_.push_back(static_cast<double>(std::ssize(costs) - std::ranges::count(costs, INFINITY)));
    failures_[variable] = 1 + static_cast<double>(incidence_[variable].size());
  }
  for (const Table& unary : network.unaries) {
    unary_starts_.push_back(state_.size());
    state_.insert(state_.end(), unary.costs.begin(), unary.costs.end());
  }
  for (const Table& table : network.tables) {
    loan_starts_.push_back(state_.size());
    for (const int variable : table.scope) state_.resize(state_.size() + network.label_counts[variable]);
  }
  for (int variable = 0; variable < network.variable_count(); ++variable) note_loss(variable);
}

int Propagator::cheapest(int variable) {
  const std::span costs = unary(variable);
  return static_cast<int>(std::ranges::min_element(costs) - costs.begin());
}

void Propagator::undo(std::size_t mark) {
  for (; trail_.size() > mark; trail_.pop_back()) *trail_.back().first = trail_.back().second;
}

void Propagator::take(int variable, int label) {
  for (int other = 0; other < network_->label_counts[variable]; ++other) {
    if (other != label) strike(variable, other);
  }
  note_loss(variable);
}

void Propagator::refuse(int variable, int label) {
  strike(variable, label);
  note_loss(variable);
}

void Propagator::write(double& place, double value) {
  if (place == value) return;
  trail_.emplace_back(&place, place);
  place = value;
}

bool Propagator::strike(int variable, int label) {
  if (unary(variable)[label] == INFINITY) return false;
  write(unary(variable)[label], INFINITY);
  write(state_[1 + variable], live_count(variable) - 1);
  return true;
}

/// The first variable that still has a choice, or none.
int Propagator::sink_of(const Table& table) const {
  const auto found = std::ranges::find_if(table.scope, [&](int variable) { return live_count(variable) > 1; });
  return found == table.scope.end() ? none : *found;
}

/// Tables with one choice left go first, as they cost least and tell most. The others go from the last variable down.
void Propagator::enqueue(int index) {
  if (std::exchange(is_queued_[index], true)) return;
  const Table& table = network_->tables[index];
  const auto choices = std::ranges::count_if(table.scope, [&](int variable) { return live_count(variable) > 1; });
  queue_.emplace(choices > 1 ? sink_of(table) : network_->variable_count(), index);
}

void Propagator::note_loss(int variable, int except) {
  normalize(variable);
  for (const int index : incidence_[variable]) {
    if (index != except) enqueue(index);
  }
  if (live_count(variable) == 1 && !network_->claims[variable].empty()) settled_.push_back(variable);
}

void Propagator::normalize(int variable) {
  const std::span costs = unary(variable);
  const double least = std::ranges::min(costs);
  if (least == 0) return;
  write(bound(), bound() + least);
  for (double& cost : costs) write(cost, least < INFINITY ? cost - least : cost);
}

bool Propagator::strike_dear(int variable) {
  bool has_lost = false;
  const std::span costs = unary(variable);
  for (int label = 0; label < std::ssize(costs); ++label) {
    if (costs[label] < INFINITY && bound() + costs[label] >= cutoff) has_lost |= strike(variable, label);
  }
  return has_lost;
}

void Propagator::withhold_seat(int variable) {
  const int seat = network_->claim(variable, cheapest(variable));
  if (seat == none) return;
  for (const int rival : owners_[seat]) {
    const std::vector<int>& seats = network_->claims[rival];
    if (rival == variable || !strike(rival, static_cast<int>(std::ranges::find(seats, seat) - seats.begin()))) continue;
    note_loss(rival);
    if (bound() < cutoff) continue;
    ++failures_[rival];
    return;
  }
}

/// Lists the table's entries for the live labels, with the loans and the unary costs in them.
void Propagator::gather(int index) {
  const Table& table = network_->tables[index];
  offsets_.assign(1, 0);
  costs_.assign(1, 0);
  live_.clear();
  const double* loans = &state_[loan_starts_[index]];
  for (const int variable : table.scope) {
    const std::span own = unary(variable);
    const std::size_t first = live_.size();
    for (int label = 0; label < std::ssize(own); ++label) {
      if (own[label] < INFINITY) live_.push_back(label);
    }
    const std::size_t labels = live_.size() - first;
    const std::size_t rows = costs_.size();
    offsets_.resize(rows * labels);
    costs_.resize(rows * labels);
    for (std::size_t row = rows; row-- > 0;) {
      const std::int64_t offset = offsets_[row] * std::ssize(own);
      const double cost = costs_[row];
      for (std::size_t k = 0; k < labels; ++k) {
        const int label = live_[first + k];
        offsets_[row * labels + k] = offset + label;
        costs_[row * labels + k] = cost + (loans[label] + own[label]);
      }
    }
    loans += own.size();
  }
  for (std::size_t k = 0; k < costs_.size(); ++k) costs_[k] += table.costs[offsets_[k]];
  work += static_cast<double>(120 + 5 * costs_.size());
}

/// Each variable in turn takes from the table all that it can, so the first takes most.
void Propagator::revise(int index) {
  const Table& table = network_->tables[index];
  gather(index);
  const int sink = sink_of(table);
  double* loans = &state_[loan_starts_[index]];
  const int* live = live_.data();
  Fold fold{1, 1, std::ssize(costs_)};
  bool has_sink_risen = false;
  losers_.clear();
  for (const int variable : table.scope) {
    const std::span own = unary(variable);
    fold = {fold.outer * fold.labels, live_count(variable), fold.inner / live_count(variable)};
    least_.resize(fold.labels);
    take_least_along(costs_.data(), fold, least_.data());
    bool has_lost = false;
    for (int k = 0; k < fold.labels; ++k) {
      const int label = *live++;
      if (bound() + least_[k] >= cutoff) {
        has_lost |= strike(variable, label);
        continue;
      }
      has_sink_risen |= variable == sink && own[label] == 0 && least_[k] > 1e-9 * std::abs(bound());
      write(loans[label], loans[label] + (own[label] - least_[k]));
      write(own[label], least_[k]);
    }
    loans += own.size();
    if (has_lost) losers_.push_back(variable);
  }
  for (const int variable : table.scope) normalize(variable);
  for (const int variable : losers_) note_loss(variable, table.scope.size() == 2 ? index : none);
  if (bound() >= cutoff) {
    for (const int variable : table.scope) ++failures_[variable];
  } else if (has_sink_risen) {
    for (const int other : incidence_[sink]) {
      if (sink_of(network_->tables[other]) < sink) enqueue(other);
    }
  }
}

bool Propagator::propagate() {
  for (bool has_swept = false; bound() < cutoff;) {
    if (!settled_.empty()) {
      const int variable = settled_.back();
      settled_.pop_back();
      withhold_seat(variable);
    } else if (!queue_.empty()) {
      const int index = queue_.top().second;
      queue_.pop();
      is_queued_[index] = false;
      revise(index);
    } else if (has_swept) {
      return true;
    } else {
      for (int variable = 0; variable < network_->variable_count(); ++variable) {
        if (live_count(variable) > 1 && strike_dear(variable)) note_loss(variable);
      }
      work += 8.0 * network_->variable_count();
      has_swept = true;
      continue;
    }
    has_swept = false;
  }
  for (; !queue_.empty(); queue_.pop()) is_queued_[queue_.top().second] = false;
  settled_.clear();
  return false;
}

}  // namespace mrfc
