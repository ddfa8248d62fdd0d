/* One text for a kernel's arithmetic on a vector unit and on a device. A pt_real is a vector of
 * doubles in a file that is compiled for a unit, and else one double. Lanes round as scalars do.
 *
 * C's arithmetic and comparisons work on both. A comparison gives a pt_truth, which has & and |. */
#pragma once

#include <math.h>
#include <partita/maths.h>
#include <stdint.h>

#define PT_INLINE static inline __attribute__((always_inline))

#if defined(PT_COMPILE_FOR_avx512)
#define PT_REAL_LANES 8
#elif defined(PT_COMPILE_FOR_avx2)
#define PT_REAL_LANES 4
#elif defined(PT_COMPILE_FOR_portable) || defined(PT_COMPILE_FOR_neon)
#define PT_REAL_LANES 2
#else
#define PT_REAL_LANES 1
#endif

#if PT_REAL_LANES > 1
/* A pt_real is its pt_vec, but nothing here may use it. Code that is compiled at run time does
 * without, since reading the intrinsics' header would take most of the compiler's time. */
#include "device/simd.h"

typedef double pt_real __attribute__((vector_size(PT_REAL_LANES * sizeof(double))));
typedef uint64_t pt_real_bits __attribute__((vector_size(sizeof(pt_real))));
typedef int64_t pt_truth __attribute__((vector_size(sizeof(pt_real))));
typedef double pt_unaligned_real_
    __attribute__((vector_size(sizeof(pt_real)), aligned(sizeof(double))));

enum { PT_ALL_LANES_ = 0xff, PT_USUAL_ROUNDING_ = 4 };

PT_INLINE pt_real pt_real_of(double value) { return value - (pt_real){0}; }
PT_INLINE pt_real pt_real_load(const double *from) { return *(const pt_unaligned_real_ *)from; }
PT_INLINE void pt_real_store(double *to, pt_real value) { *(pt_unaligned_real_ *)to = value; }
PT_INLINE pt_real pt_real_fma(pt_real a, pt_real b, pt_real c) {
#if PT_REAL_LANES == 8 && __has_builtin(__builtin_ia32_vfmaddpd512_mask)
  return __builtin_ia32_vfmaddpd512_mask(a, b, c, PT_ALL_LANES_, PT_USUAL_ROUNDING_);
#elif PT_REAL_LANES == 4 && __has_builtin(__builtin_ia32_vfmaddpd256)
  return __builtin_ia32_vfmaddpd256(a, b, c);
#elif __has_builtin(__builtin_elementwise_fma)
  return __builtin_elementwise_fma(a, b, c);
#else
  for (int k = 0; k < PT_REAL_LANES; k++) c[k] = fma(a[k], b[k], c[k]);
  return c;
#endif
}
PT_INLINE pt_real_bits pt_bits_of_real(pt_real value) { return (pt_real_bits)value; }
PT_INLINE pt_real pt_real_of_bits(pt_real_bits bits) { return (pt_real)bits; }
PT_INLINE pt_real pt_select(pt_truth which, pt_real yes, pt_real no) {
#if PT_REAL_LANES == 4 && __has_builtin(__builtin_ia32_blendvpd256)
  return __builtin_ia32_blendvpd256(no, yes, (pt_real)which);
#else
  return (pt_real)((which & (pt_truth)yes) | (~which & (pt_truth)no));
#endif
}
#define PT_LANE(real, k) (real)[k]
#else
typedef double pt_real;
typedef uint64_t pt_real_bits;
typedef int pt_truth;
typedef union {
  pt_real value;
  pt_real_bits bits;
} pt_real_union_;

PT_INLINE pt_real pt_real_of(double value) { return value; }
PT_INLINE pt_real pt_real_load(const double *from) { return *from; }
PT_INLINE void pt_real_store(double *to, pt_real value) { *to = value; }
PT_INLINE pt_real pt_real_fma(pt_real a, pt_real b, pt_real c) { return fma(a, b, c); }
PT_INLINE pt_real_bits pt_bits_of_real(pt_real value) {
  return (pt_real_union_){.value = value}.bits;
}
PT_INLINE pt_real pt_real_of_bits(pt_real_bits bits) {
  return (pt_real_union_){.bits = bits}.value;
}
PT_INLINE pt_real pt_select(pt_truth which, pt_real yes, pt_real no) { return which ? yes : no; }
#define PT_LANE(real, k) (real)
#endif

