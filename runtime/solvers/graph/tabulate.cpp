#include "runtime/solvers/graph/tabulate.h"

#include <algorithm>
#include <atomic>
#include <map>
#include <tuple>
#include <utility>

#include "runtime/solvers/graph/block_costs.h"
#include "runtime/solvers/graph/candidates.h"
#include "runtime/solvers/graph/table_store.h"

namespace mrfc {
namespace {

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
    normalize_unary();
    finite_range_ += parallel_sum(graph_.edges.size(), [&](std::size_t index) {
      const Edge& edge = graph_.edges[index];
      return edge.table == none ? 0 : edge.weight * graph_.tables[edge.table].greatest_finite();
    });
    // Nothing bounds a cost that is left to a kernel.
    if (!graph_.is_tabulated()) finite_range_ += 1e30;
    if (finite_range_ > 1e290) throw Error("the costs are too large: their sum nears the limit of a double");
    graph_.penalty = finite_range_ > 0 ? 4 * finite_range_ : 1;
    return std::move(graph_);
  }

 private:
  /// Makes room for `more` items at once, unless there is some for `least`.
  template <class Items>
  void make_room(Items& items, std::size_t least, std::size_t more) {
    if (items.size() + least <= items.capacity()) return;
    const std::size_t count = items.size() + std::max({least, more, items.size() / 2});
    memory_.require(static_cast<double>(count) * sizeof(items[0]));
    items.reserve(count);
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
    bool has_dropped = false;
    for (int field = 0; field < std::ssize(model_->fields); ++field) {
      const FieldDescription& description = model_->fields[field];
      const SiteSet& sites = problem_->sites_of(field);
      const auto count_at = [&](int slot) { return sites.exists(slot) ? description.labels_at(slot) : 1; };
      const int slots = graph_.field_start[field + 1] - graph_.field_start[field];
      graph_.has_null.resize(graph_.field_start[field + 1], description.nullable);
      if (!drops_forbidden) {
        append_ends(graph_.unary_start, slots, count_at);
        continue;
      }
      const std::vector<std::vector<int>> allowed = allowed_labels(*problem_, field, *poll_);
      for (int slot = 0; slot < slots; ++slot) {
        make_room(graph_.positions, allowed[slot].size(), 0);
        graph_.positions.insert(graph_.positions.end(), allowed[slot].begin(), allowed[slot].end());
        graph_.unary_start.push_back(graph_.unary_start.back() + std::ssize(allowed[slot]));
        has_dropped |= std::ssize(allowed[slot]) < count_at(slot);
      }
    }
    if (!has_dropped) graph_.positions = std::vector<int>();
    make_room(graph_.unary, graph_.unary_start.back(), 0);
    graph_.unary.resize(graph_.unary_start.back());
  }

  void normalize_unary() {
    struct Tally {
      Constant least;
      double range = 0;
      int most_labels = 1;
    };
    const auto normalize = [&](int begin, int end) {
      Tally tally;
      for (int variable = begin; variable < end; ++variable) {
        const std::span costs(&graph_.unary[graph_.unary_start[variable]], graph_.label_count(variable));
        tally.least += take_least(costs);
        tally.range += greatest_finite(costs);
        tally.most_labels = std::max(tally.most_labels, graph_.label_count(variable));
      }
      return tally;
    };
    for (const Tally& tally : map_chunks(graph_.variable_count(), light_chunk / 4, normalize)) {
      graph_.constant += tally.least;
      finite_range_ += tally.range;
      graph_.most_labels = std::max(graph_.most_labels, tally.most_labels);
    }
  }

  /// With no weight where the table is flat.
  Edge edge_with(int first, int second, PairTable table) {
    graph_.constant += table.offset();
    const double weight = table.greatest() > 0 ? 1 : 0;
    return {first, second, tables_.intern(std::move(table)), none, weight};
  }

  void add_usage(int field) {
    Usage usage{problem_->sites_of(field).slots(), model_->fields[field].usage_cost};
    for (int& variable : usage.variables) variable += graph_.field_start[field];
    finite_range_ += greatest_finite(usage.costs) * static_cast<double>(usage.costs.size());
    if (!usage.variables.empty()) graph_.usages.push_back(std::move(usage));
  }

