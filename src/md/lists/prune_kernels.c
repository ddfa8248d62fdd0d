/* Keeps the pairs of a half list that are within the cutoff, in bundles as full as their rows
 * allow. Compiled once for each vector unit. No branch depends on the atoms. */
#include <string.h>

#include "md/lists/bundle.h"

enum { BATCH = 256 };

static int64_t prune_batch(const pt_bundle *listed, int count, const pt_site *sites, double cutoff2,
                           pt_bundle *restrict near, double *restrict near_r2) {
  /* Loads come first: some processors let no load pass a store whose address is open. */
  uint32_t within[BATCH], firsts[BATCH + 1] = {0}, seconds[(BATCH + 1) * PT_BUNDLE];
  _Alignas(64) pt_quad r2[BATCH], separations[PT_BUNDLE];
  for (int k = 0; k < count; k++) {
    pt_bundle_measure(&listed[k], sites, cutoff2, separations, r2[k]);
    within[k] = 0;
    PT_EACH_PIECE(at) within[k] |= pt_below(PT_PIECE(r2[k], at), pt_splat(cutoff2)) << at;
  }

  size_t kept = 0;
  uint32_t before = listed[0].first;
  for (int k = 0; k < count; k++) {
    const uint32_t first = listed[k].first;
    const size_t next = (kept + PT_BUNDLE - 1) / PT_BUNDLE;
    firsts[next] = first;
    kept += (next * PT_BUNDLE - kept) & -(size_t)(first != before);
    kept += (size_t)pt_quad_compress(r2[k], listed[k].seconds, within[k], near_r2 + kept,
                                     seconds + kept);
    PT_EACH_PIECE(at) pt_store(near_r2 + kept + at, pt_splat(cutoff2));
    __builtin_prefetch(near_r2 + kept + (size_t)PT_BUNDLES_AHEAD * PT_BUNDLE, 1);
    *(pt_four_halves *)(seconds + kept) = (pt_four_halves){first, first, first, first};
    before = first;
  }

  const size_t bundles = (kept + PT_BUNDLE - 1) / PT_BUNDLE;
  for (size_t k = 0; k < bundles; k++) {
    near[k].first = firsts[k];
    memcpy(near[k].seconds, seconds + k * PT_BUNDLE, sizeof near[k].seconds);
  }
  return (int64_t)bundles;
}

static void run(const pt_list *listed, const pt_site *sites, double cutoff2, pt_near_list *near) {
  pt_bundle *bundles = near->items.items;
  double *r2 = near->r2.items;
  int64_t kept = 0;
  for (int64_t done = 0; done < listed->count; done += BATCH) {
    const int count = listed->count - done < BATCH ? (int)(listed->count - done) : BATCH;
    kept += prune_batch((const pt_bundle *)listed->items + done, count, sites, cutoff2,
                        bundles + kept, r2 + kept * PT_BUNDLE);
  }
  near->items.count = kept;
}

const pt_half_narrower PT_PER_UNIT(pt_half_pruner) = {run};
