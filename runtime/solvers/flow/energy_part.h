// The costs of a binary energy that one thread adds, reduced to unary costs and the pairs of a flow network.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/solvers/constant.h"
#include "runtime/support/paged.h"

namespace mrfc {

/// All costs are finite.
class alignas(64) EnergyPart {
 public:
  /// It owns the variables from `begin` to `end`, of `count` in all. It keeps its memory.
  void reset(int begin, int end, int count);
  int begin() const { return begin_; }
  int end() const { return end_; }
  void reserve(std::size_t pairs) { pairs_.reserve(pairs); }

  /// One that only this part knows.
  int add_variable();
  void add_constant(double cost) { constant_ += cost; }
  void add_unary(int variable, double if_zero, double if_one) {
    if (!owns(variable)) return spills_.push_back({variable, if_zero, if_one});
    unary_[place_of(variable)][0] += if_zero;
    unary_[place_of(variable)][1] += if_one;
  }
  /// `costs` are for (a, b) = 00, 01, 10 and 11. If `flow` is not null, it holds the flow through this pair in a
  /// similar energy to start from, and gets the new one.
  void add_pair(int a, int b, std::array<double, 4> costs, float* flow = nullptr);

  struct Literal {
    int variable;
    bool value;
  };
  /// Takes off `reward`, which is not negative, where every literal holds. Submodular if all have one value.
  void add_reward(std::span<const Literal> literals, double reward);
  /// Any function, whose bit k of an index is variables[k]. It overwrites the costs.
  void add_function(std::span<const int> variables, std::span<double> costs);

  bool is_submodular() const { return is_submodular_; }

 private:
  friend class BinaryEnergy;

  /// Costs `forward` where a is 0 and b is 1, and `backward` the other way round. If `negated`, b counts as 1 - b.
  struct Pair {
    int a;
    int b;
    double forward;
    double backward;
    float* flow;
    int arc;  ///< from a to b, once there is a network
    bool negated;
  };
  /// Unary costs of another part's variable.
  struct Spill {
    int variable;
    double if_zero;
    double if_one;
  };

  bool owns(int variable) const { return variable >= begin_ && (variable < end_ || variable >= count_); }
  /// Of a variable that it owns, in `unary_`.
  int place_of(int variable) const { return variable - begin_ - (variable < count_ ? 0 : count_ - end_); }

  int begin_ = 0;
  int end_ = 0;
  int count_ = 0;  ///< the variables that it adds are numbered from here
  Paged<std::array<double, 2>> unary_;
  Paged<Pair> pairs_;  ///< of variables that it owns
  Paged<Pair> seams_;  ///< the others
  Paged<Spill> spills_;
  Constant constant_;
  bool is_submodular_ = true;
  std::vector<Literal> literals_;
};

}  // namespace mrfc
