/* Sums of doubles without rounding, and so the same in any order. For host and device.
 *
 * Every finite double is a whole multiple of 2^-1074. The accumulator holds such a multiple as
 * digits in base 2^32, each in a signed 64-bit word. The spare bits let 2^31 terms be added before
 * carries must move, so a term touches three words and needs no loop, and accumulators add word by
 * word: with atomics on a device, and with MPI_SUM between ranks.
 *
 * UNSTABLE, as partita/kernel.h is, except that programs may rely on the layout of pt_exact. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  PT_EXACT_DIGITS = 67,
  PT_EXACT_NOT_FINITE = PT_EXACT_DIGITS, /* the word that counts NaNs and infinities */
  PT_EXACT_WORDS
};

/* Starts as {0}. */
typedef struct pt_exact {
  int64_t words[PT_EXACT_WORDS];
} pt_exact;

typedef struct {
  int first;
  int64_t low, middle, high;
} pt_exact_term;

static inline pt_exact_term pt_exact_split(double value) {
  const union {
    double value;
    uint64_t bits;
  } both = {value};
  const uint64_t bits = both.bits, one = 1;
  const int exponent = (int)(bits >> 52) & 0x7ff;
  if (exponent == 0x7ff) return (pt_exact_term){.first = PT_EXACT_NOT_FINITE - 2, .high = 1};

  const uint64_t mantissa = (bits & ((one << 52) - 1)) | (exponent ? one << 52 : 0);
  const int position = exponent ? exponent - 1 : 0, shift = position % 32;
  const uint64_t upper = mantissa >> (32 - shift);
  const int64_t sign = bits >> 63 ? -1 : 1;
  return (pt_exact_term){position / 32, sign * (uint32_t)(mantissa << shift),
                         sign * (uint32_t)upper, sign * (uint32_t)(upper >> 32)};
}

static inline void pt_exact_add(pt_exact *sum, double value) {
  const pt_exact_term term = pt_exact_split(value);
  sum->words[term.first] += term.low;
  sum->words[term.first + 1] += term.middle;
  sum->words[term.first + 2] += term.high;
}

/* For an accumulator that the threads of a kernel share. */
static inline void pt_exact_add_atomic(pt_exact *sum, double value) {
  const pt_exact_term term = pt_exact_split(value);
#pragma omp atomic update
  sum->words[term.first] += term.low;
#pragma omp atomic update
  sum->words[term.first + 1] += term.middle;
#pragma omp atomic update
  sum->words[term.first + 2] += term.high;
}

/* Afterwards only the top digit can be negative. */
static inline void pt_exact_carry(pt_exact *sum) {
  int64_t carry = 0;
  for (int k = 0; k < PT_EXACT_DIGITS - 1; k++) {
    carry += sum->words[k];
    sum->words[k] = (uint32_t)carry;
    carry >>= 32;
  }
  sum->words[PT_EXACT_DIGITS - 1] += carry;
}

/* On the host. The nearest double, ties to even; NaN if any term was not finite. */
static inline double pt_exact_round(pt_exact sum) {
  if (sum.words[PT_EXACT_NOT_FINITE]) return NAN;
  pt_exact_carry(&sum);
  const bool negative = sum.words[PT_EXACT_DIGITS - 1] < 0;
  if (negative) {
    for (int k = 0; k < PT_EXACT_DIGITS; k++) sum.words[k] = -sum.words[k];
    pt_exact_carry(&sum);
  }

  /* The top three digits hold 65 bits or more; of the rest, only whether they are zero matters. */
  int top = PT_EXACT_DIGITS - 1;
  while (top > 2 && sum.words[top] == 0) top--;
  __extension__ unsigned __int128 head = 0;
  for (int k = top; k > top - 3; k--) head = head << 32 | (uint64_t)sum.words[k];
  int64_t rest = 0;
  for (int k = 0; k < top - 2; k++) rest |= sum.words[k];
  const double size = ldexp((double)(head | (rest != 0)), 32 * (top - 2) - 1074);
  return negative ? -size : size;
}
