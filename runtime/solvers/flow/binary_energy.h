// An energy of binary variables, minimized by one cut if it is submodular and otherwise as far as roof duality goes
// (Hammer, Hansen and Simeone, 1984; QPBO).
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/solvers/constant.h"
#include "runtime/support/page_allocator.h"

namespace mrfc {

/// All costs are finite.
class BinaryEnergy {
 public:
  static constexpr std::int8_t undecided = -1;
  /// About what a pair takes while the energy is minimized.
  static constexpr int bytes_per_pair = 128;

  /// Starts again with this many variables, and keeps the memory.
  void reset(int variables);
  void reserve(std::size_t variables, std::size_t pairs);
  int add_variable();
  void add_constant(double cost) { constant_ += cost; }
  void add_unary(int variable, double if_zero, double if_one) {
    unary_[variable][0] += if_zero;
    unary_[variable][1] += if_one;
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
  /// Any function, whose bit k of an index is variables[k].
  void add_function(std::span<const int> variables, std::vector<double> costs);

  std::int64_t variable_count() const { return std::ssize(unary_); }
  bool is_submodular() const { return is_submodular_; }

  /// Returns a lower bound, which is the minimum if every variable is decided.
  Bound minimize(const std::function<bool(std::int64_t steps)>& should_stop);
  /// 0, 1 or undecided. Giving the decided variables their values never raises the energy of a labeling.
  std::int8_t value(int variable) const { return values_[variable]; }

 private:
  /// Costs `forward` where a is 0 and b is 1, and `backward` the other way round. If `negated`, b counts as 1 - b.
  struct Pair {
    int a;
    int b;
    double forward;
    double backward;
    bool negated;
    float* flow;
  };
  class Network;
  template <class T>
  using Paged = std::vector<T, PageAllocator<T>>;

  Paged<std::array<double, 2>> unary_;
  Paged<Pair> pairs_;
  Constant constant_;
  bool is_submodular_ = true;
  std::vector<std::int8_t> values_;
};

}  // namespace mrfc
