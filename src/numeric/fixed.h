/* Sums in 64-bit fixed point, which are the same in any order. For host and device.
 *
 * A term is multiplied by a power of two, its scale, and rounded to a whole number. The scale
 * follows the largest term anywhere, so that this one keeps 48 bits. Sums wrap around, so only the
 * final one must fit: that leaves room for PT_FIXED_TERMS of the largest size and one sign. */
#pragma once

#include <math.h>
#include <stdbool.h>

#include "numeric/bits.h"

enum { PT_FIXED_TERMS = 1 << 13 };

/* Added to a number below 2^51, it leaves that number, rounded, in its own low bits. */
#define PT_FIXED_BIAS 0x1.8p52

/* Rounds to even, so a term and its negative cancel. */
static inline uint64_t pt_fixed(double scaled) {
  return pt_bits_of(scaled + PT_FIXED_BIAS) - pt_bits_of(PT_FIXED_BIAS);
}

/* A sum is these two together, and a double holds each of them exactly. */
static inline double pt_fixed_high(int64_t sum) { return (double)(sum >> 32) * 0x1p32; }
static inline double pt_fixed_low(int64_t sum) { return (double)(sum & 0xffffffff); }

/* An integer that orders numbers by their size, with NaN above all. */
static inline int64_t pt_size_of(double value) { return (int64_t)(pt_bits_of(value) & INT64_MAX); }

/* On the host. Moves `scale` to suit the finite `largest` term, and says whether sums made with the
 * old scale will do. If `strict`, only the best scale does, so that no history shows. */
static inline bool pt_fixed_rescale(double *scale, double largest, bool strict) {
  if (largest == 0) return true;
  int exponent = 0;
  frexp(largest, &exponent);
  const double old = *scale;
  *scale = ldexp(1, exponent < -400 ? 448 : 48 - exponent);
  return strict ? old == *scale : old <= 4 * *scale && old >= *scale / 16;
}
