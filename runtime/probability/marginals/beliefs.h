// Sum-product messages, plain or tree-reweighted (Wainwright, Jaakkola and Willsky, 2005), kept as costs.
#pragma once

#include <span>
#include <vector>

#include "runtime/probability/marginals/forest.h"

namespace mrfc {

class Beliefs {
 public:
  /// `shares` has each function's share of the trees, or is empty for plain messages.
  explicit Beliefs(const Ports& ports, std::vector<double> shares = {});

  /// -log of the variable's belief, up to a constant.
  std::span<const double> costs_of(int variable) const;

  /// Until its first update, each variable believes firmly in its label here.
  void lean_toward(std::span<const int> labels);
  /// Renews the messages to a variable, keeping `damping` of the old ones. Variables that share no function may be
  /// updated at the same time. These throw on finding that no labeling is feasible.
  void update(int variable, double damping);
  /// From blank messages, gives each variable what lies beyond it from the root.
  void collect(const Forest& forest);
  /// After `collect`, completes the beliefs.
  void distribute(const Forest& forest);

  /// Bethe's estimate, for plain messages. It is exact once they are on a forest.
  double bethe_log_z() const;
  /// Of the costs that the beliefs and the forest's functions stand for. Over forests in which each function has its
  /// share, the mean of these is at least log Z, whatever the messages.
  double forest_log_z(const Forest& forest) const;

 private:
  double share_of(int port) const { return shares_.empty() ? 1 : shares_[ports_->function_of(port)]; }
  std::span<const double> message(int port) const {
    return {&messages_[starts_[port]], &messages_[starts_[port + 1] - 1] + 1};
  }
  /// What the port's function says about its variable, given `costs` for all variables, less their own messages.
  std::span<double> ask(int port, std::span<const double> costs) const;
  void renew(int port, double damping);
  void add_message(int port);

  const Ports* ports_;
  const FactorGraph* graph_;
  std::vector<double> shares_;
  std::vector<std::int64_t> starts_{0};  ///< by port
  std::vector<double> messages_;         ///< toward the variables; the least entry of each is 0
  Vector costs_;                         ///< laid out as the graph's unary costs
};

}  // namespace mrfc
