/* The cells of one device or host thread, and what connects to them. All calls are local. */
#pragma once

#include "neuro/engine/point_cells.h"

/* Starts as {0}. */
typedef struct {
  pt_place place;
  int32_t
      *cells; /* in the model's list: those with cables, the largest first, and then the others */
  int32_t cable_cells;
  pt_list blocks;
  pt_point_cells points;
  pt_list connections; /* by source */
  pt_list spikes;      /* of the last epoch */
  pt_buffer ports;     /* the voltages at gap junctions' ends: ghosts, own ones, ghosts */
} pt_part;

static inline pt_block *pt_block_of(const pt_part *part, int64_t k) {
  return (pt_block *)part->blocks.items + k;
}

/* Takes local part `number`'s cells, and deals them into blocks that are yet to be built. */
pt_status pt_part_plan(pt_part *part, const pt_model *model, int number);

/* As pt_hines_try_orderings, on a few of the blocks. */
pt_status pt_part_try_orderings(const pt_part *part, const pt_model *model,
                                double seconds[PT_ORDERING_WARP + 1]);

/* `log` is for its progress, or NULL. */
pt_status pt_part_build(pt_part *part, const pt_blueprint *blueprint, FILE *log);
void pt_part_destroy(pt_part *part);

/* Queues the events that the stimuli and spikes set off here. */
pt_status pt_part_hear(const pt_part *part, const pt_stimulus *stimuli, int64_t count);
