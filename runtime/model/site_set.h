// A set of sites. A site is known by its slot, its row-major position in a labeling's array.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/kernel/abi.h"
#include "runtime/model/description.h"
#include "runtime/support/paged.h"

namespace mrfc {

class Relation;

/// Throws if a set with this many slots or cliques is past what an int can number.
void require_countable(std::int64_t count, const Location& location, const std::string& name, const char* things);

/// Cliques that follow one another: in each, every variable is one further along the last axis.
struct CliqueRun {
  const int* first;  ///< as kernels take it
  int count;
  std::int64_t number;  ///< of the first: its slot, or its number in the relation
};
using RunVisitor = std::function<void(const CliqueRun&)>;

class SiteSet {
 public:
  /// A grid, or `count` sites as a grid of one axis. `mask` may be null.
  SiteSet(Shape shape, const std::uint8_t* mask);
  /// One site for each pair of a relation.
  SiteSet(const Relation& pairs, const SitesDescription& description);

  const Shape& shape() const { return shape_; }
  int slot_count() const { return slot_count_; }
  /// Coordinates of one site.
  int width() const { return width_; }
  bool has_gaps() const { return mask_ != nullptr || pairs_ != nullptr; }
  bool exists(int slot) const { return mask_ ? mask_[slot] : seconds_.empty() || seconds_[slot] != kernel::no_slot; }
  /// Of a grid: how many sites exist from `slot` on with no gap, up to `most`.
  int run_from(int slot, int most) const;
  /// Visits the sites that exist among the slots [begin, end), as cliques.
  void for_each_run(int begin, int end, const RunVisitor& visit) const;
  /// Of a grid: null where every site exists.
  const std::uint8_t* mask() const { return mask_; }
  /// The slots of the sites that exist, in order.
  std::vector<int> slots() const;
  void coordinates(int slot, int* out) const;
  /// A site as messages write it: 7, [3, 4], or (1, 2) for a pair.
  std::string name_at(const int* coordinates) const;
  /// Whether slot `a` has the lower coordinates. Among pairs, that is not the order of the slots.
  bool precedes(int a, int b) const;
  std::string name_of(int slot) const;
  /// Of a set of pairs: the members of a site.
  std::pair<int, int> members(int slot) const;
  /// Of a set of pairs: the site that joins two members, in either order, or `no_slot`.
  int find_pair(int first, int second) const;

  kernel::SiteData kernel_data() const;

 private:
  /// A pair's members in rising order, as one number.
  static std::int64_t key(int a, int b) { return std::int64_t{std::min(a, b)} << 32 | std::max(a, b); }
  void index_pairs(const SitesDescription& description);

  Shape shape_;
  int slot_count_ = 0;
  int width_ = 0;
  const std::uint8_t* mask_ = nullptr;
  const Relation* pairs_ = nullptr;
  Paged<int> seconds_;  ///< of the pairs of a grid, by slot: the second member, or `no_slot`
  std::vector<std::pair<std::int64_t, int>> slot_by_key_;  ///< sorted; empty where offsets find a pair by themselves
};

}  // namespace mrfc
