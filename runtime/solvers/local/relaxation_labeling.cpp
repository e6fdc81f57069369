#include "runtime/solvers/local/relaxation_labeling.h"

#include <cmath>
#include <numeric>

#include "runtime/solvers/graph/assignment.h"
#include "runtime/solvers/local/descent.h"
#include "runtime/solvers/local/site_moves.h"

namespace mrfc {
namespace {

constexpr double negligible = 1e-6;

class Relaxer {
 public:
  Relaxer(Search& search, double temperature)
      : search_(&search),
        graph_(&search.graph()),
        temperature_(temperature),
        shares_(graph_->unary.size()),
        drawn_(graph_->variable_count()) {
    for (int variable = 0; variable < graph_->variable_count(); ++variable) {
      const std::span unary = graph_->unary_of(variable);
      support_.assign(unary.begin(), unary.end());
      reweigh(variable, 1);
      order_.push_back(variable);
      if (!graph_->has_null[variable] || unary[0] == INFINITY) continue;
      for (double& share : shares_of(variable)) share /= 2;
      shares_of(variable)[0] += 0.5;
    }
    search.random().shuffle(order_);
  }

  /// Holds one variable at a cheap label other than NULL, which gives the others something to agree with.
  void anchor() {
    const int variable = order_.back();
    order_.pop_back();
    const std::span unary = graph_->unary_of(variable);
    support_.assign(unary.begin(), unary.end());
    if (graph_->has_null[variable]) support_[0] = INFINITY;
    reweigh(variable, 1);
    const int label = draw(variable);
    std::ranges::fill(shares_of(variable), 0);
    shares_of(variable)[label] = 1;
  }

  /// Returns the greatest change of a probability.
  double update(double sharpness) {
    // A seat supports a label by the chance that no other variable takes it.
    std::vector<double> demand(graph_->claim_count);
    const auto add_demand = [&](int variable, double sign) {
      for (int label = 0; label < graph_->label_count(variable) && !demand.empty(); ++label) {
        if (const int seat = graph_->claim(variable, label); seat != none)
          demand[seat] += sign * rivalry(variable, label);
      }
    };
    for (int variable = 0; variable < graph_->variable_count(); ++variable) add_demand(variable, 1);
    double change = 0;
    for (const int variable : order_) {
      if (search_->monitor().out_of_time()) break;
      const std::span unary = graph_->unary_of(variable);
      support_.assign(unary.begin(), unary.end());
      add_demand(variable, -1);
      for (int label = 0; label < std::ssize(unary); ++label) {
        if (const int seat = graph_->claim(variable, label); seat != none)
          support_[label] += temperature_ * demand[seat];
      }
      for (const int edge : search_->adjacency().edges[variable]) add_support(graph_->edges[edge], variable);
      for (const int factor : search_->adjacency().factors[variable]) add_support(graph_->factors[factor], variable);
      const auto degree = static_cast<double>(search_->adjacency().edges[variable].size());
      change = std::max(change, reweigh(variable, sharpness / std::sqrt(1 + degree)));
      add_demand(variable, 1);
    }
    return change;
  }

  /// The costs that it has looked up.
  double work() const { return work_; }

  std::vector<int> likeliest() const {
    std::vector<double> costs(shares_.size());
    for (std::size_t k = 0; k < costs.size(); ++k)
      costs[k] = graph_->unary[k] < INFINITY ? -std::log(shares_[k] + 1e-300) : INFINITY;
    return solve_assignment(*graph_, costs).labels;
  }

 private:
  std::span<double> shares_of(int variable) {
    return {&shares_[graph_->unary_start[variable]], graph_->unary_of(variable).size()};
  }
  int draw(int variable) {
    const std::span shares = shares_of(variable);
    int label = 0;
    for (double left = search_->random().share(); label + 1 < std::ssize(shares) && (left -= shares[label]) > 0;)
      ++label;
    return label;
  }
  double rivalry(int variable, int label) { return -std::log1p(-(1 - negligible) * shares_of(variable)[label]); }

