/* Vectors of doubles, for a host kernel file that is compiled once per vector unit. Every operation
 * rounds each lane as scalar code would, so the width never shows in a result. */
#pragma once

#include <math.h>
#include <stdint.h>

#if defined(PT_COMPILE_FOR_avx512)
#include <immintrin.h>
#define PT_PER_UNIT(name) name##_avx512
#if defined(PT_AT_MOST_FOUR_LANES)
#define PT_WIDTH 4
#define PT_FMA_ _mm256_fmadd_pd
#else
#define PT_WIDTH 8
#define PT_FMA_ _mm512_fmadd_pd
#endif
#elif defined(PT_COMPILE_FOR_avx2)
#include <immintrin.h>
#define PT_PER_UNIT(name) name##_avx2
#define PT_WIDTH 4
#define PT_FMA_ _mm256_fmadd_pd
#elif defined(PT_COMPILE_FOR_neon)
#include <arm_neon.h>
#define PT_PER_UNIT(name) name##_neon
#define PT_WIDTH 2
#define PT_FMA_(a, b, c) (pt_vec) vfmaq_f64((float64x2_t)(c), (float64x2_t)(a), (float64x2_t)(b))
#else
#define PT_PER_UNIT(name) name##_portable
#define PT_WIDTH 2
#define PT_FMA_(a, b, c) ((pt_vec){fma((a)[0], (b)[0], (c)[0]), fma((a)[1], (b)[1], (c)[1])})
#endif

/* A vector of X(0), X(1) and so on. */
#if PT_WIDTH == 8
#define PT_VEC_OF(X) ((pt_vec){X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7)})
#elif PT_WIDTH == 4
#define PT_VEC_OF(X) ((pt_vec){X(0), X(1), X(2), X(3)})
#else
#define PT_VEC_OF(X) ((pt_vec){X(0), X(1)})
#endif

/* For a function that is specialised by constant arguments, and for its short fixed loops. */
#define PT_INLINE static inline __attribute__((always_inline))
#define PT_UNROLLED _Pragma("GCC unroll 16")

typedef double pt_vec __attribute__((vector_size(PT_WIDTH * sizeof(double))));
typedef double pt_unaligned_vec
    __attribute__((vector_size(PT_WIDTH * sizeof(double)), aligned(sizeof(double))));

PT_INLINE pt_vec pt_load(const double *from) { return *(const pt_unaligned_vec *)from; }
PT_INLINE void pt_store(double *to, pt_vec value) { *(pt_unaligned_vec *)to = value; }
PT_INLINE pt_vec pt_fma(pt_vec a, pt_vec b, pt_vec c) { return PT_FMA_(a, b, c); }

PT_INLINE pt_vec pt_splat(double value) {
#define PT_LANE_(k) value
  return PT_VEC_OF(PT_LANE_);
#undef PT_LANE_
}

/* Hides how a pointer was made. Otherwise gcc takes `base + offset` apart again, and adds the
 * offset to every index of a gather. */
PT_INLINE const double *pt_opaque(const double *pointer) {
  __asm__("" : "+r"(pointer));
  return pointer;
}

/* Scalar loads, which beat the hardware's gather instructions. */
PT_INLINE pt_vec pt_gather32(const double *from, const int32_t *at) {
#define PT_LANE_(k) from[at[k]]
  return PT_VEC_OF(PT_LANE_);
#undef PT_LANE_
}

/* Loads are what limits a gather, so one brings two indices. */
PT_INLINE pt_vec pt_gather16(const double *from, const uint16_t *at) {
  enum { FIRST_IS_LOW = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ };
  uint32_t pairs[PT_WIDTH / 2];
  __builtin_memcpy(pairs, at, sizeof pairs);
#define PT_LANE_(k) from[(k) % 2 == FIRST_IS_LOW ? pairs[(k) / 2] >> 16 : pairs[(k) / 2] & 0xffff]
  return PT_VEC_OF(PT_LANE_);
#undef PT_LANE_
}

/* Bit k says whether a[k] < b[k], or a[k] <= b[k]. */
#if PT_WIDTH == 8
PT_INLINE unsigned pt_below(pt_vec a, pt_vec b) { return _mm512_cmp_pd_mask(a, b, _CMP_LT_OQ); }
PT_INLINE unsigned pt_at_most(pt_vec a, pt_vec b) { return _mm512_cmp_pd_mask(a, b, _CMP_LE_OQ); }
#elif PT_WIDTH == 4
PT_INLINE unsigned pt_below(pt_vec a, pt_vec b) {
  return (unsigned)_mm256_movemask_pd((pt_vec)(a < b));
}
PT_INLINE unsigned pt_at_most(pt_vec a, pt_vec b) {
  return (unsigned)_mm256_movemask_pd((pt_vec)(a <= b));
}
#else
PT_INLINE unsigned pt_below(pt_vec a, pt_vec b) { return (a[0] < b[0]) + 2U * (a[1] < b[1]); }
PT_INLINE unsigned pt_at_most(pt_vec a, pt_vec b) { return (a[0] <= b[0]) + 2U * (a[1] <= b[1]); }
#endif

PT_INLINE int pt_lanes_in(unsigned mask) {
  return PT_WIDTH == 2 ? (int)(mask - mask / 2) : __builtin_popcount(mask);
}

