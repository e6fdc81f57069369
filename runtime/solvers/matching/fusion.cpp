#include "runtime/solvers/matching/fusion.h"

#include <deque>
#include <optional>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/graph/message_passing.h"
#include "runtime/solvers/matching/effort.h"
#include "runtime/solvers/matching/proposer.h"

namespace mrfc {
namespace {

/// The search begins as one line, whose early gains build on each other. Later it splits into several, which threads
/// can share, and whose best labels are fused after each round. Their number does not depend on the threads.
class MatchingFusion {
 public:
  MatchingFusion(Search& search, double patience)
      : search_(&search), graph_(&search.graph()), monitor_(&search.monitor()), first_(std::in_place, search) {
    const auto labels = static_cast<double>(graph_->unary.size());
    greedy_work_ = first_->greedy_work();
    patience_ = patience * std::min(12 * labels * greedy_work_, std::clamp(100 * greedy_work_, 1e9, 8e9));
  }

  void run() {
    const double pass_work = 2 * lookup_work(*graph_, graph_->pair_entries()) + 4 * greedy_work_;
    const double dual_work = patience_ / (graph_->is_tabulated() ? 2 : 4);
    double dual_spent = 0;
    const bool has_dual = pass_work < 2 * dual_work;
    // Proposals come before a pass that may take long, or a time limit could end the run with next to none.
    if (!graph_->is_tabulated()) iterate(1);
    while (!graph_->is_tabulated() && has_dual && spent_ < pass_work && is_hopeful()) iterate(round_work());
    const double lead = spent_;
    if (has_dual && !monitor_->done()) {
      pass_messages(*search_, Messages::tree_reweighted, [&](std::span<const double> beliefs) {
        beliefs_.assign(beliefs.begin(), beliefs.end());
        dual_spent += pass_work;
        propose_until(lead + dual_spent);
        return dual_spent + pass_work < dual_work && is_hopeful();
      });
    }
    while (is_hopeful()) iterate(round_work());
  }

 private:
  static constexpr int line_count = 4;

  struct Line {
    explicit Line(Search branch) : search(std::move(branch)) {}

    Search search;
    std::optional<Proposer> proposer;
    double allowance = 0;  ///< work that it may yet do
  };

  /// An object that is found again and again shows that there was time enough to find a better one.
  bool is_confirmed() const { return sightings_ >= 4; }
  bool is_hopeful() const {
    return !monitor_->done() && spent_ < last_gain_ + (is_confirmed() ? patience_ / 4 : patience_);
  }
  double round_work() const { return patience_ / 100 * (first_ ? 1 : line_count); }

  void iterate(double work) {
    propose_until(spent_ + work);
    monitor_->end_iteration();
  }

  void propose_until(double end) {
    // Each line has its own copy of the costs of all labels.
    constexpr std::size_t most_labels = 1 << 22;
    while (spent_ < end && is_hopeful()) {
      if (first_ && spent_ > patience_ / 32 && graph_->unary.size() <= most_labels) split();
      first_ ? propose_alone() : propose_in_lines(std::min(end - spent_, round_work()));
    }
  }

  void propose_alone() {
    const double before = search_->best_cost();
    first_->propose({beliefs_, is_confirmed(), patience_ / 100});
    spent_ = first_->spent();
    sightings_ += first_->take_sightings();
    note_gain(before - search_->best_cost());
  }

  void split() {
    for (int index = 0; index < line_count; ++index) lines_.emplace_back(search_->branch());
    parallel_chunks(line_count, 1, [&](int index, int) {
      lines_[index].proposer.emplace(*first_, lines_[index].search, index, line_count);
    });
    first_.reset();
  }

  void propose_in_lines(double work) {
    const double before = search_->best_cost();
    const bool was_confirmed = is_confirmed();
    for (Line& line : lines_) {
      if (before < line.search.best_cost()) line.search.follow(*search_);
      if (&line != &lines_.front()) line.proposer->skip_polish();
    }
    const auto attempt = [&](int index) {
      auto& [search, proposer, allowance] = lines_[index];
      for (allowance += work / line_count; allowance > 0 && !monitor_->out_of_time();) {
        const double spent = proposer->spent();
        proposer->propose({beliefs_, was_confirmed, allowance});
        allowance -= proposer->spent() - spent;
        if (monitor_->satisfies(graph_->constant.value() + search.best_cost())) return;
      }
    };
    parallel_attempts(line_count, attempt, [&](int index) {
      Line& line = lines_[index];
      sightings_ += line.proposer->take_sightings();
      if (line.search.best_cost() < before) fuse_with_best(*search_, line.search.start());
      return !monitor_->done();
    });
    spent_ += std::max(work, 1.0);
    note_gain(before - search_->best_cost());
  }

  /// A gain that is small beside the earlier ones is little sign of a large one to come.
  void note_gain(double gain) {
    if (!(gain > 0)) return;
    if (graph_->is_feasible(gain)) gained_ += gain;
    const bool is_large = gain > 0.02 * gained_;
    last_gain_ = is_large ? spent_ : (last_gain_ + spent_) / 2;
    if (is_large) sightings_ = 0;
  }

  Search* search_;
  const FactorGraph* graph_;
  Monitor* monitor_;
  std::optional<Proposer> first_;  ///< until the search splits
  std::deque<Line> lines_;
  std::vector<double> beliefs_;
  // Amounts of work.
  double greedy_work_;
  double patience_;
  double spent_ = 0;
  double last_gain_ = 0;

  double gained_ = 0;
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
