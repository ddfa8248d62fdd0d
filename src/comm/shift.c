#include "comm/shift.h"

#include <string.h>

pt_shift_counts pt_shift_counts_of(const pt_layout *from, const pt_layout *to) {
  const int64_t before = pt_max(0, pt_min(from->begin, to->end) - to->begin);
  const int64_t after = pt_max(0, to->end - pt_max(from->end, to->begin));
  const int64_t kept = pt_layout_count(to) - before - after;
  return (pt_shift_counts){before, kept, after, kept ? to->begin + before - from->begin : 0};
}

typedef struct {
  int rank, count;
  int64_t begin;
} run;

/* The items from `begin` on, and before `end`, that one rank holds in `layout`. */
static run run_at(const pt_context *ctx, const pt_layout *layout, int64_t begin, int64_t end) {
  if (begin >= end) return (run){0};
  const int rank = pt_layout_rank_of(ctx, layout, begin);
  return (run){rank, (int)(pt_min(end, pt_layout_rank_start(layout, rank + 1)) - begin), begin};
}

void pt_shift_edges(pt_context *ctx, const pt_layout *from, const pt_layout *to, size_t item_size,
                    const void *old_items, void *before, void *after) {
  MPI_Datatype item = pt_item_type(item_size);
  MPI_Request *request = ctx->requests;

  for (run in = run_at(ctx, from, to->begin, to->end); in.count;
       in = run_at(ctx, from, in.begin + in.count, to->end)) {
    if (in.rank == ctx->rank) continue;
    const bool lower = in.rank < ctx->rank;
    const int64_t at = in.begin - (lower ? to->begin : pt_max(from->end, to->begin));
    MPI_Irecv((char *)(lower ? before : after) + (size_t)at * item_size, in.count, item, in.rank,
              PT_TAG_SHIFT, ctx->comm, request++);
  }
  for (run out = run_at(ctx, to, from->begin, from->end); out.count;
       out = run_at(ctx, to, out.begin + out.count, from->end)) {
    if (out.rank == ctx->rank) continue;
    MPI_Isend((const char *)old_items + (size_t)(out.begin - from->begin) * item_size, out.count,
              item, out.rank, PT_TAG_SHIFT, ctx->comm, request++);
    pt_count_sent(ctx, (size_t)out.count * item_size);
  }
  MPI_Waitall((int)(request - ctx->requests), ctx->requests, MPI_STATUSES_IGNORE);
  MPI_Type_free(&item);
}

void pt_shift(pt_context *ctx, const pt_layout *from, const pt_layout *to, size_t item_size,
              const void *old_items, void *new_items) {
  const pt_shift_counts counts = pt_shift_counts_of(from, to);
  char *after =
      counts.after ? (char *)new_items + (size_t)(counts.before + counts.kept) * item_size : NULL;
  pt_shift_edges(ctx, from, to, item_size, old_items, new_items, after);
  if (counts.kept)
    memcpy((char *)new_items + (size_t)counts.before * item_size,
           (const char *)old_items + (size_t)counts.kept_at * item_size,
           (size_t)counts.kept * item_size);
}
