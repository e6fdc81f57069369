#include "runtime/solvers/graph/table_store.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace mrfc {

template <class Matches>
TableStore::Entry& TableStore::probe(std::uint32_t hash, const Matches& matches) {
  for (std::size_t place = hash;; ++place) {
    Entry& entry = entries_[place & (entries_.size() - 1)];
    if (entry.table < 0 || (entry.hash == hash && matches((*tables_)[entry.table]))) return entry;
  }
}

int TableStore::intern(PairTable table) {
  if (2 * tables_->size() >= entries_.size()) {
    for (const Entry& entry : std::exchange(entries_, Paged<Entry>(std::max<std::size_t>(4 * entries_.size(), 16)))) {
      if (entry.table >= 0) probe(entry.hash, [](const PairTable&) { return false; }) = entry;
    }
  }
  const std::span costs = table.entries();
  const auto hash = static_cast<std::uint32_t>(
      std::hash<std::string_view>()({reinterpret_cast<const char*>(costs.data()), costs.size_bytes()}));
  Entry& entry = probe(hash, [&](const PairTable& other) {
    return other.rows() == table.rows() && std::ranges::equal(other.entries(), costs);
  });
  if (entry.table >= 0) return entry.table;
  memory_.require(static_cast<double>(costs.size_bytes() + 3 * sizeof(PairTable)));
  entry = {hash, static_cast<int>(tables_->size())};
  tables_->push_back(std::move(table));
  return entry.table;
}

}  // namespace mrfc
