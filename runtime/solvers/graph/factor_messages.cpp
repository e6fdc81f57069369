#include "runtime/solvers/graph/factor_messages.h"

#include "runtime/support/memory.h"

namespace mrfc {
namespace {

std::vector<FactorMessages::Port> list_ports(const FactorGraph& graph) {
  std::vector<FactorMessages::Port> ports;
  for (int index = 0; index < std::ssize(graph.factors); ++index) {
    if (!graph.factors[index].diagram) continue;
    const std::span variables = graph.variables_of(graph.factors[index]);
    const int highest = std::ranges::max(variables);
    const int lowest = std::ranges::min(variables, {}, [](int variable) { return static_cast<unsigned>(variable); });
    for (int member = 0; member < std::ssize(variables); ++member) {
      const int variable = variables[member];
      if (variable != none) ports.push_back({index, member, variable > lowest, variable < highest});
    }
  }
  return ports;
}

}  // namespace

FactorMessages::FactorMessages(const FactorGraph& graph)
    : graph_(&graph), ports_(list_ports(graph)), ports_of_(graph.variable_count(), [&](auto visit) {
        for (int index = 0; index < std::ssize(ports_); ++index) {
          visit(graph.variables_of(graph.factors[ports_[index].factor])[ports_[index].member], index);
        }
      }) {
  Level end{0, 0};
  for (const Factor& factor : graph.factors) {
    progress_.push_back({std::ssize(levels_), 0, 0});
    if (!factor.diagram) continue;
    for (std::size_t member = 0; member < factor.diagram->next.size(); ++member) {
      levels_.push_back(end);
      end.loan += graph.field_labels(factor, member);
      end.states += std::ssize(factor.diagram->next[member]) / graph.field_labels(factor, member);
    }
    levels_.push_back(end);
    end.states += std::ssize(factor.diagram->witnesses);
  }
  levels_.push_back(end);
  require_memory(static_cast<double>(graph.bytes()) + sizeof(double) * static_cast<double>(end.loan + 2 * end.states),
                 "the messages of large cliques");
  loans_.resize(end.loan);
  before_.resize(end.states);
  after_.resize(end.states);
}

std::span<double> FactorMessages::states(std::vector<double>& sums, int factor, int level) {
  const Level* own = &levels_[progress_[factor].first_level + level];
  return {sums.data() + own[0].states, sums.data() + own[1].states};
}

void FactorMessages::reset(double ceiling) {
  std::ranges::fill(loans_, 0);
  for (int index = 0; index < std::ssize(graph_->factors); ++index) {
    const Factor& factor = graph_->factors[index];
    if (!factor.diagram) continue;
    const auto arity = static_cast<int>(factor.diagram->next.size());
    progress_[index].before_valid = 0;
    progress_[index].after_valid = arity;
    std::ranges::transform(graph_->outcomes_of(factor), states(after_, index, arity).begin(),
                           [&](double cost) { return std::min(cost, ceiling); });
  }
}

template <class Visit>
void FactorMessages::for_each_transition(const Factor& factor, int member, int only_label, Visit visit) const {
  if (graph_->variables_of(factor)[member] == none) only_label = 0;
  const std::vector<int>& next = factor.diagram->next[member];
  const int labels = graph_->field_labels(factor, member);
  const int begin = only_label == none ? 0 : only_label;
  const int end = only_label == none ? labels : only_label + 1;
  for (int state = 0, row = 0; row < std::ssize(next); ++state, row += labels) {
    for (int label = begin; label < end; ++label) visit(state, label, next[row + label]);
  }
}

void FactorMessages::advance(int factor, int member, int only_label) {
  const double* loan = &loans_[levels_[progress_[factor].first_level + member].loan];
  const std::span from = states(before_, factor, member);
  const std::span to = states(before_, factor, member + 1);
  std::ranges::fill(to, INFINITY);
  for_each_transition(graph_->factors[factor], member, only_label, [&](int state, int label, int next) {
    to[next] = std::min(to[next], from[state] + loan[label]);
  });
}

void FactorMessages::retreat(int factor, int member, int only_label) {
  const double* loan = &loans_[levels_[progress_[factor].first_level + member].loan];
  const std::span from = states(after_, factor, member + 1);
  const std::span to = states(after_, factor, member);
  std::ranges::fill(to, INFINITY);
  for_each_transition(graph_->factors[factor], member, only_label, [&](int state, int label, int next) {
    to[state] = std::min(to[state], from[next] + loan[label]);
  });
}

/// The least cost for each label of the member, without its own loan.
void FactorMessages::marginalize(const Port& port, std::span<double> out) {
  const std::span before = states(before_, port.factor, port.member);
  const std::span after = states(after_, port.factor, port.member + 1);
  std::ranges::fill(out, INFINITY);
  for_each_transition(graph_->factors[port.factor], port.member, none, [&](int state, int label, int next) {
    out[label] = std::min(out[label], before[state] + after[next]);
  });
}

double FactorMessages::collect(int index, std::span<double> belief) {
  const Port& port = ports_[index];
  Progress& progress = progress_[port.factor];
  for (; progress.before_valid < port.member; ++progress.before_valid)
    advance(port.factor, progress.before_valid, none);
  while (progress.after_valid > port.member + 1) retreat(port.factor, --progress.after_valid, none);
  // The member's loan changes, which outdates the sums that pass through it.
  progress.before_valid = port.member;
  progress.after_valid = port.member + 1;
  const std::span loan(&loans_[levels_[progress.first_level + port.member].loan], belief.size());
  marginalize(port, loan);
  const double least = std::ranges::min(loan);
  for (std::size_t label = 0; label < belief.size(); ++label) {
    loan[label] = least - loan[label];
    belief[label] -= loan[label];
  }
  return least;
}

void FactorMessages::lend(int index, double share, std::span<const double> belief) {
  const Port& port = ports_[index];
  Progress& progress = progress_[port.factor];
  progress.before_valid = std::min(progress.before_valid, port.member);
  progress.after_valid = std::max(progress.after_valid, port.member + 1);
  double* loan = &loans_[levels_[progress.first_level + port.member].loan];
  for (std::size_t label = 0; label < belief.size(); ++label) loan[label] += share * belief[label];
}

void FactorMessages::add_regret(int index, std::span<const int> labels, const std::function<bool(int)>& is_chosen,
                                std::span<double> scores) {
  const Port& port = ports_[index];
  const std::span variables = graph_->variables_of(graph_->factors[port.factor]);
  const auto arity = static_cast<int>(variables.size());
  const auto held = [&](int member) {
    return variables[member] != none && is_chosen(variables[member]) ? labels[variables[member]] : none;
  };
  for (int member = 0; member < port.member; ++member) advance(port.factor, member, held(member));
  for (int member = arity - 1; member > port.member; --member) retreat(port.factor, member, held(member));
  Progress& progress = progress_[port.factor];
  progress.before_valid = 0;
  progress.after_valid = arity;
  marginal_.resize(scores.size());
  marginalize(port, marginal_);
  const double* loan = &loans_[levels_[progress.first_level + port.member].loan];
  for (std::size_t label = 0; label < scores.size(); ++label) scores[label] += marginal_[label] + loan[label];
}

}  // namespace mrfc
