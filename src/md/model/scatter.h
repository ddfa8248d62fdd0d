/* Random places for atoms, which no layout changes. */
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
