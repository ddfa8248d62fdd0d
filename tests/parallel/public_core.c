/* The core as a solver of a user's own sees it. */
#include <partita/core.h>
#include <partita/loops.h>

#include "support/harness.h"

enum { ITEMS = 41, WIDTH = 3 };

/* A line in which each part wants the items before and after its run. */
typedef struct {
  pt_context *ctx;
  pt_layout *layout;
  pt_halo *halo;
  pt_sums *sums;
  pt_part_buffer **buffers;
  double **own;
  int64_t step;
} line;

static pt_status fill(void *user, int part) {
  const line *l = user;
  const int64_t first = pt_layout_first(l->layout, part), count = pt_layout_length(l->layout, part);
  const pt_exec exec = pt_part_exec(l->ctx, part);
  PT_PASS(
      pt_part_buffer_create(l->ctx, part, count + 2, WIDTH * sizeof(double), &l->buffers[part]));
  double *own = l->own[part] = (double *)pt_part_buffer_data(l->buffers[part]) + WIDTH;
  PT_FOR(&exec, i, WIDTH * count, own[i] = (double)(WIDTH * first + i););
  return PT_OK;
}

static pt_status create(pt_context *ctx, int64_t grain, line *l) {
  const int parts = pt_part_count(ctx);
  const int64_t **ids = ARRAY(const int64_t *, parts);
  int64_t *counts = ARRAY(int64_t, parts);
  *l = (line){ctx, .buffers = ARRAY(pt_part_buffer *, parts), .own = ARRAY(double *, parts)};
  PT_PASS(pt_layout_create(ctx, &PT_LAYOUT_OPTIONS(.total = ITEMS, .grain = grain), &l->layout));
  for (int k = 0; k < parts; k++) {
    const int64_t first = pt_layout_first(l->layout, k),
                  end = first + pt_layout_length(l->layout, k);
    int64_t *wanted = ARRAY(int64_t, 2);
    if (end > first && first > 0) wanted[counts[k]++] = first - 1;
    if (end > first && end < ITEMS) wanted[counts[k]++] = end;
    ids[k] = wanted;
  }
  PT_PASS(pt_parts_run(ctx, fill, l));
  PT_PASS(pt_halo_create(ctx, l->layout,
                         &PT_HALO_OPTIONS(.ids = ids, .counts = counts, .width = WIDTH), &l->halo));
  return pt_sums_create(ctx, 1, &l->sums);
}

static void destroy(const line *l) {
  for (int k = 0; k < pt_part_count(l->ctx); k++) pt_part_buffer_destroy(l->buffers[k]);
  pt_sums_destroy(l->sums);
  pt_halo_destroy(l->halo);
  pt_layout_destroy(l->layout);
}

static void check_items_and_ghosts(const line *l) {
  pt_halo_exchange(l->halo, l->own, NULL, NULL, NULL);
  for (int k = 0; k < pt_part_count(l->ctx); k++) {
    const int64_t first = pt_layout_first(l->layout, k), count = pt_layout_length(l->layout, k);
    double *seen = ARRAY(double, WIDTH *(count + 2));
    CHECK(pt_part_buffer_read(l->buffers[k], 0, count + 2, seen) == PT_OK);
    for (int64_t i = 0; i < WIDTH * (count + 2) && count; i++) {
      const int64_t at = WIDTH * (first - 1) + i;
      CHECK(seen[i] == (double)(at >= 0 && at < (int64_t)WIDTH * ITEMS ? at : 0));
    }
  }
}

TEST(wide_items_reach_their_ghosts) {
  for (int64_t grain = 1; grain < 50; grain += 15) {
    line l;
    MUST(create(ctx, grain, &l));
    check_items_and_ghosts(&l);
    destroy(&l);
  }
}

/* As if it had added 2^30 equal terms, whose digits are all ones. */
static pt_status add_many(void *user, int part) {
  const line *l = user;
  const pt_exec exec = pt_part_exec(l->ctx, part);
  pt_exact *sum = pt_sums_of(l->sums, part);
  PT_SUM(&exec, sum, i, 1, PT_ADD(0, -0x1.fffffffffffffp33););
  PT_FOR(&exec, k, PT_EXACT_WORDS, sum->words[k] *= (int64_t)1 << 30;);
  return PT_OK;
}

