/* Time and work, added up by name. */
#pragma once

#include <stdint.h>

enum { PT_MAX_TIMERS = 64, PT_TIMER_NAME_SIZE = 32 };

typedef struct {
  double bytes, flops;
} pt_work;

typedef struct {
  char name[PT_TIMER_NAME_SIZE];
  int64_t calls;
  double seconds;
  pt_work work;
} pt_timer;

typedef struct {
  int count;
  pt_timer timers[PT_MAX_TIMERS];
} pt_timers;

/* Seconds on a clock that never goes back. */
double pt_now(void);

/* Finds or adds a timer. When all are taken, the last one counts for any further names. */
pt_timer *pt_timer_named(pt_timers *timers, const char *name);

static inline void pt_timer_add(pt_timer *timer, double seconds, pt_work work) {
  timer->calls++;
  timer->seconds += seconds;
  timer->work.bytes += work.bytes;
  timer->work.flops += work.flops;
}

static inline void pt_timer_stop(pt_timer *timer, double started) {
  pt_timer_add(timer, pt_now() - started, (pt_work){0});
}
