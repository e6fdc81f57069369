#include "runtime/solvers/graph/block_costs.h"

#include <algorithm>

#include "runtime/solvers/graph/table_store.h"

namespace mrfc {
namespace {

class BlockEvaluator {
 public:
  BlockEvaluator(const FactorGraph& graph, const TermPlan& plan)
      : graph_(&graph),
        problem_(graph.problem),
        model_(&problem_->model()),
        plan_(&plan),
        term_(&model_->terms[plan.term]),
        arity_(problem_->slots_per_clique(plan.term)) {}

  void evaluate(const CliqueBlock& block, BlockCosts& out) {
    out.clear();
    out_ = &out;
    tables_.emplace(out.tables);
    outcomes_.reset();
    clique_width_ = block.stride;
    problem_->find_members(plan_->term, block, slots_);
    if (add_unary_block(block)) return;
    if (plan_->structure) evaluate_weights(*problem_, *plan_->structure, block.batch(), lines_);
    for (int k = 0; k < block.count; ++k) {
      const int* slots = &slots_[k * arity_];
      if (slots[0] != kernel::no_clique && !(plan_->structure && add_weighted(slots, lines_[k])))
        add_clique(block[k], slots);
    }
  }

 private:
  struct Outcomes {
    std::int64_t start;
    double least;
    double range;
  };

  bool is_discrete(const Member& member) const { return model_->fields[member.field].is_discrete(); }
  int variable_of(std::size_t member, const int* slots) const {
    return graph_->field_start[term_->members[member].field] + slots[member];
  }

  void note_unary(int variable) {
    out_->variables.push_back(variable);
    out_->lowest_variable = std::min(out_->lowest_variable, variable);
    out_->highest_variable = std::max(out_->highest_variable, variable);
  }

  /// With one discrete member and few labels, a batch runs along the cliques. If it cannot, nothing is added.
  bool add_unary_block(const CliqueBlock& block) {
    constexpr int few_labels = 16;
    const std::vector<Member>& members = term_->members;
    const auto is_varied = [&](const Member& member) { return is_discrete(member); };
    if (std::ranges::count_if(members, is_varied) != 1) return false;
    const std::int64_t varied = std::ranges::find_if(members, is_varied) - members.begin();
    const FieldDescription& field = model_->fields[members[varied].field];
    if (field.label_count > few_labels || !field.site_label_counts.empty() || !graph_->positions.empty()) return false;
    for (int k = 0; k < block.count; ++k) {
      if (slots_[k * arity_] == kernel::no_clique || slots_[k * arity_ + varied] == kernel::no_slot) return false;
    }
    const std::int64_t rows = arity_ > 1 ? block.count : 1;
    labels_.resize(rows * arity_);
    for (std::int64_t member = 0; member < arity_; ++member) {
      for (std::int64_t k = member; k < rows * arity_ && member != varied; k += arity_)
        labels_[k] = label_at(*model_, graph_->fixed, members[member].field, slots_[k]);
    }
    costs_.resize(block.count);
    out_->unary.resize(field.label_count * block.count);
    const kernel::Batch batch{block.cliques, block.stride, labels_.data(), rows > 1 ? static_cast<int>(arity_) : 0,
                              block.count};
    kernel::Fault fault;
    for (int label = 0; label < field.label_count; ++label) {
      for (std::int64_t k = 0; k < rows; ++k) labels_[k * arity_ + varied].index = label;
      problem_->function(term_->function).evaluate(problem_->data(), batch, costs_.data(), fault);
      for (int k = 0; k < block.count; ++k) out_->unary[k * field.label_count + label] = costs_[k];
    }
    if (fault.raised || !std::ranges::all_of(out_->unary, [](double cost) { return cost > -INFINITY; })) {
      out_->unary.clear();
      return false;
    }
    for (int k = 0; k < block.count; ++k) note_unary(variable_of(varied, &slots_[k * arity_]));
    return true;
  }

  /// Returns false if the pair is not a line over the term's table or its negation.
  bool add_weighted(const int* slots, PairTable::Line line) {
    const double greatest = plan_->structure->table.greatest();
    const int first = variable_of(0, slots);
    const int second = variable_of(1, slots);
    const bool is_negated = line.slope < 0 && greatest < INFINITY;
    if (slots[0] == kernel::no_slot || slots[1] == kernel::no_slot || first == second ||
        !(line.slope >= 0 || is_negated))
      return false;
    if (const double least = line.intercept + (is_negated ? line.slope * greatest : 0); least != 0)
      out_->constant += least;
    if (line.slope == 0 || greatest == 0) return true;
    out_->uses_negated_table |= is_negated;
    out_->edges.push_back(
        {first, second, is_negated ? BlockCosts::negated_table : BlockCosts::common_table, none, std::abs(line.slope)});
    return true;
  }

