#pragma once

#include <cmath>

#include "runtime/solvers/monitor.h"

namespace mrfc {

/// The part of an energy that no label changes, with the rounding error that summing it may leave.
class Constant {
 public:
  void operator+=(double term) {
    sum_ += term;
    if (std::isfinite(term)) magnitude_ += std::abs(term);
  }

  double value() const { return static_cast<double>(sum_); }
  double rounding() const { return summation_error * magnitude_; }

 private:
  long double sum_ = 0;
  double magnitude_ = 0;
};

}  // namespace mrfc
