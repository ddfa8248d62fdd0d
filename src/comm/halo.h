/* The halo's further uses: timers, a pattern that changes, and the way back.
 *
 * A device's values go device -> host -> MPI or the next device's staging -> device. */
#pragma once

#include <partita/halo.h>

#include "comm/layout.h"
#include "comm/task.h"

/* Rising global ids, none of them the part's own. */
typedef struct {
  int64_t *ids;
  int64_t count;
} pt_ghosts;

/* Collective. Takes the ghosts of each local part. */
pt_status pt_halo_create_for_ghosts(pt_context *ctx, const pt_layout *layout,
                                    const pt_ghosts *ghosts, pt_halo **out);

/* Collective. The same for a layout with one part on each rank's host, whatever devices there are.
 */
pt_status pt_halo_create_on_host(pt_context *ctx, const pt_layout *layout, const pt_ghosts *ghosts,
                                 pt_halo **out);

/* Where the senders know who needs what, and that changes: all ghosts follow a part's own values,
 * in no promised order. A part may send a value twice, and to itself, which never leaves its place.
 */
typedef struct {
  int peer;         /* the part that gets the value */
  int32_t position; /* among the sender's own */
} pt_halo_item;

typedef struct {
  const pt_halo_item *items; /* those of one peer side by side */
  int64_t count, owned;
} pt_halo_offer;

/* Local. A value will be at most `widest` doubles. Destroy it after a failure too. */
pt_status pt_halo_create_empty(pt_context *ctx, int parts, int widest, pt_halo **out);

/* Collective. First agrees on `status`. Takes the offer of each local part. */
pt_status pt_halo_replan(pt_halo *halo, const pt_layout *layout, const pt_halo_offer *offers,
                         pt_status status);

/* Local. */
int64_t pt_halo_ghost_count(const pt_halo *halo, int part);

/* Local. The positions, in any order, of the own values that a local part sends. */
const int32_t *pt_halo_sent(const pt_halo *halo, int part, int64_t *count);

/* Tasks around an exchange. None may fail. */
typedef struct {
  pt_task before;  /* must set the values that are sent; or {0} */
  pt_task during;  /* may change no value that is sent, and read no ghost; or {0} */
  pt_task after;   /* sees the new ghosts; or {0} */
  bool no_overlap; /* run `during` only when the values have arrived */
  int width;       /* doubles in a value; 0 means 1 */
  /* Fills a part's outbox, in the order of its offer, where copies of its values will not do. It is
   * given the argument of `before`. */
  void (*pack)(void *argument, int part, double *outbox);
} pt_halo_tasks;

/* Collective. own[k] points to local part k's own values, where that part lives. */
void pt_halo_run(pt_halo *halo, double *const *own, const pt_halo_tasks *tasks);

/* Collective. The way back: adds the `width` words of each ghost to those of the value that it is a
 * copy of, modulo 2^64. */
void pt_halo_add_back(pt_halo *halo, uint64_t *const *own, int width);
