#include "runtime/solvers/exact/reduction.h"

#include <array>
#include <numeric>

namespace mrfc {
namespace {

int live_count(const Table& unary) {
  return static_cast<int>(std::ranges::count_if(unary.costs, [](double cost) { return cost < INFINITY; }));
}

int cheapest(std::span<const double> costs) {
  return static_cast<int>(std::ranges::min_element(costs) - costs.begin());
}

/// The least by which a label's entries exceed the rival's.
double least_excess(const Table& table, Fold fold, int label, int rival) {
  double least = INFINITY;
  for (std::int64_t row = 0; row < fold.outer; ++row) {
    const double* own = &table.costs[(row * fold.labels + label) * fold.inner];
    const double* theirs = &table.costs[(row * fold.labels + rival) * fold.inner];
    // Two infinite entries give NaN, which the comparison passes over.
    for (std::int64_t k = 0; k < fold.inner; ++k) least = own[k] - theirs[k] < least ? own[k] - theirs[k] : least;
  }
  return least;
}

}  // namespace

Reduction::Reduction(CostNetwork network) : network_(std::move(network)) {
  // Only a cost that was left to a kernel can be negative.
  for (Table& table : network_.tables) {
    if (std::ranges::any_of(table.costs, [](double cost) { return cost < 0; }))
      network_.constant += take_least(table.costs);
  }
  merge_nested_tables();
}

void Reduction::rule_out_dominated() {
  const Incidence incidence = network_.tables_by_variable();
  std::vector<double> beliefs;
  std::vector<double> least;
  std::vector<Fold> folds;
  for (int variable = 0; variable < network_.variable_count(); ++variable) {
    std::vector<double>& unary = network_.unaries[variable].costs;
    if (live_count(network_.unaries[variable]) < 2) continue;
    const std::span tables = incidence[variable];
    beliefs = unary;
    least.resize(unary.size());
    folds.clear();
    for (const int index : tables) {
      folds.push_back(fold_at(network_.tables[index], network_.label_counts, variable));
      least_along(network_.tables[index].costs.data(), folds.back(), least.data());
      for (std::size_t label = 0; label < unary.size(); ++label) beliefs[label] += least[label];
    }
    // A rival that takes a seat may not be available.
    for (int label = 0; label < std::ssize(unary); ++label) {
      if (network_.claim(variable, label) != none) beliefs[label] = INFINITY;
    }
    const int rival = cheapest(beliefs);
    if (beliefs[rival] == INFINITY) continue;
    for (int label = 0; label < std::ssize(unary); ++label) {
      if (label == rival || unary[label] == INFINITY) continue;
      double excess = unary[label] - unary[rival];
      for (std::size_t k = 0; k < tables.size(); ++k)
        excess += least_excess(network_.tables[tables[k]], folds[k], label, rival);
      if (excess >= 0) unary[label] = INFINITY;
    }
  }
}

void Reduction::eliminate_cheap() {
  std::vector<Table>& tables = network_.tables;
  const LabelCounts counts = network_.label_counts;
  const Incidence incidence = network_.tables_by_variable();
  std::vector<std::vector<int>> tables_of(network_.variable_count());
  std::vector<int> pending(tables_of.size());
  std::iota(pending.begin(), pending.end(), 0);
  for (const int variable : pending) tables_of[variable].assign(incidence[variable].begin(), incidence[variable].end());
  std::vector<bool> is_pending(pending.size(), true);
  std::vector<const Table*> bucket;
  for (std::size_t turn = 0; turn < pending.size(); ++turn) {
    const int variable = pending[turn];
    is_pending[variable] = false;
    std::erase_if(tables_of[variable], [&](int index) { return tables[index].scope.empty(); });
    constexpr std::size_t most_tables = 6;
    if (!network_.claims[variable].empty() || tables_of[variable].size() > most_tables) continue;
    bucket = {&network_.unaries[variable]};
    double replaced = 0;
    for (const int index : tables_of[variable]) {
      bucket.push_back(&tables[index]);
      replaced += static_cast<double>(tables[index].costs.size());
    }
    std::vector<int> scope = joint_scope(bucket);
    std::erase(scope, variable);
    const double entries = entries_of(scope, counts);
    if (entries > std::max(replaced * 0.7, 1.0) || entries * counts[variable] > 8 * replaced + 4096) continue;
    Table message = combine<MinSum>(bucket, counts, scope);
    Eliminated& step = eliminated_.emplace_back(Eliminated{variable, {network_.unaries[variable]}});
    for (const int index : tables_of[variable]) step.bucket.push_back(std::exchange(tables[index], {}));
    std::ranges::fill(network_.unaries[variable].costs, INFINITY);
    network_.unaries[variable].costs[0] = 0;
    for (const int other : scope) {
      if (scope.size() > 1) tables_of[other].push_back(static_cast<int>(tables.size()));
      if (!is_pending[other]) pending.push_back(other);
      is_pending[other] = true;
    }
    network_.add(std::move(message));
  }
  std::erase_if(tables, [](const Table& table) { return table.scope.empty(); });
}

double Reduction::dead_share() const {
  std::vector<int> live;
  for (const Table& unary : network_.unaries) live.push_back(live_count(unary));
  double left = std::accumulate(live.begin(), live.end(), 0.0,
                                [](double sum, int count) { return sum + (count > 1 ? count : 0); });
  for (const Table& table : network_.tables) left += entries_of(table.scope, live);
  return 1 - left / std::max(network_.entries(), 1.0);
}

/// Gives each seat to a variable that has no other label left, and forgets the seats that only one variable wants.
void Reduction::settle_claims() {
  const auto for_each_claim = [&](auto visit) {
    for (int variable = 0; variable < network_.variable_count(); ++variable) {
      for (int label = 0; label < std::ssize(network_.claims[variable]); ++label) {
        int& seat = network_.claims[variable][label];
        double& cost = network_.unaries[variable].costs[label];
        if (seat != none && cost < INFINITY) visit(variable, seat, cost);
      }
    }
  };
  std::vector<int> owners(network_.claim_count, none);
  std::vector<int> live(network_.variable_count());
  for (bool has_changed = network_.has_claims(); std::exchange(has_changed, false);) {
    std::ranges::transform(network_.unaries, live.begin(), live_count);
    for_each_claim([&](int variable, int seat, double&) {
      if (live[variable] == 1) owners[seat] = variable;
    });
    for_each_claim([&](int variable, int seat, double& cost) {
      if (owners[seat] == none || owners[seat] == variable) return;
      cost = INFINITY;
      has_changed = true;
    });
  }
  std::vector<int> demand(network_.claim_count);
  for_each_claim([&](int, int seat, double&) { ++demand[seat]; });
  for_each_claim([&](int, int& seat, double&) { seat = demand[seat] > 1 ? seat : none; });
}

void Reduction::compact(std::vector<int>& labels) {
  settle_claims();
  Stage stage{network_.label_counts, std::exchange(eliminated_, {}), {}};
  CostNetwork smaller;
  smaller.constant = network_.constant;
  smaller.claim_count = network_.claim_count;
  std::vector<int> numbers(network_.variable_count(), none);
  std::vector<int> nearest;
  for (int variable = 0; variable < network_.variable_count(); ++variable) {
    const std::vector<double>& unary = network_.unaries[variable].costs;
    std::vector<int>& kept = stage.kept.emplace_back();
    std::vector<double> costs;
    std::vector<int> seats;
    for (int label = 0; label < std::ssize(unary); ++label) {
      if (unary[label] < INFINITY) kept.push_back(label);
    }
    if (kept.empty()) kept = {0};
    if (kept.size() == 1) {
      smaller.constant += unary[kept[0]];
      continue;
    }
    for (const int label : kept) {
      costs.push_back(unary[label]);
      if (!network_.claims[variable].empty()) seats.push_back(network_.claim(variable, label));
    }
    if (!labels.empty()) {
      const auto found = std::ranges::find(kept, labels[variable]);
      nearest.push_back(found != kept.end() ? static_cast<int>(found - kept.begin()) : cheapest(costs));
    }
    numbers[variable] = smaller.add_variable(std::move(costs), std::move(seats));
  }
  smaller.tables.reserve(network_.tables.size());
  for (Table& table : network_.tables) {
    const auto is_whole = [&](int variable) {
      return numbers[variable] != none && std::ssize(stage.kept[variable]) == stage.label_counts[variable];
    };
    if (std::ranges::all_of(table.scope, is_whole)) {
      for (int& variable : table.scope) variable = numbers[variable];
      smaller.add(std::move(table));
    } else {
      smaller.add(slice(std::exchange(table, {}), stage.label_counts, stage.kept, numbers));
    }
  }
  network_ = std::move(smaller);
  labels = std::move(nearest);
  stages_.push_back(std::move(stage));
  merge_nested_tables();
}

/// A table whose scope lies within another's would form a cycle with it, which weakens bounds.
void Reduction::merge_nested_tables() {
  std::vector<Table>& tables = network_.tables;
  const Incidence incidence = network_.tables_by_variable();
  for (Table& table : tables) {
    const int rarest = std::ranges::min(table.scope, {}, [&](int variable) { return incidence[variable].size(); });
    for (const int index : incidence[rarest]) {
      Table& host = tables[index];
      if (&host == &table || host.scope.size() < table.scope.size() || !std::ranges::includes(host.scope, table.scope))
        continue;
      host = combine<MinSum>(std::array<const Table*, 2>{&host, &table}, network_.label_counts, host.scope);
      table = {};
      break;
    }
  }
  std::erase_if(tables, [](const Table& table) { return table.scope.empty(); });
}

std::vector<int> Reduction::expand(std::vector<int> labels) const {
  std::vector<double> costs;
  const auto restore = [&](const std::vector<Eliminated>& eliminated, LabelCounts counts) {
    for (auto step = eliminated.rbegin(); step != eliminated.rend(); ++step) {
      costs.assign(counts[step->variable], 0);
      for (const Table& table : step->bucket) add_costs(table, counts, labels, step->variable, costs.data());
      labels[step->variable] = cheapest(costs);
    }
  };
  restore(eliminated_, network_.label_counts);
  for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) {
    const std::vector<int> later = std::exchange(labels, {});
    auto next = later.begin();
    labels.reserve(stage->kept.size());
    for (const std::vector<int>& kept : stage->kept) labels.push_back(kept[kept.size() > 1 ? *next++ : 0]);
    restore(stage->eliminated, stage->label_counts);
  }
  return labels;
}

}  // namespace mrfc
