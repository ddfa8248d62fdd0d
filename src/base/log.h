/* All that the library prints: warnings, and progress. A NULL stream is silent. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

void pt_warn(FILE *log, const char *format, ...) PT_PRINTF(2, 3);

/* A bar on a terminal, else a line now and then. Short runs show nothing. Times are pt_now()'s. */
typedef struct {
  FILE *log;
  bool terminal, bar_shown;
  double started, next;
} pt_progress;

pt_progress pt_progress_begin(FILE *log, double now);

static inline bool pt_progress_due(const pt_progress *progress, double now) {
  return progress->log && now >= progress->next;
}

/* `done` is the share of the work, from 0 to 1, from which the time left is estimated. */
void pt_progress_show(pt_progress *progress, double now, double done, const char *format, ...)
    PT_PRINTF(4, 5);

/* For a phase of the set-up, between pieces of work that are long beside a look at the clock. */
void pt_progress_tick(pt_progress *progress, int64_t done, int64_t all, const char *doing,
                      const char *what);

void pt_progress_end(pt_progress *progress);