  /// Makes the probabilities proportional to a power of the support, which is held as a cost. Returns the greatest
  /// change.
  double reweigh(int variable, double power) {
    const std::span shares = shares_of(variable);
    for (std::size_t label = 0; label < shares.size(); ++label)
      support_[label] = power * support_[label] / temperature_;
    take_least(support_);
    for (double& entry : support_) entry = std::exp(-entry);
    const double total = std::accumulate(support_.begin(), support_.end(), 0.0);
    double change = 0;
    for (std::size_t label = 0; label < shares.size(); ++label)
      change =
          std::max(change, std::abs(std::exchange(shares[label], support_[label] / total) - support_[label] / total));
    return change;
  }

  /// `add_costs(k)` adds to `row_` the costs under the neighbors' k-th choice, and returns its probability.
  template <class AddCosts>
  void add_support(int choices, AddCosts add_costs) {
    row_.assign(support_.size(), 0);
    sums_.assign(support_.size(), 0);
    least_.assign(support_.size(), INFINITY);
    for (int choice = 0; choice < choices; ++choice) {
      const double share = add_costs(choice);
      if (share <= negligible) continue;
      work_ += static_cast<double>(row_.size());
      for (std::size_t label = 0; label < row_.size(); ++label) {
        constexpr double never = 30;
        const double excess = (row_[label] - least_[label]) / temperature_;
        if (excess < 0) {
          sums_[label] = sums_[label] * std::exp(excess) + share;
          least_[label] = row_[label];
        } else if (excess < never) {
          sums_[label] += share * std::exp(-excess);
        }
      }
      std::ranges::fill(row_, 0);
    }
    for (std::size_t label = 0; label < sums_.size(); ++label)
      support_[label] += least_[label] - temperature_ * std::log(sums_[label]);
  }

  void add_support(const Edge& edge, int variable) {
    const std::span theirs = shares_of(edge.other(variable));
    add_support(static_cast<int>(theirs.size()), [&](int label) {
      if (theirs[label] > negligible) graph_->add_costs(edge, variable, label, row_);
      return theirs[label];
    });
  }

  /// The other members have too many choices to list, so some are drawn.
  void add_support(const Factor& factor, int variable) {
    constexpr int draws = 16;
    add_support(draws, [&](int) {
      for (const int member : graph_->variables_of(factor)) {
        if (member != none) drawn_[member] = draw(member);
      }
      graph_->add_costs(factor, drawn_, variable, first_labels(graph_->label_count(variable)), row_.data());
      return 1.0 / draws;
    });
  }

  Search* search_;
  const FactorGraph* graph_;
  double temperature_;
  std::vector<double> shares_;  ///< laid out as the unary costs
  std::vector<int> order_;
  double work_ = 0;
  std::vector<int> drawn_;
  std::vector<double> support_;
  std::vector<double> row_;
  std::vector<double> sums_;
  std::vector<double> least_;
};

}  // namespace

void relax_labels(Search& search) {
  const FactorGraph& graph = search.graph();
  Monitor& monitor = search.monitor();
  Conditionals state(graph, search.adjacency(), search.start());
  sweep_icm(state, search);
  const double step = typical_step(state, search);
  constexpr int most_runs = 48;
  double work = 1e8;
  const auto updates = static_cast<int>(std::clamp(work / (1 + 2 * graph.pair_entries()), 8.0, 60.0));
  for (int run = 0; run < most_runs && work > 0 && graph.variable_count() > 0 && !monitor.done(); ++run) {
    // Slow runs suit problems where most sites are matched, and quick cold ones an object among clutter.
    const double pace = run % 8 == 0 ? 0.2 : 0.6;
    Relaxer relaxer(search, step * (run % 4 == 0 ? 0.1 : 0.03));
    if (run > 1) relaxer.anchor();
    for (int update = 0; update < updates && !monitor.done(); ++update) {
      const double change = relaxer.update(pace * (1 + 10.0 * update / updates));
      search.submit(relaxer.likeliest());
      monitor.end_iteration();
      if (change < 1e-3) break;
    }
    for (Descent descent(search, relaxer.likeliest()); !monitor.done() && descent.icm();) continue;
    work -= relaxer.work();
  }
}

}  // namespace mrfc
