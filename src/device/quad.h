/* Work on four doubles at a time, for a file that is compiled once for each vector unit. A quad is
 * an array, which is one vector or two: compilers make poor code of a vector that the unit lacks.
 * Include this before "device/simd.h". */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PT_AT_MOST_FOUR_LANES
#include "device/simd.h"

_Static_assert(PT_WIDTH <= 4, "device/simd.h was included first");

typedef double pt_quad[4];

/* A loop over the first lanes of a quad's vectors, and such a vector of an array. */
#define PT_EACH_PIECE(at)                                                                          \
  PT_UNROLLED for (int at = 0; at < 4; at += PT_WIDTH) /* NOLINT(bugprone-macro-parentheses) */
#define PT_PIECE(array, at) (*(pt_unaligned_vec *)&(array)[at])
#define PT_PIECE_WORDS(array, at) (*(pt_words *)&(array)[at])

/* PT_WIDTH of them, one after the other. */
PT_INLINE pt_records pt_load_quads(const double *quads) {
  const double *at[PT_WIDTH];
  PT_UNROLLED
  for (ptrdiff_t k = 0; k < PT_WIDTH; k++) at[k] = quads + 4 * k;
  return pt_load_records(at);
}

/* (x x + y y) + z z, as pt_dot has it. */
PT_INLINE pt_vec pt_squared_lengths(const double *quads) {
  const pt_records records = pt_load_quads(quads);
  const pt_vec x = pt_member(&records, 0), y = pt_member(&records, 1), z = pt_member(&records, 2);
  return x * x + y * y + z * z;
}

/* Whether a lane has its top bit set. */
PT_INLINE bool pt_any_negative(pt_words words) {
#if PT_WIDTH == 4
  return _mm256_movemask_pd((__m256d)words);
#else
  return (words[0] | words[1]) >> 63;
#endif
}

/* Each half fills its lane twice. */
PT_INLINE pt_words pt_widen(pt_four_halves halves, int at) {
#if PT_WIDTH == 4
  (void)at;
  return (pt_words)__builtin_shufflevector(halves, halves, 0, 0, 1, 1, 2, 2, 3, 3);
#else
  return (pt_words)(at ? __builtin_shufflevector(halves, halves, 2, 2, 3, 3)
                       : __builtin_shufflevector(halves, halves, 0, 0, 1, 1));
#endif
}

/* Towards zero. Compilers would convert half a vector at a time. */
PT_INLINE void pt_quad_truncate(pt_quad values, int32_t wholes[4]) {
#if PT_WIDTH == 4
  const __m128i whole = _mm256_cvttpd_epi32(pt_load(values));
  *(pt_four_halves *)wholes = (pt_four_halves)whole;
  pt_store(values, _mm256_cvtepi32_pd(whole));
#else
#pragma omp simd
  for (int k = 0; k < 4; k++) values[k] = wholes[k] = (int32_t)values[k];
#endif
}

/* As pt_compress, for a quad and four halves at once. Says how many lanes it has kept. */
PT_INLINE int pt_quad_compress(const pt_quad values, const uint32_t halves[4], unsigned mask,
                               double *kept_values, uint32_t *kept_halves) {
#if PT_WIDTH == 4
  static const _Alignas(16) int32_t LANES[16][4] = {
      {0}, {0},    {1},    {0, 1},    {2},    {0, 2},    {1, 2},    {0, 1, 2},
      {3}, {0, 3}, {1, 3}, {0, 1, 3}, {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
  const pt_four_halves all = *(const pt_four_halves *)halves;
  *(pt_four_halves *)kept_halves =
      (pt_four_halves)_mm_permutevar_ps((__m128)all, *(const __m128i *)LANES[mask]);
  *(pt_words *)kept_values = pt_compress(*(const pt_words *)values, mask);
  return pt_lanes_in(mask);
#else
  int kept = 0;
  PT_UNROLLED
  for (int k = 0; k < 4; k++) {
    kept_values[kept] = values[k], kept_halves[kept] = halves[k];
    kept += (int)(mask >> k & 1);
  }
  return kept;
#endif
}
