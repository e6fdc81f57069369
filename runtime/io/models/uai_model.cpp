#include "runtime/io/models/uai_model.h"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <map>

#include "runtime/io/models/listed_cliques.h"
#include "runtime/io/models/table_diagram.h"
#include "runtime/support/memory.h"
#include "runtime/support/text.h"

namespace mrfc {
namespace {

/// Each variable that stays in a scope has two labels or more.
constexpr int most_order = std::countr_zero(std::uint64_t{UaiNetwork::most_entries});

/// The first of the kernels' arrays. Then, for each order from 1 on, come its scopes and where its tables start.
enum FixedArray { label_counts_array, observed_array, costs_array };
constexpr int starts_array(int order) { return costs_array + 2 * order; }

struct EvidenceCost : ListedCliques<1> {
  explicit EvidenceCost(const kernel::Data& data) : observed(elements_of<int>(data, observed_array)) {}

  double value(const int* clique, const kernel::Label* labels, kernel::Fault& /*fault*/) const {
    return observed[*clique] == none || observed[*clique] == labels->index ? 0 : INFINITY;
  }

  const int* observed;
};

template <int Order>
struct TableCost : ListedCliques<Order> {
  explicit TableCost(const kernel::Data& data)
      : label_counts(elements_of<int>(data, label_counts_array)),
        costs(elements_of<double>(data, costs_array)),
        starts(elements_of<std::int64_t>(data, starts_array(Order))) {}

  double value(const int* clique, const kernel::Label* labels, kernel::Fault& /*fault*/) const {
    std::int64_t position = 0;
    for (int member = 0; member < Order; ++member) {
      const int count = label_counts[clique[member]];
      if (labels[member].index >= count) return INFINITY;
      position = position * count + labels[member].index;
    }
    return costs[starts[clique[Order == 1 ? 0 : Order]] + position];
  }

  const int* label_counts;
  const double* costs;
  const std::int64_t* starts;
};

constexpr auto table_functions = []<int... Index>(std::integer_sequence<int, Index...>) {
  return std::array{function_of<TableCost<Index + 1>>...};
}(std::make_integer_sequence<int, most_order>());

/// Takes the variables whose label is known out of a factor, which keeps cliques small and breaks cycles.
void drop_known_variables(UaiNetwork& network, std::span<const int> observed, UaiNetwork::Factor& factor) {
  const auto is_observed = [&](int variable) { return observed[variable] != none; };
  if (std::ranges::any_of(factor.scope, is_observed)) {
    std::vector<std::int64_t> kept{0};
    for (const int variable : factor.scope) {
      const int count = network.label_counts[variable];
      std::vector<std::int64_t> further;
      for (const std::int64_t position : kept) {
        for (int label = 0; label < count; ++label) {
          if (!is_observed(variable) || label == observed[variable]) further.push_back(position * count + label);
        }
      }
      kept = std::move(further);
    }
    const std::int64_t whole = std::exchange(factor.start, std::ssize(network.costs));
    for (const std::int64_t position : kept) network.costs.push_back(network.costs[whole + position]);
  }
  std::erase_if(factor.scope,
                [&](int variable) { return is_observed(variable) || network.label_counts[variable] == 1; });
}

/// The factors of one order.
struct Group {
  std::vector<int> scopes;
  std::vector<std::int64_t> starts;
};

/// Element 0 has order 1, and one table for each variable. A factor with no variables joins that of the first.
std::vector<Group> group_by_order(UaiNetwork& network) {
  std::vector<Group> groups(1);
  std::int64_t end = std::ssize(network.costs);
  for (const int count : network.label_counts) groups[0].starts.push_back(std::exchange(end, end + count));
  require_memory(2.0 * sizeof(double) * static_cast<double>(end), "the cost tables");
  network.costs.resize(end);
  for (const UaiNetwork::Factor& factor : network.factors) {
    const std::size_t order = factor.scope.size();
    if (order < 2) {
      const int variable = order == 0 ? 0 : factor.scope[0];
      for (int label = 0; label < network.label_counts[variable]; ++label)
        network.costs[groups[0].starts[variable] + label] += network.costs[factor.start + (order == 0 ? 0 : label)];
      continue;
    }
    groups.resize(std::max(groups.size(), order));
    Group& group = groups[order - 1];
    group.scopes.insert(group.scopes.end(), factor.scope.begin(), factor.scope.end());
    group.starts.push_back(factor.start);
  }
  return groups;
}

void add_diagrams(const UaiNetwork& network, std::span<const double> costs, const Group& group, TermDescription& term) {
  const std::size_t order = term.members.size();
  std::map<std::pair<std::int64_t, std::vector<int>>, int> by_table;
  std::map<std::pair<std::vector<std::vector<int>>, std::vector<int>>, int> by_form;
  for (std::size_t row = 0; row < group.starts.size(); ++row) {
    const std::span scope(&group.scopes[row * order], order);
    std::vector<int> shape;
    for (const int variable : scope) shape.push_back(network.label_counts[variable]);
    const auto [known, is_new_table] = by_table.try_emplace({group.starts[row], shape});
    if (is_new_table) {
      Diagram diagram = diagram_of_table(costs.subspan(group.starts[row], network.table_size(scope)), shape);
      const auto [form, is_new_form] = by_form.try_emplace({diagram.next, shape}, term.row_diagrams.size());
      if (is_new_form) term.row_diagrams.push_back(std::move(diagram));
      known->second = form->second;
    }
    term.diagram_by_row.push_back(known->second);
  }
}

}  // namespace

FileModel to_model(const std::filesystem::path& path, UaiNetwork network, std::vector<int> observed) {
  const auto variables = std::ssize(network.label_counts);
  const std::int64_t observations = variables - std::ranges::count(observed, none);
  FileModel model(path, variables, std::ranges::max(network.label_counts));
  model.field().site_label_counts = network.label_counts;
  model.summary = fmt::format("a {} network of {} and {}{}", network.is_bayesian ? "Bayesian" : "Markov",
                              counted(variables, "variable"), counted(std::ssize(network.factors), "factor"),
                              observations > 0 ? fmt::format(", with {} observed", observations) : "");
  for (UaiNetwork::Factor& factor : network.factors) drop_known_variables(network, observed, factor);
  const std::vector<Group> groups = group_by_order(network);

  const Shape costs_shape{std::ssize(network.costs)};
  const Array costs(costs_shape, std::move(network.costs));
  model.add_array({{variables}, network.label_counts});
  model.add_array({{variables}, std::move(observed)});
  model.add_array(costs);
  if (observations > 0) model.add_term("evidence", function_of<EvidenceCost>);
  for (int order = 1; order <= std::ssize(groups); ++order) {
    const Group& group = groups[order - 1];
    const int scopes = model.add_array({{std::ssize(group.scopes) / order, order}, group.scopes});
    model.add_array({{std::ssize(group.starts)}, group.starts});
    if (group.starts.empty()) continue;
    const std::string name = order == 1 ? "unary" : order == 2 ? "pairwise" : fmt::format("order{}", order);
    TermDescription& term = model.add_term(name, table_functions[order - 1], order == 1 ? none : scopes);
    if (order > 2)
      add_diagrams(network, {static_cast<const double*>(costs.data()), static_cast<std::size_t>(costs.size())}, group,
                   term);
  }
  return model;
}

}  // namespace mrfc
