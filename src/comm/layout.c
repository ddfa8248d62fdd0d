#include "comm/layout.h"

#include "base/memory.h"
#include "base/options.h"
#include "comm/collective.h"

/* Fills starts[0] to starts[ranks] from each rank's count. */
static void gather_starts(pt_context *ctx, int64_t count, int64_t *starts) {
  MPI_Allgather(&count, 1, MPI_INT64_T, starts + 1, 1, MPI_INT64_T, ctx->comm);
  pt_count_sent(ctx, sizeof count);
  for (int rank = 0; rank < ctx->ranks; rank++) starts[rank + 1] += starts[rank];
}

static pt_status number_parts(pt_context *ctx, int local_parts, pt_layout *layout) {
  *layout = (pt_layout){.parts = (int)pt_total(ctx, local_parts), .local_parts = local_parts};
  pt_status status = PT_NEW(layout->first_part, ctx->ranks + 1);
  if (status == PT_OK) status = PT_NEW(layout->start, layout->parts + 1);
  PT_PASS(pt_agree(ctx, status));
  gather_starts(ctx, local_parts, layout->first_part);
  layout->first_local = (int)layout->first_part[ctx->rank];
  return PT_OK;
}

static pt_status find_own_run(pt_context *ctx, pt_layout *layout) {
  layout->total = layout->start[layout->parts];
  layout->begin = pt_layout_rank_start(layout, ctx->rank);
  layout->end = pt_layout_rank_start(layout, ctx->rank + 1);
  for (int rank = 0; rank < ctx->ranks; rank++) {
    const int64_t count =
        pt_layout_rank_start(layout, rank + 1) - pt_layout_rank_start(layout, rank);
    if (count > INT32_MAX)
      return PT_FAIL(PT_ERR_INPUT,
                     "rank %d would hold %" PRId64 " items, and the limit is %d; use more ranks",
                     rank, count, INT32_MAX);
  }
  return PT_OK;
}

pt_status pt_layout_from_counts(pt_context *ctx, int64_t count, pt_layout *layout) {
  PT_PASS(number_parts(ctx, 1, layout));
  gather_starts(ctx, count, layout->start);
  return find_own_run(ctx, layout);
}

pt_status pt_layout_from_part_counts(pt_context *ctx, const int64_t *counts, int local_parts,
                                     pt_layout *layout) {
  PT_PASS(number_parts(ctx, local_parts, layout));
  for (int k = 0; k < local_parts; k++) layout->start[layout->first_local + k + 1] = counts[k];
  pt_totals(ctx, layout->start, layout->parts + 1);
  for (int part = 0; part < layout->parts; part++) layout->start[part + 1] += layout->start[part];
  return find_own_run(ctx, layout);
}

static int64_t nearest_cut(int64_t item, int64_t grain, int64_t total) {
  const int64_t below = item / grain * grain, step = pt_min(grain, total - below);
  return item - below < step - (item - below) ? below : below + step;
}

pt_status pt_layout_even(pt_context *ctx, int64_t total, int local_parts, int64_t grain,
                         pt_layout *layout) {
  PT_PASS(number_parts(ctx, local_parts, layout));
  for (int part = 1; part <= layout->parts; part++)
    layout->start[part] = nearest_cut(pt_share_start(total, part, layout->parts), grain, total);
  return find_own_run(ctx, layout);
}

pt_status pt_layout_weighted(pt_context *ctx, const pt_layout *given, const int64_t *weight_before,
                             int local_parts, int64_t grain, pt_layout *layout) {
  PT_PASS(number_parts(ctx, local_parts, layout));
  const int64_t count = pt_layout_count(given), mine = weight_before[count];
  const int64_t before = pt_total_before(ctx, mine), all = pt_total(ctx, mine);

  /* Each cut is found by the rank whose weights span it. */
  for (int part = 1; part < layout->parts; part++) {
    const int64_t weight = pt_share_start(all, part, layout->parts) - before;
    if (weight < 0 || weight >= mine) continue;
    const int64_t item = given->begin + pt_count_below(weight_before, count, weight);
    layout->start[part] = nearest_cut(item, grain, given->total);
  }
  MPI_Allreduce(MPI_IN_PLACE, layout->start, layout->parts, MPI_INT64_T, MPI_MAX, ctx->comm);
  pt_count_sent(ctx, (size_t)layout->parts * sizeof *layout->start);
  layout->start[layout->parts] = given->total;
  return find_own_run(ctx, layout);
}

void pt_layout_clear(pt_layout *layout) {
  pt_free(layout->start);
  pt_free(layout->first_part);
  *layout = (pt_layout){0};
}

static pt_status read_options(int parts, const pt_layout_options *given,
                              pt_layout_options *options) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_layout_options"));
  bool is_wrong = options->total < 0 || options->grain < 0 ||
                  (options->counts && (options->total || options->grain));
  for (int k = 0; options->counts && k < parts; k++)
    is_wrong |= options->counts[k] < 0 || options->counts[k] > INT32_MAX;
  if (!is_wrong) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "pt_layout_options is wrong; give a total or counts, from 0 up");
}

pt_status pt_layout_create(pt_context *ctx, const pt_layout_options *given, pt_layout **out) {
  const int parts = pt_part_count(ctx);
  pt_layout_options options = {0};
  pt_layout *layout = NULL;
  pt_status status = PT_NEW(layout, 1);
  PT_TRY(pt_agree(ctx, status == PT_OK ? read_options(parts, given, &options) : status));
  if (!pt_all_same(ctx, options.counts ? UINT64_MAX : (uint64_t)options.total) ||
      !pt_all_same(ctx, (uint64_t)options.grain))
    status =
        PT_FAIL(PT_ERR_INPUT, "the ranks differ in the layout's total or grain; give all the same");
  else if (options.counts) status = pt_layout_from_part_counts(ctx, options.counts, parts, layout);
  else status = pt_layout_even(ctx, options.total, parts, pt_max(options.grain, 1), layout);
done:
  if (status != PT_OK) pt_layout_destroy(layout);
  *out = status == PT_OK ? layout : NULL;
  return status;
}

void pt_layout_destroy(pt_layout *layout) {
  if (layout) pt_layout_clear(layout);
  pt_free(layout);
}

int64_t pt_layout_total(const pt_layout *layout) { return layout->total; }

int64_t pt_layout_first(const pt_layout *layout, int part) {
  return layout->start[layout->first_local + part];
}

int64_t pt_layout_length(const pt_layout *layout, int part) {
  return pt_layout_first(layout, part + 1) - pt_layout_first(layout, part);
}

int pt_layout_owner(const pt_context *ctx, const pt_layout *layout, int64_t item) {
  return item >= 0 && item < layout->total ? pt_layout_rank_of(ctx, layout, item) : -1;
}
