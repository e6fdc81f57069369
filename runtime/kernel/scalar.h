// The spec language's operations on single numbers. Generated code and constant folding both call these.
#pragma once

#include "runtime/kernel/abi.h"

// std::lgamma writes a global sign, which threads must not share.
extern "C" double lgamma_r(double, int*) noexcept;

namespace mrfc::kernel {

constexpr double inf = __builtin_inf();
constexpr double nan = __builtin_nan("");

// A NaN in either argument gives NaN, so that a cap never hides one.
inline double min(double a, double b) { return a < b || a != a ? a : b; }
inline double max(double a, double b) { return a > b || a != a ? a : b; }
inline int min(int a, int b) { return a < b ? a : b; }
inline int max(int a, int b) { return a > b ? a : b; }
inline Int min(Int a, Int b) { return a < b ? a : b; }
inline Int max(Int a, Int b) { return a > b ? a : b; }

inline int abs(int x) { return x < 0 ? -x : x; }
inline Int abs(Int x) { return x < 0 ? -x : x; }
inline double abs(double x) { return __builtin_fabs(x); }
inline double sqrt(double x) { return __builtin_sqrt(x); }
inline double log(double x) { return __builtin_log(x); }
inline double sin(double x) { return __builtin_sin(x); }
inline double cos(double x) { return __builtin_cos(x); }
inline double tan(double x) { return __builtin_tan(x); }
inline double atan2(double y, double x) { return __builtin_atan2(y, x); }
inline double pow(double x, double y) { return __builtin_pow(x, y); }
inline double floor(double x) { return __builtin_floor(x); }
inline double ceil(double x) { return __builtin_ceil(x); }
inline double round(double x) { return __builtin_rint(x); }

/// Written out, since a call would keep a loop from vectorizing. It is within one unit in the last place.
inline double exp(double x) {
  constexpr double past_range = 750;
  constexpr double rounder = 0x1.8p52;  // a sum with it is whole, and ends in the bits of that whole number
  x = x < -past_range ? -past_range : x;
  x = x > past_range ? past_range : x;
  // x = n log(2) + r, where the first part of log(2) is short enough for an exact product.
  const double rounded = x * 0x1.71547652b82fep0 + rounder;
  const double n = rounded - rounder;
  const double high = x - n * 0x1.62e42fefp-1;
  const double low = n * 0x1.473de6af278edp-34;
  const double r = high - low;
  const double r2 = r * r;
  const double r4 = r2 * r2;
  const auto four_terms = [&](double k, double factorial) {
    const double second = factorial * (k + 1);
    const double third = second * (k + 2);
    return 1 / factorial + 1 / second * r + r2 * (1 / third + 1 / (third * (k + 3)) * r);
  };
  const double series = four_terms(2, 2) + r4 * (four_terms(6, 720) + r4 * four_terms(10, 3628800));
  // 2^n may be out of range, and its two halves never are.
  const auto bits = __builtin_bit_cast(unsigned long long, rounded);
  const auto power = [](unsigned long long exponent) { return __builtin_bit_cast(double, (exponent + 1023) << 52); };
  return (1 + (high + (r2 * series - low))) * power(bits / 2) * power(bits - bits / 2);
}

inline double lgamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

/// The remainder has the divisor's sign.
inline double mod(double a, double b) {
  const double rest = __builtin_fmod(a, b);
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/// Agrees with `mod`, which floor(a / b) does not: 1 // 0.1 is 9.
inline double floor_div(double a, double b) {
  if (abs(b) == inf) return mod(a, b) == b ? -1 : a / b;
  return b == 0 ? a / b : round((a - mod(a, b)) / b);
}

/// For a positive divisor.
inline Int mod(Int a, Int b) { return a % b + (a % b < 0 ? b : 0); }
inline Int floor_div(Int a, Int b) { return a / b - (a % b < 0); }

// Integer operations that the compiler could not prove safe. `check` names the place in the spec.

inline Int checked_add(Int a, Int b, Fault& fault, int check) {
  Int sum = 0;
  fault.raise_if(__builtin_add_overflow(a, b, &sum), check);
  return sum;
}

inline Int checked_sub(Int a, Int b, Fault& fault, int check) {
  Int difference = 0;
  fault.raise_if(__builtin_sub_overflow(a, b, &difference), check);
  return difference;
}

inline Int checked_abs(Int x, Fault& fault, int check) { return x < 0 ? checked_sub(0, x, fault, check) : x; }

inline Int checked_mul(Int a, Int b, Fault& fault, int check) {
  Int product = 0;
  fault.raise_if(__builtin_mul_overflow(a, b, &product), check);
  return product;
}

inline Int checked_pow(Int base, Int exponent, Fault& fault, int check) {
  Int power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2) power = checked_mul(power, base, fault, check);
    if (exponent > 1) base = checked_mul(base, base, fault, check);
  }
  return power;
}

inline Int checked_mod(Int a, Int b, Fault& fault, int check) {
  fault.raise_if(b == 0, check);
  if (b == 0 || b == -1) return 0;
  const Int rest = a % b;
  return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

inline Int checked_floor_div(Int a, Int b, Fault& fault, int check) {
  const bool fails = b == 0 || (b == -1 && a == -__LONG_LONG_MAX__ - 1);
  fault.raise_if(fails, check, b);
  return fails ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0));
}

inline Int to_int(double whole, Fault& fault, int check) {
  const bool fits = abs(whole) < 0x1p63;
  fault.raise_if(!fits, check);
  return static_cast<Int>(fits ? whole : 0);
}

// Indices along an axis of `size` entries.

inline bool in_range(Int index, Int size) { return (index >= 0) & (index < size); }

inline Int checked_index(Int index, Int size, Fault& fault, int check) {
  fault.raise_if(!in_range(index, size), check, index, size);
  return in_range(index, size) ? index : 0;
}

inline Int clamp_index(Int index, Int size) { return max(min(index, size - 1), Int{0}); }

inline Int wrap_index(Int index, Int size) { return in_range(index, size) ? index : mod(index, max(size, Int{1})); }

inline Int mirror_index(Int index, Int size) {
  const Int period = max(2 * size - 2, Int{1});
  const Int phase = wrap_index(index, period);
  return min(phase, period - phase);
}

/// The entry of a vector that the spec writes out.
template <class T, int Size>
T pick(Int index, const T (&entries)[Size]) {
  return entries[index];
}

}  // namespace mrfc::kernel
