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

}  // namespace

struct PointIndex::Tree {
  Points points;
  nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Points>, Points> index{
      static_cast<int>(points.width), points};

  /// (distance, index) of the other points within `radius`.
  std::vector<std::pair<double, int>> around(int point, double radius) const {
    // nanoflann's test is strict and on squares, so it gets a wider ball and the exact test comes after.
    const double wider = radius * radius * (1 + 1e-9) + std::numeric_limits<double>::min();
    std::vector<std::pair<std::uint32_t, double>> candidates;
    index.radiusSearch(points[point], wider, candidates, {0, 0, false});
    std::vector<std::pair<double, int>> found;
    for (const auto& [other, squared] : candidates) {
      if (std::cmp_not_equal(other, point) && std::sqrt(squared) <= radius)
        found.emplace_back(std::sqrt(squared), other);
    }
    return found;
  }
};

PointIndex::PointIndex(const Array& points) {
  const std::size_t count = points.shape()[0];
  tree_.reset(new Tree{{points.to_vector<double>(), count, points.size() / count}});
}

PointIndex::~PointIndex() = default;

std::vector<int> PointIndex::within(int point, double radius) const {
  std::vector<int> others;
  for (const auto& [distance, other] : tree_->around(point, radius)) others.push_back(other);
  return others;
}

std::vector<int> PointIndex::nearest(int point, std::int64_t count) const {
  const std::size_t with_itself = std::min<std::size_t>(count + 1, tree_->points.count);
  std::vector<std::uint32_t> indices(with_itself);
  std::vector<double> squared(with_itself);
  tree_->index.knnSearch(tree_->points[point], with_itself, indices.data(), squared.data());
  auto found = tree_->around(point, std::sqrt(squared.back()));
  std::ranges::sort(found);
  std::vector<int> others;
  for (std::size_t k = 0; k + 1 < with_itself; ++k) others.push_back(found[k].second);
  return others;
}

}  // namespace mrfc
