/* Items 0 to total - 1, cut into one run for each part. A run may be empty. Parts are numbered
 * over all ranks, in rank order; "local part k" is part first_local + k. */
#pragma once

#include <partita/layout.h>

#include "base/integers.h"
#include "comm/context.h"

/* Starts as {0}. */
struct pt_layout {
  int parts, first_local, local_parts;
  int64_t total;
  int64_t begin, end;  /* this rank's items */
  int64_t *start;      /* of each part, and the total */
  int64_t *first_part; /* of each rank, and the number of parts */
};

/* Collective. One part for each rank, with as many items as it gives. */
pt_status pt_layout_from_counts(pt_context *ctx, int64_t count, pt_layout *layout);

/* Collective. Each local part has as many items as `counts` says. */
pt_status pt_layout_from_part_counts(pt_context *ctx, const int64_t *counts, int local_parts,
                                     pt_layout *layout);

/* Collective. Equal runs, cut at multiples of `grain`. */
pt_status pt_layout_even(pt_context *ctx, int64_t total, int local_parts, int64_t grain,
                         pt_layout *layout);

/* Collective. Runs of equal weight, cut at multiples of `grain`. This rank knows the weights of its
 * items in `given`: weight_before[k] is that of its first k, up to and including all of them. */
pt_status pt_layout_weighted(pt_context *ctx, const pt_layout *given, const int64_t *weight_before,
                             int local_parts, int64_t grain, pt_layout *layout);

void pt_layout_clear(pt_layout *layout);

static inline int64_t pt_layout_count(const pt_layout *layout) {
  return layout->end - layout->begin;
}

static inline bool pt_layout_owns(const pt_layout *layout, int64_t item) {
  return item >= layout->begin && item < layout->end;
}

/* Where a rank's items begin; `rank` may be the number of ranks. */
static inline int64_t pt_layout_rank_start(const pt_layout *layout, int rank) {
  return layout->start[layout->first_part[rank]];
}

static inline int pt_layout_part_of(const pt_layout *layout, int64_t item) {
  return (int)pt_count_below(layout->start, layout->parts, item + 1) - 1;
}

static inline int pt_layout_rank_of_part(const pt_context *ctx, const pt_layout *layout, int part) {
  return (int)pt_count_below(layout->first_part, ctx->ranks, part + 1) - 1;
}

static inline int pt_layout_rank_of(const pt_context *ctx, const pt_layout *layout, int64_t item) {
  return pt_layout_rank_of_part(ctx, layout, pt_layout_part_of(layout, item));
}
