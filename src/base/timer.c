#include "base/timer.h"

#include <stdio.h>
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
  if (timers->count == PT_MAX_TIMERS) return &timers->timers[PT_MAX_TIMERS - 1];
  pt_timer *timer = &timers->timers[timers->count++];
  snprintf(timer->name, sizeof timer->name, "%s", name);
  return timer;
}
