/* Keeps those of a half list's single pairs that are within the cutoff. Compiled once for each
 * vector unit. No branch depends on the atoms. */
#include "device/simd.h"
#include "md/lists/half_list.h"

enum { BATCH = 512 };

/* Each is (x x + y y) + z z, as pt_dot has it. */
PT_INLINE pt_vec squared_distances(const double *sites, const uint64_t *pairs) {
  const double *firsts[PT_WIDTH], *seconds[PT_WIDTH];
  PT_UNROLLED
  for (int k = 0; k < PT_WIDTH; k++) {
    firsts[k] = sites + pt_half_of(pairs + k, false);
    seconds[k] = sites + pt_half_of(pairs + k, true);
  }
  pt_records d = pt_load_records(firsts);
  const pt_records others = pt_load_records(seconds);
  PT_UNROLLED
  for (int k = 0; k < 4; k++) d.parts[k] -= others.parts[k];
  const pt_vec x = pt_member(&d, 0), y = pt_member(&d, 1), z = pt_member(&d, 2);
  return x * x + y * y + z * z;
}

static void run(const pt_list *listed, const pt_site *sites, double cutoff2, pt_near_list *near) {
  uint64_t *kept_pairs = near->items.items;
  double *kept_r2 = near->r2.items;
  int64_t kept = 0;
  for (int64_t done = 0; done < listed->count; done += BATCH) {
    const uint64_t *pairs = (const uint64_t *)listed->items + done;
    const int count = listed->count - done < BATCH ? (int)(listed->count - done) : BATCH;
    /* Loads come first: some processors let no load pass a store whose address is open. */
    _Alignas(64) double r2[BATCH];
    for (int k = 0; k < count; k += PT_WIDTH) {
      __builtin_prefetch(pairs + k + BATCH);
      pt_store(r2 + k, squared_distances((const double *)sites, pairs + k));
    }
    for (int k = count; k % PT_WIDTH; k++) r2[k] = cutoff2;
    for (int k = 0; k < count; k += PT_WIDTH) {
      const pt_vec squares = pt_load(r2 + k);
      const unsigned within = pt_below(squares, pt_splat(cutoff2));
      *(pt_words *)(kept_pairs + kept) = pt_compress(*(const pt_words *)(pairs + k), within);
      *(pt_words *)(kept_r2 + kept) = pt_compress((pt_words)squares, within);
      kept += pt_lanes_in(within);
    }
  }
  for (; kept % PT_BUNDLE; kept++) kept_pairs[kept] = 0, kept_r2[kept] = cutoff2;
  near->items.count = kept / PT_BUNDLE;
}

const pt_half_narrower PT_PER_UNIT(pt_half_filter) = {run};
