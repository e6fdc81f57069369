// Messages through cliques of three or more variables.
#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "runtime/solvers/graph/visit_order.h"

namespace mrfc {

/// A factor holds its costs, clipped at a ceiling, plus a vector that each of its members has lent it. Different
/// factors may be used at once.
class FactorMessages {
 public:
  FactorMessages(const FactorGraph& graph, const VisitOrder& order);

  /// One member of one factor with a diagram.
  struct Port {
    int factor;
    int member : 30;
    bool has_earlier : 1;  ///< another member has an earlier turn
    bool has_later : 1;
  };
  std::span<const Port> ports_at(int turn) const { return ports_[turn]; }
  std::int64_t bytes() const;

  /// A factor's members that have had their turn before `turn`, in one direction, keep their `labels`.
  struct Chosen {
    const int* labels;
    int turn;
    bool forward;
  };

  void reset(double ceiling);
  /// Moves into `belief` all that the factor can say about the member. Returns the least cost left in the factor.
  double collect(Port port, double* belief);
  /// Lends the factor `share` times the belief.
  void lend(Port port, double share, const double* belief);
  /// Adds how much dearer each label of the member gets by what is chosen, unless a large diagram makes that too slow.
  void add_regret(Port port, const Chosen& chosen, double* scores);

 private:
  enum class Form : std::uint8_t {
    table,     ///< so small that it is written out
    all_same,  ///< one cost for all labelings but those of a single label, which cost no more
    diagram,   ///< by dynamic programming
  };

  /// What all factors of one diagram share.
  struct Layout {
    Layout(const FactorGraph& graph, const Factor& factor);
    int arity() const { return static_cast<int>(levels.size()) - 2; }
    void write_table();
    void find_all_same();

    struct Level {
      int labels;
      int loan;    ///< where its entries start among the factor's loans
      int states;  ///< and among its sums
    };
    const Diagram* diagram;
    std::vector<Level> levels;  ///< the members, the outcomes, and an end
    /// For each member: the outcomes as a table, in which it varies fastest and then the others from the last down.
    std::vector<std::vector<int>> tables;
    std::vector<int> same_outcomes;  ///< by label
    std::vector<int> mixed_outcomes;
  };

  struct Record {
    const Layout* layout;
    std::int64_t loans;
    std::int64_t sums;  ///< of a diagram: the least cost of reaching each state, then of going on from each
    int before_valid;   ///< the first hold up to this level
    int after_valid;    ///< and the second from this level on
    Form form;
  };

  Form form_of(const Factor& factor, const Layout& layout) const;
  std::span<double> loan_of(const Record& record, int member);
  /// The one label that the member may take, or none.
  int held(const Factor& factor, int member, const Chosen* chosen) const;
  /// The least cost for each label of the member, without its own loan.
  void marginalize(Port port, const Chosen* chosen, double* out);
  void fold_table(Port port, const Chosen* chosen, double* out);
  void weigh_all_same(Port port, const Chosen* chosen, double* out);
  void walk_diagram(Port port, const Chosen* chosen, double* out);

  const FactorGraph* graph_;
  const VisitOrder* order_;
  double ceiling_ = 0;
  std::unordered_map<const Diagram*, Layout> layouts_;
  Paged<Record> records_;  ///< by factor
  Lists<Port> ports_;      ///< by turn
  Paged<double> loans_;
  Paged<double> sums_;
};

}  // namespace mrfc