  /// Blocks are evaluated a wave at a time, whose costs stay in the cache until they are added.
  void add_term(int index) {
    const TermDescription& term = model_->terms[index];
    const CliqueSet& cliques = problem_->cliques(index);
    const TermPlan plan{index, is_matching_ ? std::nullopt : find_pair_structure(*problem_, index),
                        is_matching_ && term.members.size() == 2};
    constexpr double bytes_per_deferred_pair = 100;
    if (plan.defers_pairs) memory_.require(bytes_per_deferred_pair * static_cast<double>(cliques.size()));
    double entries = 1;
    for (const Member& member : term.members)
      entries *= plan.structure ? 1 : std::max(static_cast<double>(model_->fields[member.field].label_count), 1.0);
    const auto chunk = static_cast<std::int64_t>(std::clamp(16 / entries, 1.0, 4.0));
    const std::int64_t wave = chunk * thread_count() * (entries <= 256 ? 8 : 1);
    for (std::int64_t first = 0; first < cliques.block_count(); first += wave) {
      (*poll_)();
      const std::int64_t count = std::min(wave, cliques.block_count() - first);
      if (std::ssize(blocks_) < count) blocks_.resize(count);
      const std::span blocks = std::span(blocks_).first(count);
      parallel_chunks(count, chunk, [&](std::int64_t begin, std::int64_t end) {
        evaluate_blocks(graph_, plan, first + begin, blocks.subspan(begin, end - begin));
      });
      add_blocks(plan, blocks, cliques.size() - first * CliqueSet::block_size);
    }
  }

  /// Where a block's costs go in the graph.
  struct Places {
    std::vector<int> tables;
    std::size_t edges;
    std::size_t factors;
    std::size_t members;
    std::size_t outcome_costs;
    std::size_t cliques;
  };

  /// `cliques_left` counts those of the term from this block on.
  Places make_places(const TermPlan& plan, BlockCosts& block, std::size_t cliques_left) {
    graph_.constant += block.constant;
    finite_range_ += block.finite_range;
    deferred_.append(block.deferred, model_->terms[plan.term]);
    const auto extend = [&](auto& all, const auto& own, std::size_t expected) {
      const std::size_t start = all.size();
      make_room(all, own.size(), expected);
      all.resize_for_overwrite(start + own.size());
      return start;
    };
    const std::size_t factors = std::max<std::size_t>(block.factors.size(), 1);
    Places places{{none, none},
                  extend(graph_.edges, block.edges, cliques_left + later_pairs(plan.term)),
                  extend(graph_.factors, block.factors, cliques_left),
                  extend(graph_.members, block.members, cliques_left * (block.members.size() / factors)),
                  extend(graph_.outcome_costs, block.outcome_costs, 0),
                  extend(graph_.cliques, block.cliques, cliques_left * (block.cliques.size() / factors))};
    if (plan.structure) {
      auto& [common, negated] = term_tables_.try_emplace(plan.term, none, none).first->second;
      if (common == none) common = tables_.intern(plan.structure->table);
      if (negated == none && block.uses_negated_table) negated = tables_.intern(plan.structure->table.scaled(-1));
      places.tables = {common, negated};
    }
    for (PairTable& table : block.tables) places.tables.push_back(tables_.intern(std::move(table)));
    return places;
  }

  /// Those of the terms after this one that read two discrete labels, so that the edges need not move for them.
  std::size_t later_pairs(int term) const {
    std::size_t count = 0;
    while (++term < std::ssize(model_->terms) && !is_matching_) {
      const auto is_discrete = [&](const Member& member) { return model_->fields[member.field].is_discrete(); };
      if (std::ranges::count_if(model_->terms[term].members, is_discrete) == 2) count += problem_->cliques(term).size();
    }
    return count;
  }

  void add_unary(const BlockCosts& block) {
    const double* costs = block.unary.data();
    for (const int variable : block.variables) {
      for (double& sum : std::span(&graph_.unary[graph_.unary_start[variable]], graph_.label_count(variable)))
        sum += *costs++;
    }
  }

  void copy_to(const Places& places, const BlockCosts& block) {
    std::ranges::transform(block.edges, graph_.edges.data() + places.edges, [&](Edge edge) {
      edge.table = places.tables[edge.table];
      return edge;
    });
    std::ranges::transform(block.factors, graph_.factors.data() + places.factors, [&](Factor factor) {
      factor.first_member += static_cast<std::int64_t>(places.members);
      factor.data += static_cast<std::int64_t>(factor.diagram ? places.outcome_costs : places.cliques);
      return factor;
    });
    std::ranges::copy(block.members, graph_.members.data() + places.members);
    std::ranges::copy(block.outcome_costs, graph_.outcome_costs.data() + places.outcome_costs);
    std::ranges::copy(block.cliques, graph_.cliques.data() + places.cliques);
  }

