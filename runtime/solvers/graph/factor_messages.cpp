#include "runtime/solvers/graph/factor_messages.h"

#include <algorithm>

#include "runtime/solvers/graph/min_sum.h"
#include "runtime/support/memory.h"

namespace mrfc {
namespace {

using namespace min_sum;

constexpr int most_table_entries = 64;
/// Up to this many members, going through all of them for each one is cheap.
constexpr int few_members = 8;

}  // namespace

FactorMessages::Layout::Layout(const FactorGraph& graph, const Factor& factor) : diagram(factor.diagram) {
  Level end{};
  double entries = 1;
  for (std::size_t member = 0; member < diagram->next.size(); ++member) {
    end.labels = graph.field_labels(factor, member);
    levels.push_back(end);
    end.loan += end.labels;
    end.states += static_cast<int>(diagram->next[member].size()) / end.labels;
    entries *= end.labels;
  }
  levels.push_back(end);
  end.states += static_cast<int>(diagram->witnesses.size());
  levels.push_back(end);
  if (arity() > few_members) return;
  find_all_same();
  if (entries > most_table_entries) return;
  tables.assign(arity(), std::vector<int>(static_cast<std::size_t>(entries)));
  write_table();
}

void FactorMessages::Layout::write_table() {
  for (int own = 0; own < arity(); ++own) {
    for (int entry = 0; entry < std::ssize(tables[own]); ++entry) {
      int state = 0;
      for (int member = 0, stride = static_cast<int>(tables[own].size()); member < arity(); ++member) {
        const int labels = levels[member].labels;
        const int label = (member == own ? entry : entry / (stride /= labels)) % labels;
        state = diagram->next[member][state * labels + label];
      }
      tables[own][entry] = state;
    }
  }
}

void FactorMessages::Layout::find_all_same() {
  const int labels = levels[0].labels;
  if (labels < 2 || std::ranges::count(levels, labels, &Level::labels) < std::ssize(levels)) return;
  same_outcomes = diagram->next[0];
  for (int member = 1; member < arity(); ++member) {
    const auto row = [&](int state) { return diagram->next[member].begin() + std::int64_t{state} * labels; };
    std::vector<bool> is_mixed(levels[member + 2].states - levels[member + 1].states);
    for (const int state : mixed_outcomes) {
      for (int label = 0; label < labels; ++label) is_mixed[row(state)[label]] = true;
    }
    for (int same = 0; same < labels; ++same) {
      for (int label = 0; label < labels; ++label) {
        if (label != same) is_mixed[row(same_outcomes[same])[label]] = true;
      }
      same_outcomes[same] = row(same_outcomes[same])[same];
    }
    mixed_outcomes.clear();
    for (int state = 0; state < std::ssize(is_mixed); ++state) {
      if (is_mixed[state]) mixed_outcomes.push_back(state);
    }
  }
}

FactorMessages::FactorMessages(const FactorGraph& graph, const VisitOrder& order)
    : graph_(&graph), order_(&order), records_(graph.factors.size()) {
  const auto count = static_cast<int>(records_.size());
  for (const Diagram* last = nullptr; const Factor& factor : graph.factors) {
    if (factor.diagram && factor.diagram != last) layouts_.try_emplace(last = factor.diagram, graph, factor);
  }
  const auto loans = starts_of<std::int64_t>(count, [&](int index) {
    const Factor& factor = graph.factors[index];
    if (!factor.diagram) return 0;
    const Layout& layout = layouts_.at(factor.diagram);
    records_[index] = {.layout = &layout, .form = form_of(factor, layout)};
    return layout.levels.back().loan;
  });
  const auto sums = starts_of<std::int64_t>(count, [&](int index) {
    const Record& record = records_[index];
    return record.form == Form::diagram ? 2 * record.layout->levels.back().states : 0;
  });
  parallel_each(count, [&](int index) {
    records_[index].loans = loans[index];
    records_[index].sums = sums[index];
  });
  require_memory(sizeof(double) * static_cast<double>(loans.back() + sums.back() + std::ssize(graph.members)),
                 "the messages of large cliques");
  loans_.resize_for_overwrite(loans.back());
  sums_.resize(sums.back());
  ports_ = Lists<Port>(order.size(), records_.size(), [&](int index, auto visit) {
    if (!graph.factors[index].diagram) return;
    const std::span variables = graph.variables_of(graph.factors[index]);
    int first = order.size();
    int last = 0;
    for (const int variable : variables) {
      if (variable == none) continue;
      first = std::min(first, order.turns[variable]);
      last = std::max(last, order.turns[variable]);
    }
    for (int member = 0; member < std::ssize(variables); ++member) {
      if (variables[member] == none) continue;
      const int turn = order.turns[variables[member]];
      visit(turn, Port{index, member, turn > first, turn < last});
    }
  });
}

FactorMessages::Form FactorMessages::form_of(const Factor& factor, const Layout& layout) const {
  if (!layout.mixed_outcomes.empty()) {
    const std::span costs = graph_->outcomes_of(factor);
    const double mixed = costs[layout.mixed_outcomes[0]];
    if (std::ranges::all_of(layout.mixed_outcomes, [&](int outcome) { return costs[outcome] == mixed; }) &&
        std::ranges::all_of(layout.same_outcomes, [&](int outcome) { return costs[outcome] <= mixed; }))
      return Form::all_same;
  }
  return layout.tables.empty() ? Form::diagram : Form::table;
}

std::int64_t FactorMessages::bytes() const {
  const auto size_of = [](const auto&... items) { return (std::span(items).size_bytes() + ...); };
  return static_cast<std::int64_t>(size_of(records_, loans_, sums_) + ports_.bytes());
}

void FactorMessages::reset(double ceiling) {
  ceiling_ = ceiling;
  loans_.assign(loans_.size(), 0);
  parallel_each(records_.size(), [&](std::size_t index) {
    Record& record = records_[index];
    if (!record.layout || record.form != Form::diagram) return;
    const std::vector<Layout::Level>& levels = record.layout->levels;
    record.before_valid = 0;
    record.after_valid = record.layout->arity();
    std::ranges::transform(graph_->outcomes_of(graph_->factors[index]),
                           &sums_[record.sums + levels.back().states + levels[record.after_valid].states],
                           [&](double cost) { return std::min(cost, ceiling); });
  });
}

std::span<double> FactorMessages::loan_of(const Record& record, int member) {
  const Layout::Level& level = record.layout->levels[member];
  return {&loans_[record.loans + level.loan], static_cast<std::size_t>(level.labels)};
}

int FactorMessages::held(const Factor& factor, int member, const Chosen* chosen) const {
  const int variable = graph_->members[factor.first_member + member];
  if (variable == none) return 0;
  if (!chosen) return none;
  const int turn = order_->turns[variable];
  return (chosen->forward ? turn < chosen->turn : turn > chosen->turn) ? chosen->labels[variable] : none;
}

void FactorMessages::fold_table(Port port, const Chosen* chosen, double* out) {
  const Factor& factor = graph_->factors[port.factor];
  const Record& record = records_[port.factor];
  const std::vector<int>& outcomes = record.layout->tables[port.member];
  const double* costs = &graph_->outcome_costs[factor.data];
  double table[most_table_entries];
  auto size = static_cast<int>(outcomes.size());
  for (int entry = 0; entry < size; ++entry) table[entry] = std::min(costs[outcomes[entry]], ceiling_);
  double* rest = table;
  for (int member = 0; member < record.layout->arity(); ++member) {
    if (member == port.member) continue;
    const std::span loan = loan_of(record, member);
    const auto labels = static_cast<int>(loan.size());
    size = labels == 2 ? size / 2 : size / labels;
    // The loan of a member that is held is the same for all that is left.
    if (const int label = held(factor, member, chosen); label != none) {
      rest += std::int64_t{label} * size;
      continue;
    }
    for (int entry = 0; entry < size; ++entry) {
      double best = rest[entry] + loan[0];
      for (int label = 1; label < labels; ++label) best = std::min(best, rest[label * size + entry] + loan[label]);
      rest[entry] = best;
    }
  }
  for (int label = 0; label < size; ++label) out[label] = rest[label];
}

void FactorMessages::weigh_all_same(Port port, const Chosen* chosen, double* out) {
  const Factor& factor = graph_->factors[port.factor];
  const Record& record = records_[port.factor];
  const Layout& layout = *record.layout;
  const int labels = layout.levels[0].labels;
  const double* costs = &graph_->outcome_costs[factor.data];
  double mixed = std::min(costs[layout.mixed_outcomes[0]], ceiling_);
  for (int label = 0; label < labels; ++label) out[label] = costs[layout.same_outcomes[label]];
  int only = none;
  bool can_agree = true;
  const double* loan = &loans_[record.loans];
  for (int member = 0; member < layout.arity(); ++member, loan += labels) {
    if (member == port.member) continue;
    if (const int label = held(factor, member, chosen); label != none) {
      can_agree &= only == none || only == label;
      only = label;
      continue;
    }
    mixed += least_of<0>(loan, labels);
    for (int label = 0; label < labels; ++label) out[label] += loan[label];
  }
  for (int label = 0; label < labels; ++label)
    out[label] = can_agree && (only == none || only == label) ? std::min(out[label], mixed) : mixed;
}

void FactorMessages::walk_diagram(Port port, const Chosen* chosen, double* out) {
  const Factor& factor = graph_->factors[port.factor];
  Record& record = records_[port.factor];
  const Layout::Level* levels = record.layout->levels.data();
  double* before = &sums_[record.sums];
  double* after = before + record.layout->levels.back().states;
  // Calls visit(state, label, next state, loan) for the transitions of a level. States are places among the sums.
  const auto for_each_transition = [&](int member, auto visit) {
    const int only = held(factor, member, chosen);
    const int labels = levels[member].labels;
    const int end = only == none ? labels : only + 1;
    const int* next = factor.diagram->next[member].data();
    const double* loan = loan_of(record, member).data();
    const int further = levels[member + 1].states;
    for (int state = levels[member].states; state < further; ++state, next += labels) {
      for (int label = std::max(only, 0); label < end; ++label) visit(state, label, further + next[label], loan[label]);
    }
  };
  for (int member = chosen ? 0 : record.before_valid; member < port.member; ++member) {
    std::fill(before + levels[member + 1].states, before + levels[member + 2].states, INFINITY);
    for_each_transition(member, [=](int state, int, int next, double loan) {
      before[next] = std::min(before[next], before[state] + loan);
    });
  }
  for (int member = (chosen ? record.layout->arity() : record.after_valid) - 1; member > port.member; --member) {
    std::fill(after + levels[member].states, after + levels[member + 1].states, INFINITY);
    for_each_transition(member, [=](int state, int, int next, double loan) {
      after[state] = std::min(after[state], after[next] + loan);
    });
  }
  // The member's loan is about to change, which outdates the sums that pass through it.
  record.before_valid = chosen ? 0 : port.member;
  record.after_valid = chosen ? record.layout->arity() : port.member + 1;
  std::fill_n(out, levels[port.member].labels, INFINITY);
  for_each_transition(port.member, [=](int state, int label, int next, double) {
    out[label] = std::min(out[label], before[state] + after[next]);
  });
}

void FactorMessages::marginalize(Port port, const Chosen* chosen, double* out) {
  switch (records_[port.factor].form) {
    case Form::table: return fold_table(port, chosen, out);
    case Form::all_same: return weigh_all_same(port, chosen, out);
    case Form::diagram: return walk_diagram(port, chosen, out);
  }
}

double FactorMessages::collect(Port port, double* belief) {
  const std::span loan = loan_of(records_[port.factor], port.member);
  marginalize(port, nullptr, loan.data());
  double least = loan[0];
  for (const double cost : loan) least = std::min(least, cost);
  for (std::size_t label = 0; label < loan.size(); ++label) {
    loan[label] = least - loan[label];
    belief[label] -= loan[label];
  }
  return least;
}

void FactorMessages::lend(Port port, double share, const double* belief) {
  Record& record = records_[port.factor];
  record.before_valid = std::min<int>(record.before_valid, port.member);
  record.after_valid = std::max(record.after_valid, port.member + 1);
  const std::span loan = loan_of(record, port.member);
  for (std::size_t label = 0; label < loan.size(); ++label) loan[label] += share * belief[label];
}

void FactorMessages::add_regret(Port port, const Chosen& chosen, double* scores) {
  const Record& record = records_[port.factor];
  if (record.layout->arity() > few_members) return;
  const std::span loan = loan_of(record, port.member);
  thread_local std::vector<double> marginal;
  if (marginal.size() < loan.size()) marginal.resize(loan.size());
  double* own = marginal.data();
  marginalize(port, &chosen, own);
  for (std::size_t label = 0; label < loan.size(); ++label) scores[label] += own[label] + loan[label];
}

}  // namespace mrfc
