#include "runtime/solvers/graph/table_store.h"

#include <algorithm>
#include <string_view>

namespace mrfc {

int TableStore::intern(PairTable table) {
  const std::span entries = table.entries();
  const std::size_t hash =
      std::hash<std::string_view>()({reinterpret_cast<const char*>(entries.data()), entries.size_bytes()});
  for (auto [known, end] = by_hash_.equal_range(hash); known != end; ++known) {
    const PairTable& other = (*tables_)[known->second];
    if (other.rows() == table.rows() && std::ranges::equal(other.entries(), entries)) return known->second;
  }
  memory_.require(static_cast<double>(entries.size_bytes() + 3 * sizeof(PairTable)));
  tables_->push_back(std::move(table));
  return by_hash_.emplace(hash, tables_->size() - 1)->second;
}

}  // namespace mrfc
