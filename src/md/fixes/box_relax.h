/* fix box/relax, which gives a minimiser the box's strains to vary too. */
#pragma once

#include "md/fixes/load.h"

typedef struct {
  pt_module module;
  pt_load load;
  double most_strain; /* in one iteration */
} pt_relaxer;

/* Local. NULL if there is no such fix. */
pt_relaxer *pt_find_relaxer(const pt_md *md);

/* What the load adds to the energy, and minus the slope of all energy by each strain. */
pt_status pt_relaxer_pull(pt_md *md, const pt_relaxer *relaxer, double *energy,
                          double pulls[PT_TENSOR]);

/* Local. */
pt_box pt_strained(const pt_relaxer *relaxer, pt_box box, const double strains[PT_TENSOR]);
