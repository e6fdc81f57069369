// A table of pair costs, and the structure that its numbers show.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/kernel/strip_abi.h"

namespace mrfc {

using kernel::PairForm;

class PairTable {
 public:
  /// `costs` is row-major, with no NaN or -inf.
  PairTable(int rows, int columns, std::vector<double> costs);

  int rows() const { return rows_; }
  int columns() const { return columns_; }
  /// The least cost. Entries are stored less this, so none is negative. It is 0 where every cost is infinite.
  double offset() const { return offset_; }
  double operator()(int row, int column) const { return entries_[std::int64_t{row} * columns_ + column]; }
  std::span<const double> entries() const { return entries_; }
  double greatest() const { return greatest_; }
  double greatest_finite() const { return greatest_finite_; }

  PairForm form() const { return form_; }
  /// Unless the form is `table`: the least distance from which on every entry is `greatest()`.
  int reach() const { return reach_; }
  double at_distance(int distance) const { return distance < reach_ ? entries_[distance] : greatest_; }

  /// The table of `factor` times the costs.
  PairTable scaled(double factor) const;
  PairTable transposed() const;
  /// The table of the sum of both tables' costs.
  PairTable plus(const PairTable& other) const;

  /// costs = intercept + slope * base's entries
  struct Line {
    double intercept;
    double slope;
  };
  std::optional<Line> as_multiple_of(const PairTable& base) const;

  /// A distance between labels, as alpha-expansion needs.
  bool is_metric() const;
  /// With labels in their given order, so that a cut can minimize it.
  bool is_submodular() const;
  /// Such as "truncated linear (capped from distance 3), metric".
  std::string describe() const;

 private:
  /// Equal but for the rounding that different spellings of one formula leave.
  bool close(double a, double b) const;
  void find_form();
  bool grows_as(int power) const;

  int rows_;
  int columns_;
  std::vector<double> entries_;
  double offset_ = 0;
  double greatest_ = 0;
  double greatest_finite_ = 0;
  PairForm form_ = PairForm::table;
  int reach_ = 0;
};

}  // namespace mrfc
