#include "runtime/model/site_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <numeric>

#include "runtime/model/relation.h"
#include "runtime/support/memory.h"

namespace mrfc {

void require_countable(std::int64_t count, const Location& location, const std::string& name, const char* things) {
  constexpr int most = std::numeric_limits<int>::max();
  if (count > most) throw Error(location, fmt::format("'{}' has more than {} {}, the limit", name, most, things));
}

SiteSet::SiteSet(Shape shape, const std::uint8_t* mask)
    : shape_(std::move(shape)),
      slot_count_(static_cast<int>(element_count(shape_))),
      width_(static_cast<int>(shape_.size())),
      mask_(mask) {
  if (run_from(0, slot_count_) == slot_count_) mask_ = nullptr;
}

SiteSet::SiteSet(const Relation& pairs, const SitesDescription& description)
    : shape_{pairs.size()}, width_(description.width), pairs_(&pairs) {
  require_countable(pairs.size(), description.location, description.name, "sites");
  slot_count_ = static_cast<int>(pairs.size());
  if (pairs.is_implicit()) {
    shape_ = pairs.sites().shape();
    shape_.insert(shape_.begin(), std::ssize(pairs.offsets()));
    require_memory(sizeof(int) * static_cast<double>(slot_count_), fmt::format("the sites of '{}'", description.name));
    seconds_.assign(slot_count_, kernel::no_slot);
    parallel_chunks(slot_count_, 4 * light_chunk, [&](int begin, int end) {
      pairs.for_each_run(begin, end, [&](const CliqueRun& run) {
        std::iota(&seconds_[run.number], &seconds_[run.number] + run.count, pairs.pair(run.number).second);
      });
    });
  }
  if (!pairs.is_implicit() || pairs.may_repeat()) index_pairs(description);
}

void SiteSet::index_pairs(const SitesDescription& description) {
  for (const int slot : slots()) {
    const auto [first, second] = members(slot);
    slot_by_key_.emplace_back(key(first, second), slot);
  }
  std::ranges::sort(slot_by_key_);
  const auto repeated = std::ranges::adjacent_find(slot_by_key_, {}, &std::pair<std::int64_t, int>::first);
  if (repeated == slot_by_key_.end()) return;
  const auto [first, second] = members(repeated->second);
  throw Error(description.location,
              fmt::format("the sites {} and {} are paired twice, so '{}' would have two sites for them",
                          pairs_->sites().name_of(first), pairs_->sites().name_of(second), description.name));
}

int SiteSet::run_from(int slot, int most) const {
  return mask_ ? static_cast<int>(std::find(mask_ + slot, mask_ + slot + most, 0) - (mask_ + slot)) : most;
}

void SiteSet::for_each_run(int begin, int end, const RunVisitor& visit) const {
  std::vector<int> clique(width_ + 1);
  for (int slot = begin, count = 1; slot < end; slot += count) {
    count = 1;
    if (!exists(slot)) continue;
    coordinates(slot, clique.data());
    if (!pairs_) count = run_from(slot, std::min(static_cast<int>(shape_.back()) - clique[width_ - 1], end - slot));
    visit({clique.data(), count, slot});
  }
}

std::vector<int> SiteSet::slots() const {
  std::vector<int> found;
  for (int slot = 0; slot < slot_count_; ++slot) {
    if (exists(slot)) found.push_back(slot);
  }
  return found;
}

void SiteSet::coordinates(int slot, int* out) const {
  if (pairs_) {
    const auto [first, second] = members(slot);
    pairs_->sites().coordinates(first, out);
    pairs_->sites().coordinates(second, out + width_ / 2);
    return;
  }
  for (int axis = width_ - 1; axis > 0; --axis) {
    const auto extent = static_cast<int>(shape_[axis]);
    out[axis] = slot % extent;
    slot /= extent;
  }
  out[0] = slot;
}

std::string SiteSet::name_at(const int* coordinates) const {
  if (pairs_) {
    const SiteSet& base = pairs_->sites();
    return fmt::format("({}, {})", base.name_at(coordinates), base.name_at(coordinates + base.width()));
  }
  if (width_ == 1) return std::to_string(*coordinates);
  return fmt::format("[{}]", fmt::join(coordinates, coordinates + width_, ", "));
}

std::string SiteSet::name_of(int slot) const {
  std::vector<int> at(width_);
  coordinates(slot, at.data());
  return name_at(at.data());
}

std::pair<int, int> SiteSet::members(int slot) const {
  return seconds_.empty() ? pairs_->pair(slot) : std::pair(slot % pairs_->sites().slot_count(), seconds_[slot]);
}

bool SiteSet::precedes(int a, int b) const {
  if (!pairs_) return a < b;
  const auto [a_first, a_second] = members(a);
  const auto [b_first, b_second] = members(b);
  return a_first == b_first ? pairs_->sites().precedes(a_second, b_second) : pairs_->sites().precedes(a_first, b_first);
}

int SiteSet::find_pair(int first, int second) const {
  if (first == kernel::no_slot || second == kernel::no_slot) return kernel::no_slot;
  if (pairs_->is_implicit() && !pairs_->may_repeat()) {
    for (int start = 0; start < slot_count_; start += pairs_->sites().slot_count()) {
      if (seconds_[start + first] == second) return start + first;
      if (seconds_[start + second] == first) return start + second;
    }
    return kernel::no_slot;
  }
  const auto found = std::ranges::lower_bound(slot_by_key_, std::pair(key(first, second), 0));
  return found != slot_by_key_.end() && found->first == key(first, second) ? found->second : kernel::no_slot;
}

kernel::SiteData SiteSet::kernel_data() const {
  kernel::SiteData data{.mask = mask_, .pairs = this, .find_pair = [](const void* self, int first, int second) {
                          return static_cast<const SiteSet*>(self)->find_pair(first, second);
                        }};
  if (!pairs_) std::ranges::copy(shape_, data.shape);
  return data;
}

}  // namespace mrfc
