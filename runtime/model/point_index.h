// Neighbor search among points, through nanoflann.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "mrfc/array.h"

namespace mrfc {

class PointIndex {
 public:
  /// One point for each row. There is at least one.
  explicit PointIndex(const Array& points);
  ~PointIndex();

  /// The other points at a distance of at most `radius`.
  std::vector<int> within(int point, double radius) const;
  /// The `count` nearest other points. Ties go to the lower index.
  std::vector<int> nearest(int point, std::int64_t count) const;

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace mrfc
