#include "base/timer.h"

#include <assert.h>
#include <string.h>
#include <time.h>

double pt_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

pt_timer *pt_timer_named(pt_timers *timers, const char *name) {
  for (int k = 0; k < timers->count; k++)
    if (strcmp(timers->timers[k].name, name) == 0) return &timers->timers[k];
  assert(timers->count < PT_MAX_TIMERS); /* names are literals in the source, never input */
  timers->timers[timers->count] = (pt_timer){.name = name};
  return &timers->timers[timers->count++];
}
