#include "runtime/solvers/pair_structure.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/support/memory.h"
#include "runtime/support/vectorized.h"

namespace mrfc {
namespace {

std::optional<PairTable> tabulate(const kernel::Function& function, const kernel::Data& data, int rows, int columns) {
  std::vector<double> costs(std::int64_t{rows} * columns);
  std::vector<kernel::Label> labels(std::size_t{2} * columns);
  kernel::Fault fault;
  for (int row = 0; row < rows; ++row) {
    for (std::size_t k = 0; k < labels.size(); ++k) labels[k].index = k % 2 == 0 ? row : static_cast<int>(k / 2);
    function.evaluate(data, {nullptr, 0, labels.data(), 2, columns}, &costs[std::int64_t{row} * columns], fault);
  }
  if (fault.raised || !std::ranges::all_of(costs, [](double cost) { return cost > -INFINITY; })) return std::nullopt;
  return PairTable(rows, columns, std::move(costs));
}

/// `evaluate(function, weights)` returns false after a fault.
template <class Evaluate>
void sum_parts(const PairStructure& structure, int count, double* weights, PairTable::Line* lines, Evaluate evaluate) {
  std::fill_n(lines, count, PairTable::Line{0, 0});
  for (const auto& [function, line] : structure.parts) {
    if (function == none || !evaluate(function, weights)) std::fill_n(weights, count, function == none ? 1 : NAN);
    vectorized([=, line = line] {
      for (int k = 0; k < count; ++k) {
        lines[k].intercept += weights[k] * line.intercept;
        lines[k].slope += std::abs(weights[k]) < INFINITY ? weights[k] * line.slope : NAN;
      }
    });
  }
}

}  // namespace

bool PairStructure::is_uniform() const {
  return std::ranges::all_of(parts, [](const Part& part) { return part.weight == none; });
}

std::optional<PairStructure> find_pair_structure(const Description& model, const kernel::Function* functions,
                                                 const kernel::Data& data, int term) {
  const TermDescription& potential = model.terms[term];
  if (potential.products.empty()) return std::nullopt;
  const auto rows = static_cast<int>(model.fields[potential.members[0].field].label_count);
  const auto columns = static_cast<int>(model.fields[potential.members[1].field].label_count);
  require_memory(4.0 * sizeof(double) * rows * columns, fmt::format("the cost table of '{}'", potential.name));
  std::vector<PairTable> tables;
  for (const Product& product : potential.products) {
    auto table = tabulate(functions[product.table], data, rows, columns);
    if (!table) return std::nullopt;
    tables.push_back(std::move(*table));
  }
  PairStructure structure{std::ranges::max(tables, {}, &PairTable::greatest), {}};
  // The weight may carry the sign, as in -w[p] * (a == b).
  const bool may_flip = potential.products.back().weight != none && structure.table.greatest() < INFINITY;
  if (may_flip && structure.table.form() == PairForm::table) {
    if (PairTable negated = structure.table.scaled(-1); negated.form() != PairForm::table) structure.table = negated;
  }
  for (std::size_t k = 0; k < tables.size(); ++k) {
    const auto line = tables[k].as_multiple_of(structure.table);
    if (!line) return std::nullopt;
    structure.parts.push_back({potential.products[k].weight, *line});
  }
  return structure;
}

std::optional<PairStructure> find_pair_structure(const Problem& problem, int term) {
  return find_pair_structure(problem.model(), &problem.function(0), problem.data(), term);
}

void evaluate_weights(const Problem& problem, const PairStructure& structure, const kernel::Batch& cliques,
                      std::vector<PairTable::Line>& lines) {
  lines.resize(cliques.count);
  std::vector<double> weights(cliques.count);
  sum_parts(structure, cliques.count, weights.data(), lines.data(), [&](int function, double* values) {
    kernel::Fault fault;
    problem.function(function).evaluate(problem.data(), cliques, values, fault);
    return !fault.raised;
  });
}

void evaluate_weights(const Problem& problem, const PairStructure& structure, const MemberRun& run,
                      PairTable::Line* lines) {
  double weights[kernel::run_length];
  sum_parts(structure, run.count, weights, lines, [&](int function, double* values) {
    return problem.function(function).run_linearize(problem.data(), run.clique.data(), run.count, nullptr, nullptr,
                                                    false, values);
  });
}

}  // namespace mrfc
