/* The speed of a plain copy, which is the yardstick for kernels that are bound by memory. */
#include "base/integers.h"
#include "base/memory.h"
#include "comm/collective.h"
#include "comm/task.h"

enum { TRIALS = 8 };

typedef struct {
  pt_context *ctx;
  int64_t count;     /* of doubles in each array */
  pt_buffer *arrays; /* two for each part */
  int trial;
} copy_job;

static pt_status create_arrays(void *argument, int part) {
  const copy_job *job = argument;
  const pt_place place = pt_place_of(job->ctx, part);
  for (int k = 2 * part; k < 2 * part + 2; k++) {
    PT_PASS(pt_buffer_create(&job->arrays[k], &place, job->count, sizeof(double)));
    double *values = job->arrays[k].data;
    PT_FOR(&place.exec, i, job->count, values[i] = (double)i;);
  }
  return PT_OK;
}

static pt_status copy(void *argument, int part) {
  const copy_job *job = argument;
  const pt_buffer *source = &job->arrays[2 * part + job->trial % 2];
  const double *from = source->data;
  double *to = job->arrays[2 * part + 1 - job->trial % 2].data;
  PT_FOR(&source->place.exec, i, job->count, to[i] = from[i];);
  return PT_OK;
}

pt_status pt_context_copy_rate(pt_context *ctx, int64_t bytes, double *gigabytes_per_second) {
  const int parts = pt_part_count(ctx);
  copy_job job = {.ctx = ctx, .count = pt_max(1, bytes / parts / (int64_t)sizeof(double))};
  *gigabytes_per_second = 0;
  pt_status status = PT_NEW(job.arrays, 2 * (int64_t)parts);
  if (status == PT_OK)
    status = pt_run_parts(ctx, parts, &(pt_task){.run = create_arrays, .argument = &job});
  PT_TRY(pt_agree(ctx, status));

  const double moved = 2 * sizeof(double) * (double)pt_total(ctx, job.count * parts);
  for (; job.trial < TRIALS; job.trial++) {
    const double started = pt_now();
    pt_run_parts(ctx, parts, &(pt_task){.run = copy, .argument = &job});
    const double seconds = pt_largest(ctx, pt_now() - started);
    *gigabytes_per_second = fmax(*gigabytes_per_second, 1e-9 * moved / seconds);
  }
done:
  for (int k = 0; job.arrays && k < 2 * parts; k++) pt_buffer_destroy(&job.arrays[k]);
  pt_free(job.arrays);
  return status;
}
