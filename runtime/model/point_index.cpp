#include "runtime/model/point_index.h"

#include <nanoflann.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace mrfc {
namespace {

struct Points {
  std::vector<double> coordinates;
  std::size_t count;
  std::size_t width;

  const double* operator[](std::size_t point) const { return &coordinates[point * width]; }

  std::size_t kdtree_get_point_count() const { return count; }
  double kdtree_get_pt(std::size_t point, std::size_t axis) const { return (*this)[point][axis]; }
  template <class Box>
  bool kdtree_get_bbox(Box& /*box*/) const {
    return false;
  }
};

/// Morton's order, on the first three axes.
std::vector<int> spatial_order(const Points& points) {
  constexpr int bits = 10;
  std::vector<std::pair<std::uint32_t, int>> keys(points.count);
  for (std::size_t axis = 0; axis < std::min<std::size_t>(points.width, 3); ++axis) {
    double low = INFINITY;
    double high = -INFINITY;
    for (std::size_t point = 0; point < points.count; ++point) {
      low = std::min(low, points[point][axis]);
      high = std::max(high, points[point][axis]);
    }
    for (std::size_t point = 0; point < points.count && low < high; ++point) {
      const auto cell = static_cast<std::uint32_t>((points[point][axis] - low) / (high - low) * ((1 << bits) - 1));
      for (int bit = 0; bit < bits; ++bit) keys[point].first |= (cell >> bit & 1) << 3 * bit << axis;
    }
  }
  for (int point = 0; point < std::ssize(keys); ++point) keys[point].second = point;
  std::ranges::sort(keys);
  std::vector<int> order(keys.size());
  std::ranges::transform(keys, order.begin(), [](auto key) { return key.second; });
  return order;
}

}  // namespace

struct PointIndex::Tree {
  std::vector<int> order;
  Points points;  ///< in that order
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Points>, Points> index{
      static_cast<int>(points.width), points};
};

PointIndex::PointIndex(const Array& points) {
  const std::size_t count = points.shape()[0];
  const Points given{points.to_vector<double>(), count, points.size() / count};
  std::vector<int> order = spatial_order(given);
  Points sorted{std::vector<double>(given.coordinates.size()), count, given.width};
  for (std::size_t place = 0; place < count; ++place)
    std::copy_n(given[order[place]], given.width, &sorted.coordinates[place * given.width]);
  tree_.reset(new Tree{std::move(order), std::move(sorted)});
}

PointIndex::~PointIndex() = default;

const std::vector<int>& PointIndex::order() const { return tree_->order; }

void PointIndex::Search::find_around(int place, double radius) {
  const Tree& tree = *index_->tree_;
  // nanoflann's test is strict and on squares, so it gets a wider ball and the exact test comes after.
  const double wider = radius * radius * (1 + 1e-9) + std::numeric_limits<double>::min();
  tree.index.radiusSearch(tree.points[place], wider, candidates_, {0, 0, false});
  around_.clear();
  for (const auto& [other, squared] : candidates_) {
    if (std::cmp_not_equal(other, place) && std::sqrt(squared) <= radius)
      around_.emplace_back(std::sqrt(squared), tree.order[other]);
  }
}

const std::vector<int>& PointIndex::Search::within(int place, double radius) {
  find_around(place, radius);
  others_.clear();
  for (const auto& [distance, other] : around_) others_.push_back(other);
  return others_;
}

const std::vector<int>& PointIndex::Search::nearest(int place, std::int64_t count) {
  const Tree& tree = *index_->tree_;
  const std::size_t with_itself = std::min<std::size_t>(count, tree.points.count - 1) + 1;
  // One more shows whether the last has a tie.
  const std::size_t asked = std::min(with_itself + 1, tree.points.count);
  places_.resize(asked);
  squares_.resize(asked);
  tree.index.knnSearch(tree.points[place], asked, places_.data(), squares_.data());
  const double radius = std::sqrt(squares_[with_itself - 1]);
  others_.clear();
  if (asked == with_itself || std::sqrt(squares_.back()) > radius * (1 + 1e-9)) {
    for (std::size_t k = 0; k < with_itself; ++k) {
      if (std::cmp_not_equal(places_[k], place)) others_.push_back(tree.order[places_[k]]);
    }
    return others_;
  }
  find_around(place, radius);
  std::ranges::sort(around_);
  for (std::size_t k = 0; k + 1 < with_itself; ++k) others_.push_back(around_[k].second);
  return others_;
}

}  // namespace mrfc
