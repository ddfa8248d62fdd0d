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

void pt_progress_end(pt_progress *progress);
