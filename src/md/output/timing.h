/* The lines that end a run. */
#pragma once

#include "md/md.h"

/* How things stood when the run's steps began. */
typedef struct {
  pt_timers timers;
  int64_t neighbor_builds;
} pt_run_start;

/* Local. */
static inline pt_run_start pt_timing_begin(const pt_md *md) {
  return (pt_run_start){md->ctx->timers, md->session.state.neighbor_builds};
}

void pt_timing_report(pt_md *md, const pt_run_start *before, double seconds, bool with_breakdown);
