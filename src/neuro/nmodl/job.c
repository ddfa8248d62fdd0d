#include "neuro/nmodl/job.h"

#include <string.h>

enum { MOST_STEPS = 20000000, BYTES_PER_STEP = 8, FIRST_CAPACITY = 4 };

void pt_job_abandon(pt_job *job, pt_status status) {
  job->status = status;
  longjmp(job->escape, 1);
}

void pt_job_spend(pt_job *job, int64_t steps) {
  job->effort += steps;
  if (job->effort > MOST_STEPS)
    PT_REJECT(job, "the mechanism is too large once its loops and calls are written out; use "
                   "shorter loops and arrays");
}

void *pt_job_take(pt_job *job, int64_t count, size_t size) {
  pt_job_spend(job, 4 + count * (int64_t)size / BYTES_PER_STEP);
  void *memory = pt_arena_alloc(&job->arena, count, size);
  if (!memory) pt_job_abandon(job, PT_ERR_MEMORY);
  return memory;
}

void *pt_job_copy(pt_job *job, const void *items, int64_t count, size_t size) {
  return memcpy(pt_job_take(job, count, size), items, (size_t)count * size);
}

void *pt_job_make_room(pt_job *job, void *items, int count, size_t size) {
  if (!items) return pt_job_take(job, FIRST_CAPACITY, size);
  const bool is_full = count >= FIRST_CAPACITY && (count & (count - 1)) == 0;
  if (!is_full) return items;
  return memcpy(pt_job_take(job, 2 * (int64_t)count, size), items, (size_t)count * size);
}
