/* Moves an array from one layout to another of the same items: a halo whose pattern is two runs. */
#pragma once

#include "comm/layout.h"

/* A rank's new run is `before` items from lower ranks, `kept` of its own from position `kept_at`
 * of the old run, and `after` items from higher ranks. */
typedef struct {
  int64_t before, kept, after, kept_at;
} pt_shift_counts;

/* Local. */
pt_shift_counts pt_shift_counts_of(const pt_layout *from, const pt_layout *to);

/* Collective. Receives only what is foreign, for an array too large to copy. */
void pt_shift_edges(pt_context *ctx, const pt_layout *from, const pt_layout *to, size_t item_size,
                    const void *old_items, void *before, void *after);

/* Collective. The two arrays are distinct. */
void pt_shift(pt_context *ctx, const pt_layout *from, const pt_layout *to, size_t item_size,
              const void *old_items, void *new_items);