/* 64-bit words, as many as a vector has doubles. They may stand for anything. */
typedef uint64_t pt_words
    __attribute__((vector_size(PT_WIDTH * sizeof(uint64_t)), aligned(sizeof(uint64_t)), may_alias));

/* Moves the lanes that `mask` names to the front, in order. The others hold anything. */
PT_INLINE pt_words pt_compress(pt_words words, unsigned mask) {
#if PT_WIDTH == 8
  return (pt_words)_mm512_mask_compress_epi64((__m512i)words, (__mmask8)mask, (__m512i)words);
#elif PT_WIDTH == 4
#define PT_LANES_(a, b, c, d)                                                                      \
  {2 * (a), 2 * (a) + 1, 2 * (b), 2 * (b) + 1, 2 * (c), 2 * (c) + 1, 2 * (d), 2 * (d) + 1}
  static const _Alignas(32) int32_t HALVES[16][8] = {
      PT_LANES_(0, 0, 0, 0), PT_LANES_(0, 0, 0, 0), PT_LANES_(1, 0, 0, 0), PT_LANES_(0, 1, 0, 0),
      PT_LANES_(2, 0, 0, 0), PT_LANES_(0, 2, 0, 0), PT_LANES_(1, 2, 0, 0), PT_LANES_(0, 1, 2, 0),
      PT_LANES_(3, 0, 0, 0), PT_LANES_(0, 3, 0, 0), PT_LANES_(1, 3, 0, 0), PT_LANES_(0, 1, 3, 0),
      PT_LANES_(2, 3, 0, 0), PT_LANES_(0, 2, 3, 0), PT_LANES_(1, 2, 3, 0), PT_LANES_(0, 1, 2, 3)};
#undef PT_LANES_
  return (pt_words)_mm256_permutevar8x32_epi32((__m256i)words, *(const __m256i *)HALVES[mask]);
#else
  const uint64_t first_stays = -(uint64_t)(mask & 1);
  return (pt_words){(words[0] & first_stays) | (words[1] & ~first_stays), words[1]};
#endif
}

/* Of the lower halves. Compilers would multiply whole words. */
PT_INLINE pt_words pt_wide_product(pt_words a, uint32_t b) {
#if PT_WIDTH == 8
  return (pt_words)_mm512_mul_epu32((__m512i)a, _mm512_set1_epi64(b));
#elif PT_WIDTH == 4
  return (pt_words)_mm256_mul_epu32((__m256i)a, _mm256_set1_epi64x(b));
#else
  return (pt_words){(uint32_t)a[0] * (uint64_t)b, (uint32_t)a[1] * (uint64_t)b};
#endif
}

/* Four halves of words, which every unit has room for. */
typedef uint32_t pt_four_halves __attribute__((vector_size(16), aligned(4), may_alias));

/* A record for each lane. Lane-wise arithmetic may work on them as they are. */
typedef struct {
  pt_vec parts[4];
} pt_records;

PT_INLINE pt_records pt_load_records(const double *const at[PT_WIDTH]) {
#if PT_WIDTH == 8
#define PT_TWO_(a, b)                                                                              \
  _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(at[a])), _mm256_loadu_pd(at[b]), 1)
  return (pt_records){{PT_TWO_(0, 2), PT_TWO_(1, 3), PT_TWO_(4, 6), PT_TWO_(5, 7)}};
#undef PT_TWO_
#elif PT_WIDTH == 4
  return (pt_records){{pt_load(at[0]), pt_load(at[1]), pt_load(at[2]), pt_load(at[3])}};
#else
  return (pt_records){{pt_load(at[0]), pt_load(at[1]), pt_load(at[0] + 2), pt_load(at[1] + 2)}};
#endif
}

/* Member k of every record, in the order of the lanes. */
PT_INLINE pt_vec pt_member(const pt_records *records, int k) {
  const pt_vec *v = records->parts;
#if PT_WIDTH == 2
  return (pt_vec){v[k & 2][k & 1], v[(k & 2) + 1][k & 1]};
#else
#if PT_WIDTH == 8
#define PT_ZIP_(a, b, k)                                                                           \
  __builtin_shufflevector(a, b, k, 8 + (k), 2 + (k), 10 + (k), 4 + (k), 12 + (k), 6 + (k), 14 + (k))
#define PT_JOIN_(a, b, k)                                                                          \
  __builtin_shufflevector(a, b, k, 1 + (k), 4 + (k), 5 + (k), 8 + (k), 9 + (k), 12 + (k), 13 + (k))
#else
#define PT_ZIP_(a, b, k) __builtin_shufflevector(a, b, k, 4 + (k), 2 + (k), 6 + (k))
#define PT_JOIN_(a, b, k) __builtin_shufflevector(a, b, k, 1 + (k), 4 + (k), 5 + (k))
#endif
  const pt_vec low = k & 1 ? PT_ZIP_(v[0], v[1], 1) : PT_ZIP_(v[0], v[1], 0);
  const pt_vec high = k & 1 ? PT_ZIP_(v[2], v[3], 1) : PT_ZIP_(v[2], v[3], 0);
  return k & 2 ? PT_JOIN_(low, high, 2) : PT_JOIN_(low, high, 0);
#undef PT_ZIP_
#undef PT_JOIN_
#endif
}
