#include "comm/task.h"

#include <omp.h>
#include <sched.h>

#include "comm/collective.h"
#include "device/guard.h"

static void announce(const pt_context *ctx, const pt_task *task, int part, bool begins) {
  if (task->timer) pt_observe(ctx, task->timer->name, part, begins);
}

static pt_status run_part(const pt_context *ctx, const pt_task *task, int part, atomic_int *begun) {
  announce(ctx, task, part, true);
  if (begun) ++*begun;
  const pt_status status = task->run(task->argument, part);
  announce(ctx, task, part, false);
  return status;
}

static pt_status run_in_turn(const pt_context *ctx, int parts, const pt_task *task) {
  for (int part = 0; part < parts; part++) PT_PASS(run_part(ctx, task, part, NULL));
  return PT_OK;
}

static pt_status run_at_once(const pt_context *ctx, int parts, const pt_task *task) {
  int first_failed = parts;
  pt_status status = PT_OK;
  char message[PT_MESSAGE_SIZE];
  /* A static schedule keeps each part on the thread, and so near the memory, that built it. */
#pragma omp parallel for num_threads(parts) schedule(static, 1)
  for (int part = 0; part < parts; part++) {
    const pt_status mine = run_part(ctx, task, part, NULL);
    if (mine == PT_OK) continue;
#pragma omp critical(pt_task_failure)
    if (part < first_failed) {
      first_failed = part;
      status = mine;
      snprintf(message, sizeof message, "%s", pt_error_message());
    }
  }
  return status == PT_OK ? PT_OK : PT_FAIL(status, "%s", message);
}

pt_status pt_run_parts(pt_context *ctx, int parts, const pt_task *task) {
  const double started = pt_now();
  const pt_status status = parts == 1 || pt_guard_active() ? run_in_turn(ctx, parts, task)
                                                           : run_at_once(ctx, parts, task);
  if (task->timer) pt_timer_add(task->timer, pt_now() - started, task->work);
  return status;
}

pt_status pt_parts_run(pt_context *ctx, pt_part_task *task, void *user) {
  return pt_agree(ctx, pt_run_parts(ctx, pt_part_count(ctx), &(pt_task){task, user}));
}

static void run_beside_errand(pt_context *ctx, int parts, const pt_task *task,
                              const pt_errand *errand) {
  const double started = pt_now();
  double seconds = 0;
  atomic_int begun = 0;
#pragma omp parallel num_threads(parts + 1) reduction(max : seconds)
  {
    /* OpenMP may grant fewer threads than were asked for. */
    const int thread = omp_get_thread_num(), helpers = omp_get_num_threads() - 1;
    if (thread == 0) errand->start(errand->argument);
    if (thread > 0 || helpers == 0) {
      for (int part = thread ? thread - 1 : 0; part < parts; part += helpers ? helpers : 1)
        run_part(ctx, task, part, &begun);
      seconds = pt_now() - started;
    }
    if (thread == 0) {
      /* On a rank with few cores, the launches come first. */
      while (begun < helpers) sched_yield();
      errand->finish(errand->argument);
    }
  }
  if (task->timer) pt_timer_add(task->timer, seconds, task->work);
}

void pt_run_parts_during(pt_context *ctx, int parts, const pt_task *task, const pt_errand *errand) {
  if (ctx->devices > 0 && !pt_guard_active()) {
    run_beside_errand(ctx, parts, task, errand);
    return;
  }
  errand->start(errand->argument);
  pt_run_parts(ctx, parts, task);
  errand->finish(errand->argument);
}
