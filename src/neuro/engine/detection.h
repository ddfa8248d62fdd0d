/* Watches a block's somas for spikes, and for voltages that are not finite. All calls are local. */
#pragma once

#include "neuro/engine/block.h"

/* One for each cell. */
typedef struct {
  int32_t node, level;
} pt_detector;

pt_status pt_detectors_create(pt_block *block, const pt_model *model);

/* Looks at the start of an epoch's step. */
void pt_detect(const pt_block *block, int step);

/* Adds what was found in the epoch to the list of pt_spike. */
pt_status pt_collect_spikes(const pt_block *block, const pt_model *model, const pt_epoch *epoch,
                            pt_list *spikes);
