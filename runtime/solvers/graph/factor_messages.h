// Messages through cliques of three or more variables, by dynamic programming along their diagrams.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/solvers/graph/factor_graph.h"

namespace mrfc {

/// A factor holds its costs, clipped at a ceiling, plus a vector that each of its members has lent it.
class FactorMessages {
 public:
  explicit FactorMessages(const FactorGraph& graph);

  /// One member of one factor with a diagram.
  struct Port {
    int factor;
    int member;
    bool has_lower;  ///< another member is a variable with a lower number
    bool has_higher;
  };
  std::span<const int> ports_of(int variable) const { return ports_of_[variable]; }
  const Port& port(int index) const { return ports_[index]; }
  std::int64_t bytes() const {
    return static_cast<std::int64_t>(sizeof(double) * (loans_.size() + 2 * before_.size()));
  }

  void reset(double ceiling);
  /// Moves into `belief` all that the factor can say about the member. Returns the least cost left in the factor.
  double collect(int port, std::span<double> belief);
  /// Lends the factor `share` times the belief.
  void lend(int port, double share, std::span<const double> belief);
  /// Whether `add_regret`, which goes through the whole diagram, is worth its time.
  bool is_small(int port) const { return graph_->variables_of(graph_->factors[ports_[port].factor]).size() <= 8; }
  /// Adds how much dearer each label of the member gets once the variables that `is_chosen` are held to `labels`.
  void add_regret(int port, std::span<const int> labels, const std::function<bool(int)>& is_chosen,
                  std::span<double> scores);

 private:
  /// Where a factor's numbers are, and which of its partial sums are up to date.
  struct Progress {
    std::int64_t first_level;
    int before_valid;  ///< `before_` holds up to this level
    int after_valid;   ///< `after_` holds from this level on
  };
  struct Level {
    std::int64_t loan;
    std::int64_t states;  ///< where its entries start in `before_` and `after_`
  };

  /// Calls visit(state, label, next state) for the transitions of a member's level, or only for one label.
  template <class Visit>
  void for_each_transition(const Factor& factor, int member, int only_label, Visit visit) const;
  std::span<double> states(std::vector<double>& sums, int factor, int level);
  void advance(int factor, int member, int only_label);
  void retreat(int factor, int member, int only_label);
  void marginalize(const Port& port, std::span<double> out);

  const FactorGraph* graph_;
  std::vector<Port> ports_;
  Incidence ports_of_;
  std::vector<Progress> progress_;
  std::vector<Level> levels_;  ///< for each factor: its members, its outcomes, and an end
  std::vector<double> loans_;
  std::vector<double> before_;  ///< the least cost of reaching each state
  std::vector<double> after_;   ///< and of going on from it
  std::vector<double> marginal_;
};

}  // namespace mrfc