#define PT_EACH_LANE(k) for (int(k) = 0; (k) < PT_REAL_LANES; (k)++)

/* Added to a number below 2^51, it rounds that number, and leaves it in its own low bits. */
#define PT_ROUNDER 0x1.8p52

PT_INLINE int pt_any_lane(pt_truth truth) {
  int any = 0;
  PT_EACH_LANE(k) any |= PT_LANE(truth, k) != 0;
  return any;
}

PT_INLINE pt_real pt_real_abs(pt_real x) {
  return pt_real_of_bits(pt_bits_of_real(x) & (uint64_t)INT64_MAX);
}

PT_INLINE pt_real pt_real_sqrt(pt_real x) {
  PT_EACH_LANE(k) PT_LANE(x, k) = sqrt(PT_LANE(x, k));
  return x;
}

PT_INLINE pt_real pt_real_floor(pt_real x) {
  const pt_real nearest = (x + PT_ROUNDER) - PT_ROUNDER;
  return pt_select(pt_real_abs(x) < 0x1p51, pt_select(nearest > x, nearest - 1, nearest), x);
}

/* The positions are whole numbers within the table. */
PT_INLINE pt_real pt_real_look_up(const double *table, pt_real position) {
  PT_EACH_LANE(k) PT_LANE(position, k) = table[(int32_t)PT_LANE(position, k)];
  return position;
}

PT_INLINE pt_real pt_line_(pt_real x, double slope, double offset) {
  return pt_real_fma(x, pt_real_of(slope), pt_real_of(offset));
}

/* NaN stays NaN, also in x86's instructions, which then give their second operand. */
PT_INLINE pt_real pt_real_clip(pt_real x, double size) {
  const pt_real low = pt_real_of(-size), high = pt_real_of(size);
#if PT_REAL_LANES == 8 && __has_builtin(__builtin_ia32_minpd512_mask)
  x = __builtin_ia32_minpd512_mask(high, x, x, PT_ALL_LANES_, PT_USUAL_ROUNDING_);
  return __builtin_ia32_maxpd512_mask(low, x, x, PT_ALL_LANES_, PT_USUAL_ROUNDING_);
#elif PT_REAL_LANES == 4 && __has_builtin(__builtin_ia32_minpd256)
  return __builtin_ia32_maxpd256(low, __builtin_ia32_minpd256(high, x));
#else
  x = pt_select(x > high, high, x);
  return pt_select(x < low, low, x);
#endif
}

/* Within two units in the last place. Arguments are clipped to 700 in size, so that no result is
 * infinite or subnormal; NaN stays NaN. */
PT_INLINE pt_real pt_real_exp(pt_real x) {
  x = pt_real_clip(x, 700);
  const pt_real biased = pt_line_(x, 0x1.71547652b82fep0, PT_ROUNDER + 1023);
  const pt_real n = biased - (PT_ROUNDER + 1023);
  const pt_real r = pt_real_fma(n, pt_real_of(-0x1.abc9e3b39803fp-56),
                                pt_real_fma(n, pt_real_of(-0x1.62e42fefa39efp-1), x));
  /* (e^r - 1 - r) / r^2 as an economised series, in even and odd halves that run side by side. */
  const pt_real z = r * r;
  pt_real even = pt_line_(z, 0x1.28919d85e600cp-22, 0x1.a019b8f8c56ffp-16);
  pt_real odd = pt_line_(z, 0x1.af4e09f575337p-26, 0x1.71de0221ee58cp-19);
  even = pt_real_fma(even, z, pt_real_of(0x1.6c16c17891214p-10));
  odd = pt_real_fma(odd, z, pt_real_of(0x1.a01a01abecf31p-13));
  even = pt_real_fma(even, z, pt_real_of(0x1.5555555553d55p-5));
  odd = pt_real_fma(odd, z, pt_real_of(0x1.11111111100d2p-7));
  even = pt_real_fma(even, z, pt_real_of(0x1.0000000000001p-1));
  odd = pt_real_fma(odd, z, pt_real_of(0x1.5555555555557p-3));
  const pt_real power = pt_real_of_bits(pt_bits_of_real(biased) << 52);
  return pt_real_fma(pt_real_fma(pt_real_fma(odd, r, even), z, r), power, power);
}

