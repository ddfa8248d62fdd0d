/* What dynamics and minimisation share: the start, the output, and the end. */
#pragma once

#include "base/log.h"
#include "comm/report.h"
#include "md/modules/module.h"
#include "md/output/timing.h"

typedef struct {
  pt_md *md;
  bool minimizes;
  unsigned tally;                               /* that every step needs */
  void *argument;                               /* of its loop */
  void (*carry)(void *argument, pt_tape *tape); /* the loop's own state; or NULL */

  bool is_resumed; /* from a checkpoint */
  int64_t printed_at;
  pt_run_start before;
  double started, seconds_before; /* the latter until that checkpoint */
  pt_timer *fixes, *output;
  pt_progress progress;
} pt_run;

typedef pt_status pt_run_loop(pt_run *run);

/* Sets up for at most `steps`, runs the loop, and reports. */
pt_status pt_carry_out_run(pt_run *run, int64_t steps, bool with_breakdown, pt_run_loop *loop);

/* Calls the fixes that act at a stage. */
pt_status pt_run_stage(pt_run *run, pt_stage stage);

/* For atoms that have moved: lists, forces, and the fixes around those. */
pt_status pt_run_forces(pt_run *run);

/* Local. */
void pt_run_count_step(pt_run *run);

/* Writes what is due at the end of this step, a checkpoint too. */
pt_status pt_run_output(pt_run *run);

pt_status pt_run_dynamics(pt_md *md, int64_t steps, bool with_breakdown);
