/* One file's translation. Its memory is freed together, and a fault leaves it by a long jump. */
#pragma once

#include <setjmp.h>

#include "base/arena.h"

typedef struct {
  const char *path;
  int line; /* that is being worked on */
  pt_arena arena;
  int64_t effort;
  pt_status status;
  jmp_buf escape;
} pt_job;

_Noreturn void pt_job_abandon(pt_job *job, pt_status status);

#define PT_REJECT_AT(job, line, ...) pt_job_abandon(job, PT_REFUSE((job)->path, line, __VA_ARGS__))
#define PT_REJECT(job, ...) PT_REJECT_AT(job, (job)->line, __VA_ARGS__)

static inline void pt_job_check(pt_job *job, pt_status status) {
  if (status != PT_OK) pt_job_abandon(job, status);
}

/* Bounds the time and memory that any file can take. Taking memory counts too. */
void pt_job_spend(pt_job *job, int64_t steps);

/* Zeroed, and never NULL. */
void *pt_job_take(pt_job *job, int64_t count, size_t size);
void *pt_job_copy(pt_job *job, const void *items, int64_t count, size_t size);
#define PT_MAKE(job, type, count) ((type *)pt_job_take(job, count, sizeof(type)))

/* Appends to an array that only ever grew this way. The item is evaluated after the array moves. */
void *pt_job_make_room(pt_job *job, void *items, int count, size_t size);
#define PT_PUSH(job, items, count, ...)                                                            \
  ((items) = (__typeof__(items))pt_job_make_room(job, (void *)(items), count,                      \
                                                 sizeof(__typeof__(*(items)))),                    \
   (items)[count] = (__VA_ARGS__), (count)++)
