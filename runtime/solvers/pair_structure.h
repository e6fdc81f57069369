// Structure by value: writing a pair potential as  constant(clique) + weight(clique) * table(labels).
#pragma once

#include <optional>
#include <vector>

#include "runtime/model/member_runs.h"
#include "runtime/solvers/pair_table.h"

namespace mrfc {

struct PairStructure {
  /// One of the potential's products: its weight function, and its table in terms of the common one.
  struct Part {
    int weight;
    PairTable::Line line;
  };

  PairTable table;
  std::vector<Part> parts;

  bool is_uniform() const;
};

/// Tabulates the term's products. There is no structure if they are not multiples of one table, or not all numbers.
std::optional<PairStructure> find_pair_structure(const Description& model, const kernel::Function* functions,
                                                 const kernel::Data& data, int term);
std::optional<PairStructure> find_pair_structure(const Problem& problem, int term);

/// Each clique's constant and weight, as a line over the table. One that is not a finite number has a NaN slope.
void evaluate_weights(const Problem& problem, const PairStructure& structure, const kernel::Batch& cliques,
                      std::vector<PairTable::Line>& lines);
/// The same for a run on a grid.
void evaluate_weights(const Problem& problem, const PairStructure& structure, const MemberRun& run,
                      PairTable::Line* lines);

}  // namespace mrfc
