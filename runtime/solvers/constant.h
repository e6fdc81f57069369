// Sums and bounds that know their rounding error.
#pragma once

#include <cmath>
#include <cstdint>

namespace mrfc {

/// The relative error allowed for a sum of doubles, and for the few operations behind each of its terms.
constexpr double summation_error = 0x1p-43;

/// Infinity counts as whole. Before SSE4, std::floor is a call.
inline bool is_whole(double value) {
  return std::abs(value) < 0x1p52 ? value == static_cast<double>(static_cast<std::int64_t>(value)) : !std::isnan(value);
}

/// A lower bound, but for a rounding error of at most `rounding`.
struct Bound {
  double value = -INFINITY;
  double rounding = 0;

  Bound operator+(const Bound& other) const { return {value + other.value, rounding + other.rounding}; }
};

/// The part of an energy that no label changes.
class Constant {
 public:
  void operator+=(double term) {
    sum_ += term;
    if (std::isfinite(term)) magnitude_ += std::abs(term);
    is_whole_ &= is_whole(term);
  }
  void operator+=(const Constant& other) {
    sum_ += other.sum_;
    magnitude_ += other.magnitude_;
    is_whole_ &= other.is_whole_;
  }
  /// Allows for the rounding of a number of this size.
  void widen(double term) {
    magnitude_ += std::abs(term);
    is_whole_ = false;
  }

  double value() const { return static_cast<double>(sum_); }
  double rounding() const { return is_whole_ && magnitude_ < 0x1p52 ? 0 : summation_error * magnitude_; }
  Bound as_bound() const { return {value(), rounding()}; }

 private:
  long double sum_ = 0;
  double magnitude_ = 0;
  bool is_whole_ = true;  ///< whole numbers add up exactly
};

}  // namespace mrfc
