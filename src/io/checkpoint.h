/* What a solver does about checkpoints. Each call also works for a context that keeps none.
 *
 * To save, it asks between its steps whether one is due, fills a snapshot, and hands that over. To
 * restart, it sets itself up as usual while its journals are mute, takes its state from the
 * snapshot, and ends the restart. */
#pragma once

#include <partita/checkpoint.h>

#include "io/growing.h"
#include "io/snapshot.h"

struct pt_checkpoints {
  pt_context *ctx;
  pt_checkpoint_options options;
  char *path, *restart_path;
  pt_growing_files files;

  double began, saved_at, polled_at;
  int64_t stride, steps_left; /* between two polls, and until the next */
  bool stops;

  bool is_restarting;
  pt_snapshot restart;
};

/* Local. As a loop over steps begins. */
void pt_checkpoint_begin_steps(const pt_context *ctx);

/* Local. The most steps that may pass before the next call of pt_checkpoint_is_due. */
static inline int64_t pt_checkpoint_patience(const pt_context *ctx) {
  return ctx->checkpoints && ctx->checkpoints->path ? ctx->checkpoints->steps_left : INT64_MAX;
}

/* Collective, after so many more steps. The ranks confer only about twenty times a second. */
bool pt_checkpoint_is_due(pt_context *ctx, int64_t steps);

/* Fills a snapshot, and may be collective. Its status need not be the same on all ranks. */
typedef pt_status pt_snapshot_taker(void *solver, pt_snapshot *shot);

/* Collective. Gives PT_STOPPED if the run is to end here. */
pt_status pt_checkpoint_save(pt_context *ctx, const char *name, pt_snapshot_taker *take,
                             void *solver);

/* Local. The snapshot to go on from, until the restart has ended; else NULL. */
static inline pt_snapshot *pt_restart_of(const pt_context *ctx) {
  return ctx->checkpoints && ctx->checkpoints->is_restarting ? &ctx->checkpoints->restart : NULL;
}

/* Local. Refuses another solver's checkpoint. */
pt_status pt_restart_begin(const pt_context *ctx, const char *name);

/* Collective. Agrees on `status`, and refuses a checkpoint whose tape does not fit. */
pt_status pt_restart_check(pt_context *ctx, pt_status status);

/* Collective. The same, once all is read. Then the journals go on from where they were. */
pt_status pt_restart_end(pt_context *ctx, pt_status status);
