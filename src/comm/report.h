/* Marks the run phase, whose time and bytes the report gives apart from set-up. */
#pragma once

#include "comm/context.h"

typedef struct {
  double started;
  pt_byte_counts bytes_before;
} pt_run_phase;

/* Collective, so that waiting for a slower rank's set-up does not count as running. */
pt_run_phase pt_run_begin(pt_context *ctx);

/* Local. For a run that its caller takes in short pieces. */
pt_run_phase pt_run_resume(pt_context *ctx);

/* Local. */
void pt_run_end(pt_context *ctx, const pt_run_phase *phase);

/* Local. Gives the warning about the layout, once. A run does so as it begins. */
void pt_warn_of_waste(pt_context *ctx);
