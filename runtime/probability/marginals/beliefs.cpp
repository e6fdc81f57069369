#include "runtime/probability/marginals/beliefs.h"

#include <algorithm>

#include "runtime/probability/elimination.h"
#include "runtime/probability/weights.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

/// A label that is ruled out stays so, even if the message taken out is what ruled it out.
double without(double cost, double message) { return cost < INFINITY ? cost - message : INFINITY; }

/// -log of the sum of the weights.
double total_cost(std::span<const double> costs) {
  thread_local std::vector<double> ignored;
  ignored.resize(costs.size());
  return to_probabilities(costs, ignored.data());
}

}  // namespace

Beliefs::Beliefs(const Ports& ports, std::vector<double> shares)
    : ports_(&ports), graph_(&ports.graph()), shares_(std::move(shares)), costs_(graph_->unary) {
  if (graph_->constant.value() == INFINITY) throw no_distribution();
  for (int port = 0; port < ports.port_count(); ++port)
    starts_.push_back(starts_.back() + graph_->label_count(ports.variable_of(port)));
  require_memory(static_cast<double>(graph_->bytes()) +
                     sizeof(double) * static_cast<double>(starts_.back() + 3 * std::ssize(costs_)),
                 "the messages");
  messages_.resize(starts_.back());
}

std::span<const double> Beliefs::costs_of(int variable) const {
  return std::span(costs_).subspan(graph_->unary_start[variable], graph_->label_count(variable));
}

std::span<double> Beliefs::ask(int port, std::span<const double> costs) const {
  const int first = ports_->first_port(ports_->function_of(port));
  const int end = ports_->first_port(ports_->function_of(port) + 1);
  thread_local std::vector<double> shared;
  std::vector<double>& scratch = shared;
  scratch.resize(starts_[end] - starts_[first] + message(port).size());
  for (int other = first; other < end; ++other) {
    if (other == port) continue;
    const std::span own = message(other);
    std::transform(own.begin(), own.end(), &costs[graph_->unary_start[ports_->variable_of(other)]],
                   &scratch[starts_[other] - starts_[first]],
                   [](double sent, double cost) { return without(cost, sent); });
  }
  const std::span answer = std::span(scratch).last(message(port).size());
  ports_->sum_out(port, 1 / share_of(port), scratch.data(), answer);
  return answer;
}

void Beliefs::renew(int port, double damping) {
  const std::span fresh = ask(port, costs_);
  double* kept = &messages_[starts_[port]];
  for (std::size_t label = 0; label < fresh.size() && damping > 0; ++label)
    fresh[label] = (1 - damping) * fresh[label] + damping * kept[label];
  const double least = std::ranges::min(fresh);
  if (least == INFINITY) throw no_distribution();
  for (std::size_t label = 0; label < fresh.size(); ++label) kept[label] = fresh[label] - least;
}

void Beliefs::add_message(int port) {
  double* costs = &costs_[graph_->unary_start[ports_->variable_of(port)]];
  const double share = share_of(port);
  for (const double cost : message(port)) *costs++ += share * cost;
}

void Beliefs::lean_toward(std::span<const int> labels) {
  // An infinite cost would rule the other labels out for good.
  constexpr double firmly = 1e4;
  for (double& cost : costs_) cost += firmly;
  for (int variable = 0; variable < graph_->variable_count(); ++variable)
    costs_[graph_->unary_start[variable] + labels[variable]] = 0;
}

void Beliefs::update(int variable, double damping) {
  std::ranges::copy(graph_->unary_of(variable), &costs_[graph_->unary_start[variable]]);
  for (const int port : ports_->ports_of(variable)) {
    renew(port, damping);
    add_message(port);
  }
  if (std::ranges::min(costs_of(variable)) == INFINITY) throw no_distribution();
}

void Beliefs::collect(const Forest& forest) {
  for (auto stem = forest.stems.rbegin(); stem != forest.stems.rend(); ++stem) {
    renew(*stem, 0);
    add_message(*stem);
  }
  for (const int root : forest.roots) {
    if (std::ranges::min(costs_of(root)) == INFINITY) throw no_distribution();
  }
}

void Beliefs::distribute(const Forest& forest) {
  for (const int stem : forest.stems) {
    const int function = ports_->function_of(stem);
    for (int port = ports_->first_port(function); port < ports_->first_port(function + 1); ++port) {
      if (port == stem) continue;
      renew(port, 0);
      add_message(port);
    }
  }
}

double Beliefs::bethe_log_z() const {
  long double cost = graph_->constant.value();
  for (int function = 0; function < ports_->function_count(); ++function) {
    const int port = ports_->first_port(function);
    const std::span joint = ask(port, costs_);
    for (std::size_t label = 0; label < joint.size(); ++label)
      joint[label] += without(costs_of(ports_->variable_of(port))[label], message(port)[label]);
    cost += total_cost(joint);
  }
  for (int variable = 0; variable < graph_->variable_count(); ++variable)
    cost += (1 - static_cast<double>(ports_->ports_of(variable).size())) * total_cost(costs_of(variable));
  return static_cast<double>(0 - cost);
}

double Beliefs::forest_log_z(const Forest& forest) const {
  Vector costs = costs_;
  for (auto stem = forest.stems.rbegin(); stem != forest.stems.rend(); ++stem) {
    const std::span answer = ask(*stem, costs);
    double* own = &costs[graph_->unary_start[ports_->variable_of(*stem)]];
    for (std::size_t label = 0; label < answer.size(); ++label)
      own[label] = without(own[label], message(*stem)[label]) + answer[label];
  }
  long double cost = graph_->constant.value();
  for (const int root : forest.roots)
    cost += total_cost(std::span(costs).subspan(graph_->unary_start[root], graph_->label_count(root)));
  return static_cast<double>(0 - cost);
}

}  // namespace mrfc
