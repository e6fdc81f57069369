// Pair tables, of which equal ones are stored once.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/solvers/pair_table.h"
#include "runtime/support/memory.h"

namespace mrfc {

class TableStore {
 public:
  explicit TableStore(std::vector<PairTable>& tables) : tables_(&tables) {}

  /// Returns the table's place in the vector.
  int intern(PairTable table);

 private:
  std::vector<PairTable>* tables_;
  std::unordered_multimap<std::size_t, int> by_hash_;
  MemoryTally memory_{"the cost tables"};
};

}  // namespace mrfc