TEST(each_part_may_add_a_billion_terms) {
  line l;
  double totals[2];
  MUST(create(ctx, 1, &l));
  MUST(pt_parts_run(ctx, add_many, &l));
  pt_sums_finish(l.sums, 2, totals);
  CHECK(totals[0] == -0x1.fffffffffffffp63 * (double)pt_total(ctx, pt_part_count(ctx)));
  CHECK(isnan(totals[1]));
  destroy(&l);
}

TEST(records_reach_the_owners_of_a_given_cut) {
  int64_t *counts = ARRAY(int64_t, pt_part_count(ctx)), count = 0;
  pt_layout *layout = NULL;
  pt_route *route = NULL;
  const void *records = NULL;
  counts[0] = ctx->rank;
  MUST(pt_layout_create(ctx, &PT_LAYOUT_OPTIONS(.counts = counts), &layout));
  MUST(pt_route_create(ctx, sizeof(int64_t), &route));
  const int64_t total = pt_layout_total(layout);
  CHECK(total == ctx->ranks * (ctx->ranks - 1) / 2 && pt_layout_owner(ctx, layout, total) == -1);
  for (int64_t item = 0; item < total; item++)
    pt_route_add(route, pt_layout_owner(ctx, layout, item), &item);
  MUST(pt_route_deliver(ctx, route, &records, &count));
  CHECK(count == (int64_t)ctx->rank * ctx->ranks);
  for (int64_t k = 0; k < count; k++)
    CHECK(((const int64_t *)records)[k] == pt_layout_first(layout, 0) + k % counts[0]);
  if (ctx->rank == ctx->ranks - 1) pt_route_add(route, ctx->ranks, &total);
  CHECK(pt_route_deliver(ctx, route, &records, &count) == PT_ERR_INPUT &&
        message_has("is for rank"));
  pt_route_destroy(route);
  pt_layout_destroy(layout);
}

static pt_status fail_on_the_last(void *user, int part) {
  const pt_context *ctx = user;
  const bool is_last = ctx->rank == ctx->ranks - 1 && part == pt_part_count(ctx) - 1;
  return is_last ? pt_fail(PT_ERR_NOT_FINITE, "number %d", 7) : PT_OK;
}

TEST(mistakes_are_refused_on_all_ranks) {
  line l;
  pt_layout *layout = NULL;
  pt_halo *halo = NULL;
  const int64_t **ids = ARRAY(const int64_t *, pt_part_count(ctx));
  int64_t *counts = ARRAY(int64_t, pt_part_count(ctx));
  CHECK(pt_parts_run(ctx, fail_on_the_last, ctx) == PT_ERR_NOT_FINITE && message_has("number 7"));
  CHECK(pt_layout_create(ctx, &PT_LAYOUT_OPTIONS(.total = ctx->rank - 1), &layout) == PT_ERR_INPUT);
  if (ctx->ranks > 1)
    CHECK(pt_layout_create(ctx, &PT_LAYOUT_OPTIONS(.total = ctx->rank), &layout) == PT_ERR_INPUT);
  MUST(create(ctx, 1, &l));
  const int64_t wrong[][2] = {
      {ITEMS - 1, ITEMS}, {-1, ITEMS - 1}, {0, ITEMS - 1}, {ITEMS - 1, ITEMS - 1}};
  for (size_t k = 0; k < PT_COUNT_OF(wrong); k++) {
    ids[0] = wrong[k], counts[0] = ctx->rank == 0 ? 2 : 0;
    CHECK(pt_halo_create(ctx, l.layout, &PT_HALO_OPTIONS(.ids = ids, .counts = counts), &halo) ==
          PT_ERR_INPUT);
    CHECK(message_has("cannot be a ghost") && !halo);
  }
  CHECK(pt_part_buffer_write(l.buffers[0], 1, pt_layout_length(l.layout, 0) + 2, wrong) ==
        PT_ERR_INPUT);
  destroy(&l);
}

