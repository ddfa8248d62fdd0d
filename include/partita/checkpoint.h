/* Saving a run as it goes, and going on from there. docs/checkpoints.md describes the files. */
#pragma once

#include <partita/context.h>
#include <signal.h>

#ifdef __cplusplus
extern "C" {
#endif

/** While it exists, the context's solver is saved now and then. Create it before that solver. */
typedef struct pt_checkpoints pt_checkpoints;

typedef struct {
  size_t size;
  const char *path;    /**< where to save. Default: nowhere */
  const char *restart; /**< a checkpoint to go on from; it may be `path` */
  double every;        /**< seconds between two checkpoints. Default: 600 */
  double max_seconds;  /**< save and stop this long after the first run began. Default: never */
  const volatile sig_atomic_t *stop; /**< save and stop once this is not 0 on any rank */
} pt_checkpoint_options;
#define PT_CHECKPOINT_OPTIONS(...)                                                                 \
  ((pt_checkpoint_options){.size = sizeof(pt_checkpoint_options), __VA_ARGS__})

/** Collective. Tests that `path` can be written, and reads and checks `restart`. All ranks give the
 * same paths. On failure `*out` is NULL.
 *
 * A call that saves and stops gives PT_STOPPED. To go on, make the same calls with the same input
 * in a new solver: cg takes the restart in its first solve, neuro and qmc as they are created, and
 * md as its commands reach the run that was saved. */
PT_API pt_status pt_checkpoints_create(pt_context *ctx, const pt_checkpoint_options *options,
                                       pt_checkpoints **out);

/** Local. Accepts NULL. */
PT_API void pt_checkpoints_destroy(pt_checkpoints *checkpoints);

#ifdef __cplusplus
}
#endif
