/* The distances in a half list's bundle, on a vector unit. */
#pragma once

#include "device/quad.h"
#include "md/lists/half_list.h"
#include "numeric/bits.h"

enum { PT_BUNDLES_AHEAD = 64 }; /* for prefetching */

PT_INLINE void pt_separate(const pt_site *sites, uint32_t first, uint32_t second,
                           double *restrict separation) {
  const double *base = (const double *)sites;
  PT_EACH_PIECE(at)
  PT_PIECE(separation, at) = pt_load(base + first + at) - pt_load(base + second + at);
}

/* The separations and their squares. A vacant place's square is `vacant`. */
PT_INLINE void pt_bundle_measure(const pt_bundle *bundle, const pt_site *sites, double vacant,
                                 pt_quad *restrict separations, double *restrict squares) {
  const pt_four_halves is_vacant =
      (pt_four_halves)(*(const pt_four_halves *)bundle->seconds == bundle->first);
  __builtin_prefetch(bundle + PT_BUNDLES_AHEAD);
  PT_UNROLLED
  for (int k = 0; k < PT_BUNDLE; k++)
    pt_separate(sites, bundle->first, bundle->seconds[k], separations[k]);
  PT_EACH_PIECE(at)
  PT_PIECE_WORDS(squares, at) = (pt_words)pt_squared_lengths(separations[at]) |
                                (pt_widen(is_vacant, at) & pt_bits_of(vacant));
}

/* A site's item in another array. Processors scale an index up for free, but not down. */
#define PT_ITEM_OF_SITE(array, offset)                                                             \
  (*(__typeof__(array))((const char *)(array) +                                                    \
                        (size_t)(offset) * (sizeof *(array) / PT_SITE_DOUBLES)))
