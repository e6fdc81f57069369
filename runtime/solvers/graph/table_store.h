// Pair tables, of which equal ones are stored once.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/solvers/pair_table.h"
#include "runtime/support/memory.h"
#include "runtime/support/paged.h"

namespace mrfc {

class TableStore {
 public:
  explicit TableStore(std::vector<PairTable>& tables) : tables_(&tables) {}

  /// Returns the table's place in the vector.
  int intern(PairTable table);

 private:
  struct Entry {
    std::uint32_t hash = 0;
    int table = -1;
  };

  /// The first entry from the hash's own on that is free or `matches`.
  template <class Matches>
  Entry& probe(std::uint32_t hash, const Matches& matches);

  std::vector<PairTable>* tables_;
  /// A power of two of them. Each pair may bring a table, and a node for each would cost more than evaluating it.
  Paged<Entry> entries_;
  MemoryTally memory_{"the cost tables"};
};

}  // namespace mrfc
