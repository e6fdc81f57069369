#include "runtime/solvers/graph/tabulate.h"

#include <algorithm>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "runtime/solvers/graph/candidates.h"
#include "runtime/solvers/graph/deferred_pairs.h"
#include "runtime/solvers/pair_structure.h"
#include "runtime/support/memory.h"
#include "runtime/support/populate.h"

namespace mrfc {
namespace {

double greatest_finite(std::span<const double> costs) {
  double greatest = 0;
  for (const double cost : costs) greatest = cost < INFINITY ? std::max(greatest, std::abs(cost)) : greatest;
  return greatest;
}

class Tabulator {
 public:
  Tabulator(const Problem& problem, Labeling fixed, const std::function<void()>& poll)
      : problem_(&problem), model_(&problem.model()), poll_(&poll), is_matching_(is_matching(*model_)) {
    graph_.problem = &problem;
    graph_.fixed = std::move(fixed);
  }

  FactorGraph build(Keep keep) && {
    add_variables(keep == Keep::contenders && is_matching_ && defers_all_pairs());
    for (int term = 0; term < std::ssize(model_->terms); ++term) add_term(term);
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      if (model_->fields[field].unique) add_unique(field);
      if (!model_->fields[field].usage_cost.empty()) add_usage(field);
    }
    merge_parallel_edges();
    if (is_matching_) {
      std::move(deferred_).make_edges(graph_);
      const double entries = graph_.pair_entries();
      if (keep == Keep::contenders) drop_hopeless_labels(graph_, *poll_);
      tabulate_deferred_edges(entries);
    }
    for (int variable = 0; variable < graph_.variable_count(); ++variable) {
      const std::span costs(&graph_.unary[graph_.unary_start[variable]], graph_.label_count(variable));
      graph_.constant += take_least(costs);
      finite_range_ += greatest_finite(costs);
    }
    for (const Edge& edge : graph_.edges)
      finite_range_ += edge.table == none ? 0 : edge.weight * graph_.tables[edge.table].greatest_finite();
    // Nothing bounds a cost that is left to a kernel.
    if (!graph_.is_tabulated()) finite_range_ += 1e30;
    if (finite_range_ > 1e290) throw Error("the costs are too large: their sum nears the limit of a double");
    graph_.penalty = finite_range_ > 0 ? 4 * finite_range_ : 1;
    return std::move(graph_);
  }

 private:
  /// Many small needs are weighed together.
  void require(double bytes) {
    constexpr double worth_weighing = 32e6;
    if ((unweighed_ += bytes) >= worth_weighing) require_memory(std::exchange(unweighed_, 0), "the cost tables");
  }

  /// Makes room for `more` items at once, unless there is some for `least`.
  template <class T>
  void make_room(std::vector<T>& items, std::size_t least, std::size_t more) {
    if (items.size() + least <= items.capacity()) return;
    const std::size_t count = items.size() + std::max({least, more, items.size() / 2});
    require(static_cast<double>(count) * sizeof(T));
    reserve_populated(items, count);
  }

  /// Whether no table or diagram will need a variable to have all its labels.
  bool defers_all_pairs() const {
    return model_->is_discrete() &&
           std::ranges::all_of(model_->terms, [](const TermDescription& term) { return term.members.size() <= 2; }) &&
           std::ranges::all_of(model_->fields, [](const FieldDescription& field) { return field.usage_cost.empty(); });
  }

