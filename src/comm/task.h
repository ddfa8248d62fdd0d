/* Work on all parts of a rank at once, each on a host thread of its own. Between tasks only the
 * calling thread runs, so drivers are plain sequential code and MPI stays on one thread. */
#pragma once

#include "comm/context.h"

typedef struct {
  pt_status (*run)(void *argument, int part);
  void *argument;
  pt_timer *timer; /* or NULL */
  pt_work work;    /* of all this rank's parts together */
} pt_task;

/* Local. Gives the status and message of the lowest part that failed. */
pt_status pt_run_parts(pt_context *ctx, int parts, const pt_task *task);

/* Communication that the calling thread sees to while a task runs. */
typedef struct {
  void (*start)(void *argument);
  void (*finish)(void *argument);
  void *argument;
} pt_errand;

/* Local. Runs a task that cannot fail, and calls `finish` only once every part has begun. Devices
 * work while the calling thread does both steps. On the host that thread takes a part itself,
 * between them. */
void pt_run_parts_during(pt_context *ctx, int parts, const pt_task *task, const pt_errand *errand);