TEST(running_out_of_memory_fails_all_ranks) {
  bool failed = true;
  for (int64_t after = 0; failed; after++) {
    line l;
    fail_allocation(ctx->rank == ctx->ranks - 1 ? after : -1);
    const pt_status status = create(ctx, 1, &l);
    failed = pt_any(ctx, allocation_failed());
    fail_allocation(-1);
    CHECK(status == (failed ? PT_ERR_MEMORY : PT_OK));
    destroy(&l);
  }
}

#if PT_HAVE_CHECKPOINTS
static void carry(void *user, pt_state *state) {
  line *l = user;
  pt_state_carry(state, &l->step, sizeof l->step);
  pt_state_carry_items(state, "items", l->layout, WIDTH, l->own);
}

static void carry_other_items(void *user, pt_state *state) {
  const line *l = user;
  pt_state_carry_items(state, "others", l->layout, WIDTH, l->own);
}

static void carry_badly(void *user, pt_state *state) {
  const line *l = user;
  const bool is_odd = l->ctx->rank % 2;
  if (l->step == 0) pt_state_carry_items(state, "two words", l->layout, WIDTH, l->own);
  if (l->step == 1) pt_state_carry_items(state, "a", l->layout, is_odd ? 1 : WIDTH, l->own);
  if (l->step == 2) pt_state_carry_items(state, is_odd ? "a" : "b", l->layout, WIDTH, l->own);
  if (l->step == 3) pt_state_carry(state, &(int64_t){is_odd}, sizeof(int64_t));
}

TEST(a_faulty_carrier_is_refused_before_the_first_step) {
  pt_checkpoints *checkpoints = NULL;
  line l;
  MUST(create(ctx, 1, &l));
  MUST(pt_checkpoints_create(ctx, &PT_CHECKPOINT_OPTIONS(.path = test_file(ctx)), &checkpoints));
  for (l.step = 0; l.step < (ctx->ranks > 1 ? 4 : 1); l.step++)
    CHECK(pt_steps_begin(ctx, "line", carry_badly, &l) == PT_ERR_INPUT);
  CHECK(pt_step_end(ctx, "line", carry, &l) == PT_ERR_INPUT && message_has("pt_steps_begin"));
  pt_checkpoints_destroy(checkpoints);
  destroy(&l);
}

TEST(a_state_comes_back_in_another_cut) {
  const volatile sig_atomic_t stop = 1;
  const char *path = test_file(ctx);
  pt_checkpoints *checkpoints = NULL;
  line l;
  MUST(create(ctx, 1, &l));
  l.step = 12;
  MUST(pt_checkpoints_create(ctx, &PT_CHECKPOINT_OPTIONS(.path = path, .stop = &stop),
                             &checkpoints));
  CHECK(pt_steps_begin(ctx, "two words", carry, &l) == PT_ERR_INPUT);
  MUST(pt_steps_begin(ctx, "line", carry, &l));
  CHECK(pt_step_end(ctx, "line", carry, &l) == PT_STOPPED);
  pt_checkpoints_destroy(checkpoints);
  destroy(&l);

  MUST(create(ctx, 16, &l));
  for (int k = 0; k < pt_part_count(ctx); k++)
    MUST(pt_part_buffer_write(l.buffers[k], 1, pt_layout_length(l.layout, k),
                              ARRAY(double, (int64_t)WIDTH *ITEMS)));
  for (int turn = 0; turn < 3; turn++) {
    MUST(pt_checkpoints_create(ctx, &PT_CHECKPOINT_OPTIONS(.restart = path), &checkpoints));
    const pt_status status =
        pt_steps_begin(ctx, turn ? "line" : "other", turn == 1 ? carry_other_items : carry, &l);
    CHECK(turn == 2 ? status == PT_OK : status == PT_ERR_INPUT && message_has("another input"));
    pt_checkpoints_destroy(checkpoints);
  }
  CHECK(l.step == 12);
  check_items_and_ghosts(&l);
  destroy(&l);
}
#endif
