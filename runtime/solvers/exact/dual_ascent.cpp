#include "runtime/solvers/exact/dual_ascent.h"

namespace mrfc {
namespace {

class Ascent {
 public:
  Ascent(CostNetwork& network, const Incidence& incidence, double cutoff)
      : network_(&network),
        incidence_(&incidence),
        cutoff_(cutoff),
        labels_(network.variable_count()),
        is_taken_(network.claim_count) {}

  std::vector<int> run() && {
    for (int variable = network_->variable_count() - 1; variable >= 0; --variable) update(variable, false);
    for (int variable = 0; variable < network_->variable_count(); ++variable) update(variable, true);
    return std::move(labels_);
  }

 private:
  void update(int variable, bool forward) {
    std::vector<double>& belief = network_->unaries[variable].costs;
    const auto count = static_cast<int>(belief.size());
    least_.resize(count);
    scores_.assign(count, 0);
    outgoing_.clear();
    int received = 0;
    for (const int index : (*incidence_)[variable]) {
      Table& table = network_->tables[index];
      const Fold fold = fold_at(table, network_->label_counts, variable);
      if (variable != (forward ? table.scope.back() : table.scope.front())) outgoing_.emplace_back(&table, fold);
      if (variable == (forward ? table.scope.front() : table.scope.back())) continue;
      ++received;
      take_least_along(table.costs.data(), fold, least_.data());
      for (int label = 0; label < count; ++label) belief[label] += least_[label];
      if (forward) add_regret(table, variable, fold);
    }
    network_->constant += take_least(belief);
    for (double& cost : belief) cost = network_->constant + cost < cutoff_ ? cost : INFINITY;
    if (forward) choose_label(variable, belief);
    if (outgoing_.empty()) return;
    const auto sent = static_cast<int>(outgoing_.size());
    const double share = 1.0 / std::max(received, sent);
    const double left = received > sent ? (received - sent) * share : 0;
    for (int label = 0; label < count; ++label) {
      least_[label] = share * belief[label];
      if (belief[label] < INFINITY) belief[label] *= left;
    }
    for (const auto& [table, fold] : outgoing_) add_along(table->costs.data(), fold, least_.data());
  }

  /// How much dearer each label gets once the table's earlier variables have their labels.
  void add_regret(const Table& table, int variable, Fold fold) {
    std::int64_t row = 0;
    for (auto member = table.scope.begin(); *member != variable; ++member)
      row = row * network_->label_counts[*member] + labels_[*member];
    least_along(&table.costs[row * fold.labels * fold.inner], {1, fold.labels, fold.inner}, least_.data());
    for (int label = 0; label < fold.labels; ++label) scores_[label] += std::min(least_[label], 1e100);
  }

  void choose_label(int variable, const std::vector<double>& belief) {
    for (int label = 0; label < std::ssize(belief); ++label) {
      const int seat = network_->claim(variable, label);
      scores_[label] += seat != none && is_taken_[seat] ? INFINITY : belief[label];
    }
    labels_[variable] = static_cast<int>(std::ranges::min_element(scores_) - scores_.begin());
    if (const int seat = network_->claim(variable, labels_[variable]); seat != none) is_taken_[seat] = true;
  }

  CostNetwork* network_;
  const Incidence* incidence_;
  double cutoff_;
  std::vector<int> labels_;
  std::vector<bool> is_taken_;
  std::vector<std::pair<Table*, Fold>> outgoing_;
  std::vector<double> least_;
  std::vector<double> scores_;
};

}  // namespace

std::vector<int> ascend(CostNetwork& network, const Incidence& tables_by_variable, double cutoff) {
  return Ascent(network, tables_by_variable, cutoff).run();
}

}  // namespace mrfc