  void add_variables(bool drops_forbidden) {
    std::int64_t variables = 0;
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      const FieldDescription& description = model_->fields[field];
      graph_.field_start.push_back(static_cast<int>(variables));
      variables += description.is_discrete() ? problem_->sites_of(field).slot_count() : 0;
      require_countable(variables, description.location, description.name, "labels to find, with earlier fields");
    }
    graph_.field_start.push_back(static_cast<int>(variables));
    make_room(graph_.unary_start, variables + 1, 0);
    graph_.unary_start.push_back(0);
    const auto add_variable = [&](std::int64_t labels) {
      graph_.unary_start.push_back(graph_.unary_start.back() + labels);
    };
    bool has_dropped = false;
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      const FieldDescription& description = model_->fields[field];
      const SiteSet& sites = problem_->sites_of(field);
      const auto count_at = [&](int slot) { return sites.exists(slot) ? description.labels_at(slot) : 1; };
      const int slots = graph_.field_start[field + 1] - graph_.field_start[field];
      graph_.has_null.resize(graph_.field_start[field + 1], description.nullable);
      if (!drops_forbidden) {
        for (int slot = 0; slot < slots; ++slot) add_variable(count_at(slot));
        continue;
      }
      const std::vector<std::vector<int>> allowed = allowed_labels(*problem_, field, *poll_);
      for (int slot = 0; slot < slots; ++slot) {
        make_room(graph_.positions, allowed[slot].size(), 0);
        graph_.positions.insert(graph_.positions.end(), allowed[slot].begin(), allowed[slot].end());
        add_variable(std::ssize(allowed[slot]));
        has_dropped |= std::ssize(allowed[slot]) < count_at(slot);
      }
    }
    if (!has_dropped) graph_.positions = std::vector<int>();
    make_room(graph_.unary, graph_.unary_start.back(), 0);
    graph_.unary.resize(graph_.unary_start.back());
  }

  /// Equal tables are stored once.
  int intern(PairTable table) {
    const std::span entries = table.entries();
    const std::size_t hash =
        std::hash<std::string_view>()({reinterpret_cast<const char*>(entries.data()), entries.size_bytes()});
    for (auto [known, end] = table_by_hash_.equal_range(hash); known != end; ++known) {
      const PairTable& other = graph_.tables[known->second];
      if (other.rows() == table.rows() && std::ranges::equal(other.entries(), entries)) return known->second;
    }
    require(static_cast<double>(entries.size_bytes() + 3 * sizeof(PairTable)));
    graph_.tables.push_back(std::move(table));
    return table_by_hash_.emplace(hash, graph_.tables.size() - 1)->second;
  }

  void add_edge(int first, int second, int table, double weight) {
    if (weight == 0 || graph_.tables[table].greatest() == 0) return;
    make_room(graph_.edges, 1, cliques_left_);
    graph_.edges.push_back({first, second, table, none, weight});
  }

  void add_edge(int first, int second, PairTable table) {
    graph_.constant += table.offset();
    add_edge(first, second, intern(std::move(table)), 1);
  }

  /// For the clique whose members `add_clique` has just placed.
  void add_factor(int term, const int* clique) {
    const Diagram* diagram = model_->terms[term].diagram_at(clique[clique_width_ - 1]);
    make_room(graph_.factors, 1, cliques_left_);
    make_room(graph_.members, places_.size(), cliques_left_ * places_.size());
    Factor& factor = graph_.factors.emplace_back(Factor{term, diagram, std::ssize(graph_.members)});
    for (const int place : places_) graph_.members.push_back(place == none ? none : variables_[place]);
    if (!diagram) {
      make_room(graph_.cliques, clique_width_, cliques_left_ * clique_width_);
      factor.data = std::ssize(graph_.cliques);
      graph_.cliques.insert(graph_.cliques.end(), clique, clique + clique_width_);
      return;
    }
    if (!outcomes_ || !diagram->is_uniform) outcomes_ = add_outcomes(term, clique, *diagram);
    factor.data = outcomes_->start;
    graph_.constant += outcomes_->least;
    finite_range_ += outcomes_->range;
  }

  struct Outcomes {
    std::int64_t start;
    double least;
    double range;
  };

  Outcomes add_outcomes(int term, const int* clique, const Diagram& diagram) {
    labels_.clear();
    for (const std::vector<int>& witness : diagram.witnesses) {
      for (const int label : witness) labels_.push_back({label});
    }
    const std::size_t start = graph_.outcome_costs.size();
    make_room(graph_.outcome_costs, diagram.witnesses.size(), 0);
    graph_.outcome_costs.resize(start + diagram.witnesses.size());
    const std::span costs = std::span(graph_.outcome_costs).subspan(start);
    problem_->evaluate_costs(
        term, {clique, 0, labels_.data(), static_cast<int>(places_.size()), static_cast<int>(costs.size())},
        costs.data());
    const double least = take_least(costs);
    return {static_cast<std::int64_t>(start), least, greatest_finite(costs)};
  }

  void add_usage(int field) {
    Usage usage{problem_->sites_of(field).slots(), model_->fields[field].usage_cost};
    for (int& variable : usage.variables) variable += graph_.field_start[field];
    finite_range_ += greatest_finite(usage.costs) * static_cast<double>(usage.costs.size());
    if (!usage.variables.empty()) graph_.usages.push_back(std::move(usage));
  }

  /// Evaluates one clique for every labeling of its distinct members, unless there are more than two of those.
  void add_clique(int term, const int* clique, const int* slots) {
    const std::vector<Member>& members = model_->terms[term].members;
    variables_.clear();
    places_.clear();
    for (std::size_t m = 0; m < members.size(); ++m) {
      const int variable = graph_.field_start[members[m].field] + slots[m];
      const auto place = static_cast<int>(std::ranges::find(variables_, variable) - variables_.begin());
      places_.push_back(slots[m] == kernel::no_slot || !model_->fields[members[m].field].is_discrete() ? none : place);
      if (places_.back() == std::ssize(variables_)) variables_.push_back(variable);
    }
    if (variables_.size() > 2) return add_factor(term, clique);
    if (is_matching_ && variables_.size() == 2 && members.size() == 2)
      return deferred_.add(*model_, term, {clique, static_cast<std::size_t>(clique_width_)}, variables_[0],
                           variables_[1]);
    const int rows = variables_.size() == 2 ? graph_.label_count(variables_[0]) : 1;
    const int columns = variables_.empty() ? 1 : graph_.label_count(variables_.back());
    if (variables_.size() == 2) require_memory(2.0 * sizeof(double) * rows * columns, "the cost tables");
    costs_.resize(std::int64_t{rows} * columns);
    labels_.resize(members.size() * columns);
    for (int row = 0; row < rows; ++row) {
      for (std::size_t m = 0; m < members.size(); ++m) {
        if (!model_->fields[members[m].field].is_discrete()) {
          const kernel::Label held = label_at(*model_, graph_.fixed, members[m].field, slots[m]);
          for (int column = 0; column < columns; ++column) labels_[column * members.size() + m] = held;
          continue;
        }
        const bool varies = places_[m] != none && places_[m] + 1 == std::ssize(variables_);
        const int fixed = places_[m] == none ? 0 : row;
        for (int column = 0; column < columns; ++column)
          labels_[column * members.size() + m].index = varies ? graph_.position(variables_.back(), column) : fixed;
      }
      problem_->evaluate_costs(term, {clique, 0, labels_.data(), static_cast<int>(members.size()), columns},
                               &costs_[std::int64_t{row} * columns]);
    }
    if (variables_.empty()) {
      graph_.constant += costs_[0];
    } else if (variables_.size() == 1) {
      double* unary = &graph_.unary[graph_.unary_start[variables_[0]]];
      for (int label = 0; label < columns; ++label) unary[label] += costs_[label];
    } else {
      add_edge(variables_[0], variables_[1], PairTable(rows, columns, costs_));
    }
  }

  /// Where labels are few, a batch runs along the cliques. Returns false, with nothing added, where it cannot.
  bool add_unary_block(int term, const CliqueBlock& block, std::span<const int> slots) {
    constexpr int few_labels = 16;
    const int index = model_->terms[term].members[0].field;
    const FieldDescription& field = model_->fields[index];
    if (!field.is_discrete() || field.label_count > few_labels || !field.site_label_counts.empty() ||
        !graph_.positions.empty() || std::ranges::any_of(slots, [](int slot) { return slot < 0; }))
      return false;
    costs_.resize(field.label_count * block.count);
    kernel::Fault fault;
    for (kernel::Label label{0}; label.index < field.label_count; ++label.index) {
      problem_->function(model_->terms[term].function)
          .evaluate(problem_->data(), {block.cliques, block.stride, &label, 0, block.count},
                    costs_.data() + std::int64_t{label.index} * block.count, fault);
    }
    if (fault.raised || !std::ranges::all_of(costs_, [](double cost) { return cost > -INFINITY; })) return false;
    for (int k = 0; k < block.count; ++k) {
      double* unary = &graph_.unary[graph_.unary_start[graph_.field_start[index] + slots[k]]];
      for (int label = 0; label < field.label_count; ++label) unary[label] += costs_[label * block.count + k];
    }
    return true;
  }

  void add_term(int term) {
    const std::vector<Member>& members = model_->terms[term].members;
    const std::optional<PairStructure> structure = is_matching_ ? std::nullopt : find_pair_structure(*problem_, term);
    const int table = structure ? intern(structure->table) : none;
    const bool may_negate = structure && structure->table.greatest() < INFINITY;
    int negated = none;
    std::vector<int> slots;
    std::vector<PairTable::Line> lines;
    outcomes_.reset();
    if (is_matching_ && members.size() == 2) {
      constexpr double bytes_per_pair = 100;
      require(bytes_per_pair * static_cast<double>(problem_->cliques(term).size()));
    }
    problem_->cliques(term).for_each_block([&](const CliqueBlock& block) {
      (*poll_)();
      clique_width_ = block.stride;
      problem_->find_members(term, block, slots);
      cliques_left_ = problem_->cliques(term).size() - block.index * CliqueSet::block_size;
      if (members.size() == 1 && add_unary_block(term, block, slots)) return;
      if (structure) evaluate_weights(*problem_, *structure, block.batch(), lines);
      for (int k = 0; k < block.count; ++k) {
        const int* own = &slots[std::int64_t{k} * problem_->slots_per_clique(term)];
        if (own[0] == kernel::no_clique) continue;
        const bool reads_both = structure && own[0] != kernel::no_slot && own[1] != kernel::no_slot;
        const int first = reads_both ? graph_.field_start[members[0].field] + own[0] : none;
        const int second = reads_both ? graph_.field_start[members[1].field] + own[1] : none;
        if (first != second && lines[k].slope >= 0) {
          graph_.constant += lines[k].intercept;
          add_edge(first, second, table, lines[k].slope);
        } else if (first != second && lines[k].slope < 0 && may_negate) {
          if (negated == none) negated = intern(structure->table.scaled(-1));
          graph_.constant += lines[k].intercept + lines[k].slope * structure->table.greatest();
          add_edge(first, second, negated, -lines[k].slope);
        } else {
          add_clique(term, block[k], own);
        }
      }
    });
    cliques_left_ = 0;
  }

  void add_unique(int field) {
    const FieldDescription& description = model_->fields[field];
    make_room(graph_.claims, graph_.unary.size() - graph_.claims.size(), 0);
    graph_.claims.resize(graph_.unary.size(), none);
    for (const int slot : problem_->sites_of(field).slots()) {
      const int variable = graph_.field_start[field] + slot;
      for (int label = description.nullable ? 1 : 0; label < graph_.label_count(variable); ++label)
        graph_.claims[graph_.unary_start[variable] + label] = graph_.claim_count + graph_.position(variable, label);
    }
    graph_.claim_count += static_cast<int>(description.label_count);
  }

  /// Gives the deferred edges tables over the labels that are left, if all of them together are small.
  void tabulate_deferred_edges(double entries_before) {
    constexpr double small = 1 << 23;
    const double entries = graph_.pair_entries();
    const bool are_candidates_few = entries <= entries_before / 4;
    if (entries > (are_candidates_few ? 4 * small : small)) return;
    for (const Edge& edge : std::exchange(graph_.edges, {})) {
      (*poll_)();
      if (edge.table != none) {
        graph_.edges.push_back(edge);
        continue;
      }
      const int rows = graph_.label_count(edge.first);
      const int columns = graph_.label_count(edge.second);
      std::vector<double> costs(std::int64_t{rows} * columns);
      for (int row = 0; row < rows; ++row)
        graph_.add_costs(edge, edge.second, row, {&costs[std::int64_t{row} * columns], costs.size() / rows});
      add_edge(edge.first, edge.second, PairTable(rows, columns, std::move(costs)));
    }
    graph_.pair_cliques = std::vector<int>();
    merge_parallel_edges();
  }

  /// Two edges on the same variables would form a cycle, which costs exactness on trees and weakens bounds.
  void merge_parallel_edges() {
    const std::vector<Edge> edges = std::exchange(graph_.edges, {});
    const Incidence by_low(graph_.variable_count(), [&](auto visit) {
      for (int index = 0; index < std::ssize(edges); ++index)
        visit(std::min(edges[index].first, edges[index].second), index);
    });
    make_room(graph_.edges, edges.size(), 0);
    const auto high = [](const Edge& edge) { return std::max(edge.first, edge.second); };
    std::vector<Edge> own;
    for (int low = 0; low < graph_.variable_count(); ++low) {
      own.clear();
      for (const int index : by_low[low]) own.push_back(edges[index]);
      std::ranges::sort(own, {},
                        [&](const Edge& edge) { return std::tuple(high(edge), edge.table, edge.weight, edge.first); });
      for (auto group = own.begin(), end = group; group != own.end(); group = end) {
        end = std::find_if(group, own.end(), [&](const Edge& edge) { return high(edge) != high(*group); });
        end - group == 1 ? graph_.edges.push_back(*group) : add_sum({group, end});
      }
    }
  }

  /// Of edges on the same two variables.
  void add_sum(std::span<const Edge> edges) {
    Edge sum = edges[0];
    const PairTable& table = graph_.tables[sum.table];
    const bool shares_table = std::ranges::all_of(edges, [&](const Edge& edge) {
      return edge.table == sum.table && (edge.first == sum.first || table.form() != PairForm::table);
    });
    if (shares_table) {
      for (const Edge& edge : edges.subspan(1)) sum.weight += edge.weight;
      return graph_.edges.push_back(sum);
    }
    std::vector<double> costs(table.entries().size());
    for (const Edge& edge : edges) {
      for (int k = 0; k < std::ssize(costs); ++k)
        costs[k] += graph_.cost(edge, sum.first, k / table.columns(), k % table.columns());
    }
    add_edge(sum.first, sum.second, PairTable(table.rows(), table.columns(), std::move(costs)));
  }

  const Problem* problem_;
  const Description* model_;
  const std::function<void()>* poll_;
  bool is_matching_;
  FactorGraph graph_;
  DeferredPairs deferred_;
  double finite_range_ = 0;  ///< no feasible labeling costs more
  std::unordered_multimap<std::size_t, int> table_by_hash_;
  double unweighed_ = 0;  ///< bytes
  // Of the term at hand.
  std::size_t cliques_left_ = 0;  ///< at most
  int clique_width_ = 0;
  std::optional<Outcomes> outcomes_;
  // Scratch for add_clique.
  std::vector<int> variables_;
  std::vector<int> places_;  ///< each member's index in variables_
  std::vector<kernel::Label> labels_;
  std::vector<double> costs_;
};

}  // namespace

bool is_matching(const Description& model) {
  const bool has_table_for_each_pair = std::ranges::any_of(
      model.terms, [](const TermDescription& term) { return term.members.size() == 2 && term.products.size() != 1; });
  return std::ranges::any_of(model.fields, [&](const FieldDescription& field) {
    const bool is_irregular = model.sites[field.sites].kind == SitesDescription::Kind::count;
    return field.unique || (field.nullable && is_irregular && has_table_for_each_pair);
  });
}

FactorGraph tabulate(const Problem& problem, Labeling fixed, const std::function<void()>& poll, Keep keep) {
  return Tabulator(problem, std::move(fixed), poll).build(keep);
}

}  // namespace mrfc
