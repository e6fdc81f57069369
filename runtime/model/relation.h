// The cliques of a neighborhood, as tuples of slots. On a grid they follow from offsets, and no list is stored.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/model/site_set.h"

namespace mrfc {

/// Cliques are numbered from 0 to size(). On a grid, number `k * slots + p` is the pair (p, p + offset k), which may
/// not exist. In a list they all do.
class Relation {
 public:
  Relation(const SiteSet& sites, std::vector<Offset> offsets, bool wrap);
  Relation(const SiteSet& sites, int arity, Paged<int> members);

  const SiteSet& sites() const { return *sites_; }
  int arity() const { return arity_; }
  std::int64_t size() const;
  bool is_implicit() const { return implicit_; }
  const std::vector<Offset>& offsets() const { return offsets_; }
  /// Of a grid: whether some pair might be given twice.
  bool may_repeat() const { return may_repeat_; }

  /// A pair's members. The second is `no_slot` where the pair does not exist.
  std::pair<int, int> pair(std::int64_t number) const;

  /// Visits the cliques that exist among [begin, end).
  void for_each_run(std::int64_t begin, std::int64_t end, const RunVisitor& visit) const;

  /// Drops the cliques whose flag is 0. Those of a list keep their row numbers, but are numbered anew.
  void keep(std::vector<std::uint8_t> flags);

 private:
  /// Writes the coordinates of `from + offset`, and returns its slot or `no_slot`.
  int neighbor(const int* from, const Offset& offset, int* to) const;
  void for_each_grid_run(std::int64_t begin, std::int64_t end, const RunVisitor& visit) const;

  const SiteSet* sites_;
  int arity_ = 2;
  bool implicit_ = false;
  bool wrap_ = false;
  bool may_repeat_ = false;
  std::vector<Offset> offsets_;
  std::vector<std::uint8_t> kept_;  ///< of a grid; empty keeps all
  Paged<int> members_;
  std::vector<int> rows_;  ///< of a list; empty where a clique's number is its row
};

}  // namespace mrfc
