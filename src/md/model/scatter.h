/* Random places and random choices of atoms, which no layout changes. */
#pragma once

#include "md/md.h"
#include "md/model/region.h"

typedef struct {
  int64_t count;
  int32_t seed;
  const pt_region *region; /* or NULL */
  double clearance;        /* from all other atoms; or 0 */
  int64_t most_tries;      /* for each */
} pt_scattering;

/* The places that lmp finds, as pt_xyz. Each rank gets a run of them, in rank order. */
pt_status pt_scatter(pt_md *md, const pt_scattering *wanted, pt_list *positions);

/* Between runs. Of the atoms that are `picked`, leaves just `count`, by the seed and their ids. */
void pt_pick_count(pt_md *md, bool *picked, int64_t count, uint64_t seed);

/* Local. The same, but leaves each with a chance. */
void pt_pick_by_chance(const pt_md *md, bool *picked, double chance, uint64_t seed);

int64_t pt_count_picked(pt_md *md, const bool *picked);
