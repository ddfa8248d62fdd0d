/* A part's IntFire1 cells. They take no steps, but act at their events' exact times. All calls are
 * local. */
#pragma once

#include "neuro/engine/block.h"

typedef struct {
  double m, since; /* its level, and when it had that */
  double deaf_until;
  double tau, refractory;
} pt_point_cell;

/* Starts as {place, cells, count}. */
typedef struct {
  pt_place place;
  const int32_t *cells; /* in the model's list */
  int32_t count;
  pt_buffer states;
  pt_queue queue;
} pt_point_cells;

/* As pt_block_build. */
pt_status pt_point_cells_build(pt_point_cells *points, const pt_blueprint *blueprint,
                               pt_list *connections);
void pt_point_cells_destroy(pt_point_cells *points);

/* Takes the events up to `horizon`, and adds the pt_spikes that they cause to the list. */
pt_status pt_point_cells_advance(pt_point_cells *points, const pt_model *model, double horizon,
                                 pt_list *spikes);
