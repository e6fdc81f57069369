// Neighbor search among points, through nanoflann.
#pragma once

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "mrfc/array.h"

namespace mrfc {

class PointIndex {
 public:
  /// One point for each row. There is at least one.
  explicit PointIndex(const Array& points);
  ~PointIndex();

  /// The points in an order that keeps close ones together. Searches in that order stay in the cache.
  const std::vector<int>& order() const;

  /// Searches around the point at a place in that order. Each thread needs its own, and a result lasts until the next.
  class Search {
   public:
    explicit Search(const PointIndex& index) : index_(&index) {}

    /// The other points at a distance of at most `radius`.
    const std::vector<int>& within(int place, double radius);
    /// The `count` nearest other points. Ties go to the lower index.
    const std::vector<int>& nearest(int place, std::int64_t count);

   private:
    void find_around(int place, double radius);

    const PointIndex* index_;
    std::vector<std::uint32_t> places_;
    std::vector<double> squares_;
    std::vector<std::pair<std::uint32_t, double>> candidates_;
    std::vector<std::pair<double, int>> around_;  ///< distance and index
    std::vector<int> others_;
  };

 private:
  struct Tree;
  std::unique_ptr<Tree> tree_;
};

}  // namespace mrfc
