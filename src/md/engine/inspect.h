/* Analysis of each atom's neighbours, on the host. */
#pragma once

#include <float.h>

#include "md/engine/engine.h"
#include "md/modules/module.h"

typedef struct {
  double r2;
  pt_xyz separation; /* from the atom */
  pt_identity who;
  int mark;
} pt_sighting;

typedef struct {
  pt_identity who;
  int64_t sequence;
  pt_xyz site;
  pt_sighting *neighbors; /* in no fixed order, and free to be changed */
  int count;
  double *values; /* its row of the column, as zeros */
} pt_surroundings;

typedef struct {
  double cutoff; /* of the list, as pt_sighted_rows takes it */
  double within; /* neighbours are nearer than this now */
  uint32_t group;
  int column; /* that gets the values, while parts are looked at side by side; or 0 */
  void (*look)(void *argument, const pt_surroundings *atom);
  void *argument;
} pt_inspection;

/* Local. Looks at each atom of the group. Partners whose weights are 0 are no neighbours. */
pt_status pt_inspect(pt_md *md, const pt_inspection *inspection);

/* Fills a compute's column, from the neighbours within its sight. Where that is DBL_MIN, they are
 * those within the pair style's cutoff. */
pt_status pt_inspect_for(pt_md *md, pt_module *compute,
                         void (*look)(void *compute, const pt_surroundings *atom));