/* As pt_log, for any number. Subnormal ones count as 0. */
PT_INLINE pt_real pt_real_log(pt_real x) {
  const pt_real_bits exponent = (pt_bits_of_real(x) + 0x00095f619980c433U) >> 52;
  const pt_real e = pt_real_of_bits(exponent | 0x4330000000000000U) - (0x1p52 + 1023);
  const pt_real f = pt_real_of_bits(pt_bits_of_real(x) - ((exponent - 1023) << 52)) - 1;
  const pt_real s = f / (2 + f), z = s * s;
  pt_real rest = pt_real_of(2.0 / 21);
#pragma GCC unroll 9
  for (int k = 19; k > 1; k -= 2) rest = pt_real_fma(rest, z, pt_real_of(2.0 / k));
  const pt_real usual =
      e * 0x1.62e42feep-1 + (f - (s * (f - rest * z) - e * 0x1.a39ef35793c76p-33));
  const pt_real unusual =
      pt_select(x < 0, pt_real_of((double)NAN), pt_select(x < 1, pt_real_of(-(double)INFINITY), x));
  return pt_select((x >= 0x1p-1022) & (x < (double)INFINITY), usual, unusual);
}

/* The error grows with the size of y log x: about that many units in the last place. */
PT_INLINE pt_real pt_real_pow(pt_real x, pt_real y) {
  const pt_real size = pt_real_exp(y * pt_real_log(pt_real_abs(x)));
  const pt_real odd = y - 2 * pt_real_floor(y / 2);
  const pt_real negative =
      pt_select(odd == 0, size, pt_select(odd == 1, -size, pt_real_of((double)NAN)));
  const pt_real power =
      pt_select(x < 0, negative, pt_select((x == 0) & (y > 0), pt_real_of(0), size));
  return pt_select(y == 0, pt_real_of(1), power);
}

/* The error grows beyond angles of a million, and beyond a thousand million the result is NaN. */
PT_INLINE pt_real pt_sine_or_cosine_(pt_real x, int is_sine) {
  const pt_truth is_usable = pt_real_abs(x) < 1e9;
  x = pt_select(is_usable, x, pt_real_of(0));
  PT_EACH_LANE(k) {
    const pt_sine_and_cosine both = pt_sincos(PT_LANE(x, k));
    PT_LANE(x, k) = is_sine ? both.sin : both.cos;
  }
  return pt_select(is_usable, x, pt_real_of((double)NAN));
}

PT_INLINE pt_real pt_real_sin(pt_real x) { return pt_sine_or_cosine_(x, 1); }
PT_INLINE pt_real pt_real_cos(pt_real x) { return pt_sine_or_cosine_(x, 0); }

PT_INLINE pt_real pt_real_acos(pt_real x) {
  PT_EACH_LANE(k) PT_LANE(x, k) = pt_acos(PT_LANE(x, k));
  return x;
}

static inline double pt_asin_(double x) {
  const double size = x < 0 ? -x : x;
  if (size <= 0.5) return x + pt_asin_excess_(x, x * x);
  const double angle = 0x1.921fb54442d18p0 - (pt_acos(size) - 0x1.1a62633145c07p-54);
  return x < 0 ? -angle : angle;
}

PT_INLINE pt_real pt_real_asin(pt_real x) {
  PT_EACH_LANE(k) PT_LANE(x, k) = pt_asin_(PT_LANE(x, k));
  return x;
}
