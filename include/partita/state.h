/* Checkpoints for a solver of your own. One function lists its state, and serves for saving and for
 * restarting. Without pt_checkpoints_create, these calls do nothing. */
#pragma once

#include <partita/checkpoint.h>
#include <partita/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_state pt_state;

/** Makes the same calls below on every rank. Their failures show in the call that ran it. */
typedef void pt_state_carrier(void *solver, pt_state *state);

/** Local. Saves or restores what all ranks hold alike. `bytes` is a multiple of 8. */
PT_API void pt_state_carry(pt_state *state, void *value, size_t bytes);

/** Local. A part of the problem, without padding: a restart is refused unless it is the same. */
PT_API void pt_state_require(pt_state *state, const void *value, size_t bytes);

/** Collective. Saves or restores items of `width` doubles. own[k] points to those of part k, in
 * that part's memory. A restart may cut the same total in another way. `name` has up to 31 letters,
 * digits and underscores, and is not "common". */
PT_API void pt_state_carry_items(pt_state *state, const char *name, const pt_layout *layout,
                                 int64_t width, double *const *own);

/** Collective, before the first step. Tries whether the state could be saved, restores it if there
 * is a restart, and starts the clocks. The solver's `name` has up to 15 letters, digits and
 * underscores. */
PT_API pt_status pt_steps_begin(pt_context *ctx, const char *name, pt_state_carrier *carry,
                                void *solver);

/** Collective, after each step. Saves the state if that is due, and gives PT_STOPPED if the run is
 * to end. Most calls cost nothing. */
PT_API pt_status pt_step_end(pt_context *ctx, const char *name, pt_state_carrier *carry,
                             void *solver);

#ifdef __cplusplus
}
#endif