  void add_blocks(const TermPlan& plan, std::span<BlockCosts> blocks, std::size_t cliques_left) {
    std::vector<Places> places;
    bool are_apart = true;
    int highest = none;
    for (BlockCosts& block : blocks) {
      places.push_back(make_places(plan, block, cliques_left - places.size() * CliqueSet::block_size));
      are_apart &= block.lowest_variable > highest;
      highest = std::max(highest, block.highest_variable);
    }
    parallel_tasks(std::ssize(blocks), [&](std::int64_t k) {
      copy_to(places[k], blocks[k]);
      if (are_apart) add_unary(blocks[k]);
    });
    for (std::size_t k = 0; k < blocks.size() && !are_apart; ++k) add_unary(blocks[k]);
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
    const auto table_of = [&](std::size_t index) -> std::optional<PairTable> {
      const Edge& edge = graph_.edges[index];
      if (edge.table != none) return std::nullopt;
      const int rows = graph_.label_count(edge.first);
      const int columns = graph_.label_count(edge.second);
      std::vector<double> costs(std::int64_t{rows} * columns);
      for (int row = 0; row < rows; ++row)
        graph_.add_costs(edge, edge.second, row, {&costs[std::int64_t{row} * columns], costs.size() / rows});
      return PairTable(rows, columns, std::move(costs));
    };
    constexpr std::size_t wave = 256;
    for (std::size_t first = 0; first < graph_.edges.size(); first += wave) {
      (*poll_)();
      auto tables = map_chunks(std::min(wave, graph_.edges.size() - first), 1,
                               [&](std::size_t k, std::size_t) { return table_of(first + k); });
      for (Edge* edge = &graph_.edges[first]; std::optional<PairTable> & table : tables) {
        if (table) *edge = edge_with(edge->first, edge->second, std::move(*table));
        ++edge;
      }
    }
    drop_weightless_edges();
    graph_.pair_cliques = std::vector<int>();
    merge_parallel_edges();
  }

  void drop_weightless_edges() {
    std::erase_if(graph_.edges, [](const Edge& edge) { return edge.weight == 0; });
  }

  /// Two edges on the same variables would form a cycle, which costs exactness on trees and weakens bounds.
  void merge_parallel_edges() {
    Paged<Edge>& edges = graph_.edges;
    const auto are_distinct_and_sorted = [&] {
      return parallel_all(edges.size(), [&](std::size_t k) {
        return k == 0 ||
               std::pair(edges[k - 1].low(), edges[k - 1].high()) < std::pair(edges[k].low(), edges[k].high());
      });
    };
    if (are_distinct_and_sorted()) return;
    memory_.require(static_cast<double>(std::span(edges).size_bytes()));
    Lists<Edge> by_low(graph_.variable_count(), edges.size(),
                       [&](int k, auto visit) { visit(edges[k].low(), edges[k]); });
    std::atomic<bool> has_parallel = false;
    parallel_each(graph_.variable_count(), [&](int low) {
      const std::span own = by_low.edit(low);
      const auto key = [](const Edge& edge) { return std::tuple(edge.high(), edge.table, edge.weight, edge.first); };
      if (!std::ranges::is_sorted(own, {}, key)) std::ranges::sort(own, {}, key);
      if (std::ranges::adjacent_find(own, {}, &Edge::high) != own.end()) has_parallel = true;
    });
    edges = std::move(by_low).flatten();
    if (!has_parallel) return;
    for (auto group = edges.begin(), end = group; group != edges.end(); group = end) {
      end = std::find_if(group, edges.end(),
                         [&](const Edge& edge) { return edge.low() != group->low() || edge.high() != group->high(); });
      if (end - group > 1) *group = sum_of({group, end});
      std::for_each(group + 1, end, [](Edge& edge) { edge.weight = 0; });
    }
    drop_weightless_edges();
  }

  /// Of edges on the same two variables.
  Edge sum_of(std::span<const Edge> edges) {
    Edge sum = edges[0];
    const PairTable& table = graph_.tables[sum.table];
    const bool shares_table = std::ranges::all_of(edges, [&](const Edge& edge) {
      return edge.table == sum.table && (edge.first == sum.first || table.form() != PairForm::table);
    });
    if (shares_table) {
      for (const Edge& edge : edges.subspan(1)) sum.weight += edge.weight;
      return sum;
    }
    std::vector<double> costs(table.entries().size());
    for (const Edge& edge : edges) {
      for (int k = 0; k < std::ssize(costs); ++k)
        costs[k] += graph_.cost(edge, sum.first, k / table.columns(), k % table.columns());
    }
    return edge_with(sum.first, sum.second, PairTable(table.rows(), table.columns(), std::move(costs)));
  }

  const Problem* problem_;
  const Description* model_;
  const std::function<void()>* poll_;
  bool is_matching_;
  FactorGraph graph_;
  DeferredPairs deferred_;
  double finite_range_ = 0;  ///< no feasible labeling costs more
  TableStore tables_{graph_.tables};
  std::map<int, std::pair<int, int>> term_tables_;  ///< by term: its common table and the negation, once they are used
  MemoryTally memory_{"the cost tables"};
  std::vector<BlockCosts> blocks_;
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
