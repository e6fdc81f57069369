#include "runtime/solvers/matching/greedy.h"

#include <numeric>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/matching/effort.h"

namespace mrfc {
namespace {

class Greedy {
 public:
  Greedy(Search& search, std::span<const double> beliefs)
      : search_(&search),
        graph_(&search.graph()),
        random_(&search.random()),
        beliefs_(beliefs),
        trust_(beliefs.empty() ? 0 : std::min(1.0, 2 * random_->share())),
        costs_(graph_->unary),
        labels_(graph_->variable_count()),
        states_(labels_.size(), State::unseen),
        decided_neighbors_(labels_.size()),
        is_taken_(graph_->claim_count) {}

  std::vector<int> run() && {
    std::vector<int> seeds(labels_.size());
    std::iota(seeds.begin(), seeds.end(), 0);
    random_->shuffle(seeds);
    const int rivals = 1 << random_->below(4);
    for (const int seed : seeds) {
      if (states_[seed] != State::unseen) continue;
      decide(seed, random_->below(2) == 0 ? choose(seed).label : gamble(seed));
      while (!frontier_.empty() && (graph_->is_tabulated() || !search_->monitor().out_of_time())) decide_surest(rivals);
    }
    return std::move(labels_);
  }

 private:
  enum class State : char { unseen, waiting, decided };
  struct Choice {
    int label;
    double lead;  ///< over the second best
  };

  std::span<double> costs_of(int variable) {
    return {&costs_[graph_->unary_start[variable]], graph_->unary_of(variable).size()};
  }

  void score(int variable) {
    const std::span own = costs_of(variable);
    scores_.assign(own.begin(), own.end());
    const auto degree = static_cast<double>(search_->adjacency().edges[variable].size());
    const double weight = trust_ * (1 - decided_neighbors_[variable] / std::max(degree, 1.0));
    const std::int64_t start = graph_->unary_start[variable];
    for (int label = 0; label < std::ssize(own); ++label) {
      const int seat = graph_->claim(variable, label);
      if (seat != none && is_taken_[seat]) scores_[label] = INFINITY;
      if (weight > 0 && scores_[label] < INFINITY)
        scores_[label] += weight * (beliefs_[start + label] - graph_->unary[start + label]);
    }
  }

  Choice choose(int variable) {
    score(variable);
    const auto best = std::ranges::min_element(scores_);
    const double least = std::exchange(*best, INFINITY);
    return {static_cast<int>(best - scores_.begin()), least < INFINITY ? std::ranges::min(scores_) - least : 0};
  }

  int gamble(int variable) {
    score(variable);
    std::vector<int> labels;
    for (int label = graph_->has_null[variable] ? 1 : 0; label < std::ssize(scores_); ++label) {
      if (scores_[label] < INFINITY) labels.push_back(label);
    }
    return labels.empty() ? 0 : draw_cheap(*random_, labels, scores_);
  }

  void decide_surest(int rivals) {
    Choice surest{0, -1};
    int place = 0;
    for (int rival = 0; rival < rivals; ++rival) {
      const int drawn = random_->below(frontier_.size());
      const Choice choice = choose(frontier_[drawn]);
      if (choice.lead <= surest.lead) continue;
      surest = choice;
      place = drawn;
    }
    const int variable = std::exchange(frontier_[place], frontier_.back());
    frontier_.pop_back();
    decide(variable, surest.label);
  }

  /// Whether the variable has yet to be decided.
  bool reach(int variable) {
    if (states_[variable] == State::unseen) {
      states_[variable] = State::waiting;
      frontier_.push_back(variable);
    }
    return states_[variable] == State::waiting;
  }

  void decide(int variable, int label) {
    labels_[variable] = label;
    states_[variable] = State::decided;
    if (const int seat = graph_->claim(variable, label); seat != none) is_taken_[seat] = true;
    for (const int index : search_->adjacency().edges[variable]) {
      const Edge& edge = graph_->edges[index];
      const int other = edge.other(variable);
      if (!reach(other)) continue;
      graph_->add_costs(edge, other, label, costs_of(other));
      ++decided_neighbors_[other];
    }
    for (const int index : search_->adjacency().factors[variable]) {
      int last = none;
      int waiting = 0;
      for (const int member : graph_->variables_of(graph_->factors[index])) {
        if (member == none || member == last || !reach(member)) continue;
        last = member;
        ++waiting;
      }
      if (waiting != 1) continue;
      graph_->add_costs(graph_->factors[index], labels_, last, first_labels(graph_->label_count(last)),
                        costs_of(last).data());
    }
  }

  Search* search_;
  const FactorGraph* graph_;
  Random* random_;
  std::span<const double> beliefs_;
  double trust_;
  Vector costs_;  ///< beside the decided neighbors
  std::vector<int> labels_;
  std::vector<State> states_;
  std::vector<int> decided_neighbors_;
  std::vector<bool> is_taken_;
  std::vector<int> frontier_;
  std::vector<double> scores_;
};

}  // namespace

std::vector<int> label_greedily(Search& search, std::span<const double> beliefs) {
  return make_distinct(search.graph(), Greedy(search, beliefs).run());
}

std::vector<int> make_distinct(const FactorGraph& graph, const std::vector<int>& labels) {
  std::vector<double> changes(graph.unary.size());
  std::ranges::transform(graph.unary, changes.begin(), [](double cost) { return cost < INFINITY ? 1 : cost; });
  for (int variable = 0; variable < graph.variable_count(); ++variable)
    changes[graph.unary_start[variable] + labels[variable]] -= 1;
  return solve_assignment(graph, changes).labels;
}

}  // namespace mrfc
