/* Copies of other parts' items, called ghosts: planned once, and refreshed often.
 *
 * A part keeps its ghosts on both sides of its own items, so that the array is in global order:
 *
 *     [ghosts with lower ids][own items][ghosts with higher ids]
 *                             ^ the pointer that an exchange is given
 *
 * A part's own item is never its ghost, so a periodic stencil must look up where an image lies. */
#pragma once

#include <partita/layout.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_halo pt_halo;

typedef struct {
  size_t size;
  const int64_t *const *ids; /**< for each of this rank's parts: its ghosts' ids, rising */
  const int64_t *counts;     /**< for each: how many those are */
  int64_t width;             /**< doubles in an item. Default: 1 */
} pt_halo_options;
#define PT_HALO_OPTIONS(...) ((pt_halo_options){.size = sizeof(pt_halo_options), __VA_ARGS__})

/** Collective. Keeps neither the layout nor the ids. On failure `*out` is NULL. */
PT_API pt_status pt_halo_create(pt_context *ctx, const pt_layout *layout,
                                const pt_halo_options *options, pt_halo **out);

/** Local. Accepts NULL. */
PT_API void pt_halo_destroy(pt_halo *halo);

/** Launches a part's kernels. It cannot fail. */
typedef void pt_halo_task(void *user, int part);

/** Collective. Refreshes all ghosts. own[k] points to the own items of part k, in that part's
 * memory. While they travel, each part runs `during`, which may read no ghost and change no own
 * item; then it runs `after`. Either may be NULL. If a transfer fails, all later sums are NaN. */
PT_API void pt_halo_exchange(pt_halo *halo, double *const *own, pt_halo_task *during,
                             pt_halo_task *after, void *user);

#ifdef __cplusplus
}
#endif
