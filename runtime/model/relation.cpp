#include "runtime/model/relation.h"

#include <algorithm>
#include <array>
#include <set>

#include "runtime/kernel/scalar.h"

namespace mrfc {
namespace {

using kernel::no_slot;
using Point = std::array<int, kernel::max_grid_rank>;

/// Whether two offsets, or one offset taken both ways, join the same sites.
bool offsets_coincide(const std::vector<Offset>& offsets, const Shape& shape, bool wrap) {
  std::set<Offset> seen;
  for (const Offset& offset : offsets) {
    for (const int sign : {1, -1}) {
      Offset step;
      for (std::size_t axis = 0; axis < shape.size(); ++axis) {
        const int length = sign * offset[axis];
        step.push_back(wrap ? static_cast<int>(kernel::wrap_index(length, shape[axis])) : length);
      }
      if (!seen.insert(step).second) return true;
    }
  }
  return false;
}

}  // namespace

Relation::Relation(const SiteSet& sites, std::vector<Offset> offsets, bool wrap)
    : sites_(&sites),
      implicit_(true),
      wrap_(wrap),
      may_repeat_(offsets_coincide(offsets, sites.shape(), wrap)),
      offsets_(std::move(offsets)) {}

Relation::Relation(const SiteSet& sites, int arity, Paged<int> members)
    : sites_(&sites), arity_(arity), members_(std::move(members)) {}

std::int64_t Relation::size() const {
  return implicit_ ? std::ssize(offsets_) * sites_->slot_count() : std::ssize(members_) / arity_;
}

int Relation::neighbor(const int* from, const Offset& offset, int* to) const {
  const Shape& shape = sites_->shape();
  std::int64_t slot = 0;
  bool moved = false;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    std::int64_t at = std::int64_t{from[axis]} + offset[axis];
    if (wrap_) at = kernel::wrap_index(at, shape[axis]);
    if (!kernel::in_range(at, shape[axis])) return no_slot;
    moved |= at != from[axis];
    to[axis] = static_cast<int>(at);
    slot = slot * shape[axis] + at;
  }
  return moved && sites_->exists(static_cast<int>(slot)) ? static_cast<int>(slot) : no_slot;
}

std::pair<int, int> Relation::pair(std::int64_t number) const {
  if (!implicit_) return {members_[number * arity_], members_[number * arity_ + 1]};
  const auto first = static_cast<int>(number % sites_->slot_count());
  if (!sites_->exists(first) || (!kept_.empty() && !kept_[number])) return {first, no_slot};
  Point from{};
  Point to{};
  sites_->coordinates(first, from.data());
  return {first, neighbor(from.data(), offsets_[number / sites_->slot_count()], to.data())};
}

void Relation::for_each_grid_run(std::int64_t begin, std::int64_t end, const RunVisitor& visit) const {
  const int rank = sites_->width();
  const int last_axis = rank - 1;
  for (std::int64_t number = begin; number < end;) {
    const auto row = static_cast<int>(number / sites_->slot_count());
    const auto first = static_cast<int>(number % sites_->slot_count());
    std::array<int, 2 * kernel::max_grid_rank + 1> clique{};
    sites_->coordinates(first, clique.data());
    const bool is_kept = sites_->exists(first) && (kept_.empty() || kept_[number]);
    const int second = is_kept ? neighbor(clique.data(), offsets_[row], &clique[rank]) : no_slot;
    if (second == no_slot) {
      ++number;
      for (int slot = first + 1; number < end && slot < sites_->slot_count() && !sites_->exists(slot); ++slot) ++number;
      continue;
    }
    clique[std::size_t{2} * rank] = row;
    // The pairs that follow along the last axis exist too, until a member meets an edge or a gap.
    const std::int64_t to_edge = sites_->shape().back() - std::max(clique[last_axis], clique[rank + last_axis]);
    int count = sites_->run_from(second, sites_->run_from(first, static_cast<int>(std::min(to_edge, end - number))));
    if (!kept_.empty()) count = static_cast<int>(std::find(&kept_[number], &kept_[number] + count, 0) - &kept_[number]);
    visit({clique.data(), count, number});
    number += count;
  }
}

void Relation::for_each_run(std::int64_t begin, std::int64_t end, const RunVisitor& visit) const {
  if (implicit_) return for_each_grid_run(begin, end, visit);
  std::vector<int> clique(arity_ * sites_->width() + 1);
  for (std::int64_t number = begin; number < end; ++number) {
    for (std::int64_t k = 0; k < arity_; ++k)
      sites_->coordinates(members_[number * arity_ + k], &clique[k * sites_->width()]);
    clique.back() = rows_.empty() ? static_cast<int>(number) : rows_[number];
    visit({clique.data(), 1, number});
  }
}

void Relation::keep(std::vector<std::uint8_t> flags) {
  if (implicit_) {
    kept_ = std::move(flags);
    return;
  }
  Paged<int> members;
  for (int row = 0; row < std::ssize(flags); ++row) {
    if (!flags[row]) continue;
    const auto first = members_.begin() + std::int64_t{row} * arity_;
    members.insert(members.end(), first, first + arity_);
    rows_.push_back(row);
  }
  members_ = std::move(members);
}

}  // namespace mrfc
