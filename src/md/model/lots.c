#include "md/model/lots.h"

#include "numeric/random.h"

/* From 0 to below 2^62. */
static int64_t lot_of(uint64_t seed, int64_t id) {
  const pt_noise noise = pt_noise_of(seed, (uint64_t)id, UINT64_MAX);
  return (int64_t)((noise.at[0] + 0.5) * 0x1p31) << 31 | (int64_t)((noise.at[1] + 0.5) * 0x1p31);
}

static void keep_below(const pt_md *md, bool *picked, int64_t bound, uint64_t seed) {
  const pt_view atoms = pt_view_of(&md->store);
  for (int64_t i = 0; i < atoms.count; i++)
    picked[i] = picked[i] && lot_of(seed, atoms.identity[i].id) < bound;
}

void pt_pick_by_chance(const pt_md *md, bool *picked, double chance, uint64_t seed) {
  keep_below(md, picked, (int64_t)(chance * 0x1p62), seed);
}

/* Bisects for a bound that just so many lots are below. */
void pt_pick_count(pt_md *md, bool *picked, int64_t count, uint64_t seed) {
  const pt_view atoms = pt_view_of(&md->store);
  int64_t bound = 0;
  for (int64_t step = (int64_t)1 << 62, below = 0; step > 0 && below < count; step /= 2) {
    int64_t mine = 0;
    for (int64_t i = 0; i < atoms.count; i++)
      mine += picked[i] && lot_of(seed, atoms.identity[i].id) < bound + step;
    const int64_t all = pt_total(md->ctx, mine);
    if (all <= count) bound += step, below = all;
  }
  keep_below(md, picked, bound, seed);
}

int64_t pt_count_picked(pt_md *md, const bool *picked) {
  int64_t count = 0;
  for (int64_t i = 0; i < md->store.atoms.count; i++) count += picked[i];
  return pt_total(md->ctx, count);
}