  /// Evaluates one clique for every labeling of its distinct members, unless there are more than two of those.
  void add_clique(const int* clique, const int* slots) {
    const std::vector<Member>& members = term_->members;
    variables_.clear();
    places_.clear();
    for (std::size_t m = 0; m < members.size(); ++m) {
      const int variable = variable_of(m, slots);
      const auto place = static_cast<int>(std::ranges::find(variables_, variable) - variables_.begin());
      places_.push_back(slots[m] == kernel::no_slot || !is_discrete(members[m]) ? none : place);
      if (places_.back() == std::ssize(variables_)) variables_.push_back(variable);
    }
    if (variables_.size() > 2) return add_factor(clique);
    if (plan_->defers_pairs && variables_.size() == 2)
      return out_->deferred.add(plan_->term, {clique, clique + clique_width_}, variables_[0], variables_[1]);
    const int rows = variables_.size() == 2 ? graph_->label_count(variables_[0]) : 1;
    const int columns = variables_.empty() ? 1 : graph_->label_count(variables_.back());
    if (variables_.size() == 2) require_memory(2.0 * sizeof(double) * rows * columns, "the cost tables");
    costs_.resize(std::int64_t{rows} * columns);
    for (int row = 0; row < rows; ++row) evaluate_row(clique, slots, row, columns);
    if (variables_.empty()) {
      out_->constant += costs_[0];
    } else if (variables_.size() == 1) {
      note_unary(variables_[0]);
      out_->unary.insert(out_->unary.end(), costs_.begin(), costs_.end());
    } else {
      PairTable table(rows, columns, costs_);
      out_->constant += table.offset();
      if (table.greatest() == 0) return;
      out_->edges.push_back(
          {variables_[0], variables_[1], BlockCosts::first_own_table + tables_->intern(std::move(table)), none, 1});
    }
  }

  /// The last variable takes each of its labels, and any other takes `row`.
  void evaluate_row(const int* clique, const int* slots, int row, int columns) {
    const std::vector<Member>& members = term_->members;
    labels_.resize(members.size() * columns);
    for (std::size_t m = 0; m < members.size(); ++m) {
      const bool varies = places_[m] != none && places_[m] + 1 == std::ssize(variables_);
      const kernel::Label held = is_discrete(members[m]) ? kernel::Label{places_[m] == none ? 0 : row}
                                                         : label_at(*model_, graph_->fixed, members[m].field, slots[m]);
      for (int column = 0; column < columns; ++column)
        labels_[column * members.size() + m] =
            varies ? kernel::Label{graph_->position(variables_.back(), column)} : held;
    }
    problem_->evaluate_costs(plan_->term, {clique, 0, labels_.data(), static_cast<int>(members.size()), columns},
                             &costs_[std::int64_t{row} * columns]);
  }

  /// For the clique whose members `add_clique` has just placed.
  void add_factor(const int* clique) {
    const Diagram* diagram = term_->diagram_at(clique[clique_width_ - 1]);
    Factor& factor = out_->factors.emplace_back(Factor{plan_->term, diagram, std::ssize(out_->members)});
    for (const int place : places_) out_->members.push_back(place == none ? none : variables_[place]);
    if (!diagram) {
      factor.data = std::ssize(out_->cliques);
      out_->cliques.insert(out_->cliques.end(), clique, clique + clique_width_);
      return;
    }
    if (!outcomes_ || !diagram->is_uniform) outcomes_ = add_outcomes(clique, *diagram);
    factor.data = outcomes_->start;
    out_->constant += outcomes_->least;
    out_->finite_range += outcomes_->range;
  }

  Outcomes add_outcomes(const int* clique, const Diagram& diagram) {
    labels_.clear();
    for (const std::vector<int>& witness : diagram.witnesses) {
      for (const int label : witness) labels_.push_back({label});
    }
    const std::size_t start = out_->outcome_costs.size();
    memory_.require(sizeof(double) * static_cast<double>(diagram.witnesses.size()));
    out_->outcome_costs.resize(start + diagram.witnesses.size());
    const std::span costs = std::span(out_->outcome_costs).subspan(start);
    problem_->evaluate_costs(
        plan_->term, {clique, 0, labels_.data(), static_cast<int>(places_.size()), static_cast<int>(costs.size())},
        costs.data());
    const double least = take_least(costs);
    return {static_cast<std::int64_t>(start), least, greatest_finite(costs)};
  }

  const FactorGraph* graph_;
  const Problem* problem_;
  const Description* model_;
  const TermPlan* plan_;
  const TermDescription* term_;
  std::int64_t arity_;
  MemoryTally memory_{"the cost tables"};
  // Of the block at hand.
  BlockCosts* out_ = nullptr;
  std::optional<TableStore> tables_;
  std::optional<Outcomes> outcomes_;
  int clique_width_ = 0;
  std::vector<int> slots_;
  std::vector<PairTable::Line> lines_;
  // Of the clique at hand.
  std::vector<int> variables_;
  std::vector<int> places_;  ///< each member's index in variables_
  std::vector<kernel::Label> labels_;
  std::vector<double> costs_;
};

}  // namespace

void BlockCosts::clear() {
  constant = {};
  finite_range = 0;
  lowest_variable = std::numeric_limits<int>::max();
  highest_variable = none;
  uses_negated_table = false;
  [](auto&... lists) { (lists.clear(), ...); }(variables, unary, edges, tables, factors, members, outcome_costs,
                                               cliques, deferred);
}

void evaluate_blocks(const FactorGraph& graph, const TermPlan& plan, std::int64_t first, std::span<BlockCosts> costs) {
  BlockEvaluator evaluator(graph, plan);
  graph.problem->cliques(plan.term).for_blocks(first, first + std::ssize(costs), [&](const CliqueBlock& block) {
    evaluator.evaluate(block, costs[block.index - first]);
  });
}

double greatest_finite(std::span<const double> costs) {
  double greatest = 0;
  for (const double cost : costs) greatest = cost < INFINITY ? std::max(greatest, std::abs(cost)) : greatest;
  return greatest;
}

}  // namespace mrfc
