/* Agreement, layouts, and the exchanges, against what each rank can work out for itself. */
#include <stdlib.h>

#include "comm/directory.h"
#include "comm/halo.h"
#include "comm/route.h"
#include "comm/shift.h"
#include "comm/sum.h"
#include "device/scan.h"
#include "support/harness.h"
#include <partita/digest.h>

TEST(the_lowest_failing_rank_speaks_for_all) {
  const int first = ctx->ranks / 2;
  pt_status mine = PT_OK;
  if (ctx->rank == first) mine = PT_FAIL(PT_ERR_OUTPUT, "the first");
  if (ctx->rank > first) mine = PT_FAIL(PT_ERR_INPUT, "a later one");
  CHECK(pt_agree(ctx, mine) == PT_ERR_OUTPUT);
  CHECK(strcmp(pt_error_message(), "the first") == 0);
  CHECK(pt_agree(ctx, PT_OK) == PT_OK);
}

static pt_status fail_from_part_two(void *argument, int part) {
  (void)argument;
  return part < 2 ? PT_OK : PT_FAIL(PT_ERR_MEMORY, "part %d", part);
}

TEST(the_lowest_failing_part_speaks_for_its_rank) {
  CHECK(pt_run_parts(ctx, 4, &(pt_task){.run = fail_from_part_two}) == PT_ERR_MEMORY);
  CHECK(strcmp(pt_error_message(), "part 2") == 0);
}

TEST(devices_that_are_not_there_are_an_error_on_all_ranks) {
  pt_context *other = ctx;
  const int devices = ctx->rank == ctx->ranks - 1 ? ctx->node_devices + 1 : PT_HOST_ONLY;
  CHECK(pt_context_create(MPI_COMM_WORLD, &PT_CONTEXT_OPTIONS(.devices = devices), &other) ==
        PT_ERR_INPUT);
  CHECK(other == NULL && message_has("device"));
}

TEST(weighted_runs_are_balanced_and_cut_at_the_grain) {
  enum { TOTAL = 3001, GRAIN = 16, HEAVIEST = 40 };
  int64_t *before = ARRAY(int64_t, TOTAL + 1), *mine = ARRAY(int64_t, TOTAL + 1);
  for (int k = 0; k < TOTAL; k++)
    before[k + 1] = before[k] + 1 + random_below(k < 500 ? HEAVIEST : 3);
  pt_layout given = {0}, layout = {0};
  MUST(pt_layout_even(ctx, TOTAL, 1, 1, &given));
  for (int64_t k = given.begin; k <= given.end; k++)
    mine[k - given.begin] = before[k] - before[given.begin];
  MUST(pt_layout_weighted(ctx, &given, mine, 1 + ctx->rank % 2, GRAIN, &layout));

  CHECK(layout.parts == ctx->ranks + ctx->ranks / 2 && layout.start[0] == 0 &&
        layout.total == TOTAL);
  for (int part = 0; part < layout.parts; part++) {
    const int64_t weight = before[layout.start[part + 1]] - before[layout.start[part]];
    CHECK(layout.start[part] % GRAIN == 0);
    CHECK(llabs(weight - before[TOTAL] / layout.parts) <= (int64_t)(GRAIN + 1) * HEAVIEST);
  }
  for (int64_t item = 0; item < TOTAL; item++)
    CHECK(pt_layout_owns(&layout, item) == (pt_layout_rank_of(ctx, &layout, item) == ctx->rank));
  pt_layout_clear(&given);
  pt_layout_clear(&layout);
}

TEST(a_shift_keeps_the_global_order) {
  for (int trial = 0; trial < 20; trial++) {
    int64_t count = 0;
    for (int rank = 0; rank < ctx->ranks; rank++) {
      const int64_t drawn = random_below(3) ? random_below(300) : 0;
      if (rank == ctx->rank) count = drawn;
    }
    pt_layout from = {0}, to = {0};
    MUST(pt_layout_from_counts(ctx, count, &from));
    MUST(pt_layout_even(ctx, from.total, 2, 64, &to));
    int64_t *old = ARRAY(int64_t, count), *moved = ARRAY(int64_t, pt_layout_count(&to));
    for (int64_t k = 0; k < count; k++) old[k] = 1000 + from.begin + k;
    pt_shift(ctx, &from, &to, sizeof *old, old, moved);
    for (int64_t item = to.begin; item < to.end; item++)
      CHECK(moved[item - to.begin] == 1000 + item);
    pt_layout_clear(&from);
    pt_layout_clear(&to);
  }
}

TEST(a_route_delivers_by_sender_and_then_in_order) {
  pt_route route = {.record_size = sizeof(int64_t)};
  int64_t *expected = ARRAY(int64_t, 5000L * ctx->ranks);
  for (int round = 0; round < 10; round++) {
    int64_t count = 0;
    for (int sender = 0; sender < ctx->ranks; sender++)
      for (int64_t left = random_below(3) ? random_below(5000) : 0; left > 0; left--) {
        const int64_t record = (int64_t)random_bits();
        const int owner = (int)random_below(1 + round % ctx->ranks);
        if (sender == ctx->rank) pt_route_add(&route, owner, &record);
        if (owner == ctx->rank) expected[count++] = record;
      }
    MUST(pt_route_exchange(ctx, &route, PT_OK));
    REQUIRE(route.received.count == count);
    CHECK(memcmp(route.received.items, expected, (size_t)count * sizeof *expected) == 0);
  }
  pt_route_clear(&route);
}

static pt_status do_nothing(void *argument, int part) {
  (void)argument, (void)part;
  return PT_OK;
}

enum { HALO_ITEMS = 1500 };

/* Fills a part's array with its ids, and -1 for its ghosts. */
static double *create_values(const pt_place *place, const int64_t *run, const pt_ghosts *ghosts,
                             pt_buffer *buffer) {
  const int64_t lower = pt_count_below(ghosts->ids, ghosts->count, run[0]);
  double *values = ARRAY(double, HALO_ITEMS);
  for (int64_t k = 0; k < HALO_ITEMS; k++) values[k] = -1;
  for (int64_t id = run[0]; id < run[1]; id++) values[lower + id - run[0]] = (double)id;
  MUST(pt_buffer_create_from(buffer, place, values, HALO_ITEMS, sizeof *values));
  return (double *)buffer->data + lower;
}

static void check_halo(pt_context *ctx, int64_t grain, int64_t one_in, bool no_overlap) {
  const int parts = pt_part_count(ctx);
  pt_layout layout = {0};
  MUST(pt_layout_even(ctx, HALO_ITEMS, parts, grain, &layout));
  pt_ghosts *ghosts = ARRAY(pt_ghosts, parts);
  pt_buffer *buffers = ARRAY(pt_buffer, parts);
  double **own = ARRAY(double *, parts), *values = ARRAY(double, HALO_ITEMS);
  for (int k = 0; k < parts; k++) {
    const int64_t *run = layout.start + layout.first_local + k;
    ghosts[k].ids = ARRAY(int64_t, HALO_ITEMS);
    for (int64_t id = 0; id < HALO_ITEMS; id++)
      if ((id < run[0] || id >= run[1]) && pt_mix(id * 64 + layout.first_local + k) % one_in == 0)
        ghosts[k].ids[ghosts[k].count++] = id;
    const pt_place place = pt_place_of(ctx, k);
    own[k] = create_values(&place, run, &ghosts[k], &buffers[k]);
  }

  pt_halo *halo = NULL;
  const pt_task idle = {.run = do_nothing};
  MUST(pt_halo_create_for_ghosts(ctx, &layout, ghosts, &halo));
  pt_halo_run(halo, own, &(pt_halo_tasks){idle, idle, idle, no_overlap});
  for (int k = 0; k < parts; k++) {
    const int64_t *run = layout.start + layout.first_local + k;
    pt_download(&buffers[k].place, values, buffers[k].data, HALO_ITEMS * sizeof *values);
    for (int64_t g = 0; g < ghosts[k].count; g++)
      CHECK(values[ghosts[k].ids[g] < run[0] ? g : g + run[1] - run[0]] ==
            (double)ghosts[k].ids[g]);
    pt_buffer_destroy(&buffers[k]);
  }
  pt_halo_destroy(halo);
  pt_layout_clear(&layout);
}

TEST(a_halo_brings_each_ghost_its_owners_value) {
  check_halo(ctx, 1, 7, false);
  check_halo(ctx, 1, 400, true);
  check_halo(ctx, 1, 1, false);
  check_halo(ctx, 1024, 3, false);
}

enum { OWNED = 50, WIDEST = 3, MOST_OFFERED = 70, ROOM = 4000 };

/* What one part offers another in a round. Any rank can work it out. */
static int64_t offered_count(int round, int from, int to) {
  const uint64_t bits = pt_mix(1 + round + 64L * from + 4096L * to);
  return round == 2 || bits % 3 == 0 ? 0 : (int64_t)(bits / 3 % MOST_OFFERED);
}

static int32_t offered_position(int round, int to, int64_t k) {
  return (int32_t)(pt_mix(1 + round + 64L * to + 4096 * k) % OWNED);
}

static pt_halo_offer make_offer(int round, int from, int parts) {
  pt_halo_item *items = ARRAY(pt_halo_item, (int64_t)parts * MOST_OFFERED);
  int64_t count = 0;
  for (int to = parts - 1; to >= 0; to--)
    for (int64_t k = 0; k < offered_count(round, from, to); k++)
      items[count++] = (pt_halo_item){to, offered_position(round, to, k)};
  return (pt_halo_offer){items, count, OWNED};
}

/* Each double holds its own number among those of all parts. Ghosts come in no promised order. */
static void check_offered_ghosts(int round, int to, int parts, int width, const double *ghosts,
                                 int64_t count) {
  const int64_t all = (int64_t)parts * OWNED;
  int *awaited = ARRAY(int, all);
  for (int from = 0; from < parts; from++)
    for (int64_t k = 0; k < offered_count(round, from, to); k++)
      awaited[from * OWNED + offered_position(round, to, k)]++;
  for (int64_t g = 0; g < count; g++) {
    const int64_t item = (int64_t)ghosts[g * width] / width;
    if (CHECK(item >= 0 && item < all)) awaited[item]--;
    for (int k = 0; k < width; k++) CHECK(ghosts[g * width + k] == (double)(item * width + k));
  }
  for (int64_t item = 0; item < all; item++) CHECK(awaited[item] == 0);
}

TEST(an_offered_halo_delivers_each_new_pattern) {
  const int parts = pt_part_count(ctx);
  pt_layout layout = {0};
  pt_halo *halo = NULL;
  pt_halo_offer *offers = ARRAY(pt_halo_offer, parts);
  pt_buffer *buffers = ARRAY(pt_buffer, parts);
  double **own = ARRAY(double *, parts), *values = ARRAY(double, ROOM);
  MUST(pt_layout_even(ctx, 1000, parts, 1, &layout));
  MUST(pt_halo_create_empty(ctx, parts, WIDEST, &halo));
  for (int round = 0; round < 6; round++) {
    const int width = 1 + round / 2;
    for (int k = 0; k < parts; k++) {
      const int part = layout.first_local + k;
      const pt_place place = pt_place_of(ctx, k);
      offers[k] = make_offer(round, part, layout.parts);
      for (int at = 0; at < ROOM; at++)
        values[at] = at < OWNED * width ? part * OWNED * width + at : -WIDEST;
      MUST(pt_buffer_assign(&buffers[k], &place, values, ROOM, sizeof *values));
      own[k] = buffers[k].data;
    }
    MUST(pt_halo_replan(halo, &layout, offers, PT_OK));
    pt_halo_run(halo, own, &(pt_halo_tasks){.width = width});
    for (int k = 0; k < parts; k++) {
      pt_download(&buffers[k].place, values, own[k], ROOM * sizeof *values);
      check_offered_ghosts(round, layout.first_local + k, layout.parts, width,
                           values + (int64_t)OWNED * width, pt_halo_ghost_count(halo, k));
    }
  }
  for (int k = 0; k < parts; k++) pt_buffer_destroy(&buffers[k]);
  pt_halo_destroy(halo);
  pt_layout_clear(&layout);
}

TEST(a_directory_answers_for_published_keys_alone) {
  enum { KEYS = 500, QUESTIONS = 800 };
  pt_directory directory = PT_DIRECTORY(2 * sizeof(int64_t));
  int64_t *keys = ARRAY(int64_t, KEYS), *answers = ARRAY(int64_t, 2L * QUESTIONS);
  for (int64_t k = 0; k < KEYS; k++) {
    keys[k] = k < 10 ? k - 5 : (int64_t)random_bits();
    if (random_below(ctx->ranks) == ctx->rank && k % 4)
      pt_directory_publish(ctx, &directory, keys[k], (int64_t[]){k, ~k});
  }
  const int64_t asked = ctx->rank == 1 ? 0 : QUESTIONS;
  for (int64_t slot = 0; slot < asked; slot++) {
    answers[2 * slot] = answers[2 * slot + 1] = KEYS;
    pt_directory_ask(ctx, &directory, keys[(7 * slot + ctx->rank) % KEYS], slot);
  }
  MUST(pt_directory_answer(ctx, &directory, answers, PT_OK));
  for (int64_t slot = 0; slot < asked; slot++) {
    const int64_t k = (7 * slot + ctx->rank) % KEYS;
    CHECK(answers[2 * slot] == (k % 4 ? k : KEYS) && answers[2 * slot + 1] == (k % 4 ? ~k : KEYS));
  }

  directory = PT_DIRECTORY(2 * sizeof(int64_t));
  pt_directory_ask(ctx, &directory, 1, 0);
  const pt_status mine = ctx->rank == ctx->ranks - 1 ? PT_FAIL(PT_ERR_INPUT, "earlier") : PT_OK;
  CHECK(pt_directory_answer(ctx, &directory, answers, mine) == PT_ERR_INPUT);
}

TEST(a_scan_gives_the_sums_before) {
  const int64_t counts[] = {0, 1, 2, 63, 64, 65, 255, 256, 257, 1023, 1024, 1025, 70001, 5};
  const pt_place place = pt_place_of(ctx, 0);
  pt_buffer buffer = {0}, scratch = {0};
  for (size_t trial = 0; trial < PT_COUNT_OF(counts); trial++) {
    const int64_t count = counts[trial];
    int32_t *numbers = ARRAY(int32_t, count + 1), *sums = ARRAY(int32_t, count + 1), sum = 0;
    for (int64_t k = 0; k <= count; k++) numbers[k] = (int32_t)random_below(100);
    MUST(pt_buffer_assign(&buffer, &place, numbers, count + 1, sizeof *numbers));
    MUST(pt_scan(&place, buffer.data, count, &scratch));
    pt_download(&place, sums, buffer.data, (size_t)(count + 1) * sizeof *sums);
    for (int64_t k = 0; k < count; sum += numbers[k++]) CHECK(sums[k] == sum);
    CHECK(sums[count] == numbers[count]);
  }
  pt_buffer_destroy(&buffer);
  pt_buffer_destroy(&scratch);
}

/* Part k of all adds k + 1, and big and -big twice over, so the total has a closed form. */
static void check_sums(pt_context *ctx, double big) {
  const int parts = pt_part_count(ctx), all = parts * ctx->ranks;
  pt_sums *sums = NULL;
  MUST(pt_sums_create_for_parts(ctx, parts, 2, &sums));
  for (int round = 0; round < 2; round++) {
    for (int k = 0; k < parts; k++) {
      const int number = ctx->rank * parts + k;
      const double extra = (number == 0 ? big : 0) - (number == all - 1 ? big : 0);
      const pt_place place = pt_place_of(ctx, k);
      pt_exact *sum = pt_sums_of(sums, k);
      PT_TEAMS(&place.exec, team, 2, PT_TEAM_FOR(lane, 3, {
        pt_exact_add_atomic(&sum[0], lane == 0 ? number + 1 : extra);
        pt_exact_add_atomic(&sum[1], lane == 0 ? -0.25 : 0);
      }););
    }
    double totals[2];
    pt_sums_finish(sums, 2, totals);
    CHECK(totals[0] == all * (all + 1) && totals[1] == -0.5 * all);
  }
  pt_sums_destroy(sums);
}

TEST(sums_are_exact_over_parts_whatever_the_range) {
  check_sums(ctx, 1e20);
  check_sums(ctx, 1e300);
  check_sums(ctx, 1e-300);
}

TEST(a_digest_sees_order_and_field_but_not_the_cut) {
  const double values[] = {1, 2, 3, 4, 5, 6, 7}, swapped[] = {2, 1, 3, 4, 5, 6, 7};
  const int64_t begin = 7 * ctx->rank / ctx->ranks, end = 7 * (ctx->rank + 1) / ctx->ranks;
  pt_digest digests[4] = {0};
  char texts[4][PT_DIGEST_TEXT_SIZE];
  pt_digest_add(&digests[0], 0, 0, values, ctx->rank == 0 ? 7 : 0);
  pt_digest_add(&digests[1], 0, begin, values + begin, end - begin);
  pt_digest_add(&digests[2], 0, begin, swapped + begin, end - begin);
  pt_digest_add(&digests[3], 1, begin, values + begin, end - begin);
  for (int k = 0; k < 4; k++) pt_digest_finish(ctx, digests[k], texts[k]);
  CHECK(strcmp(texts[0], texts[1]) == 0);
  CHECK(strcmp(texts[0], texts[2]) != 0 && strcmp(texts[0], texts[3]) != 0);
}

TEST(launches_cover_their_range_and_teams_share_scratch) {
  enum { TEAMS = 37, LANES = 200, COUNT = TEAMS * LANES };
  pt_place place = pt_place_of(ctx, 0);
  place.exec.threads = ctx->threads;
  pt_buffer buffer = {0};
  MUST(pt_buffer_create_staged(&buffer, &place, COUNT + 1, sizeof(int64_t)));
  int64_t *there = buffer.data;
  PT_FOR(&place.exec, i, COUNT, there[i] += i;);
  PT_TEAMS(&place.exec, team, TEAMS, {
    int64_t scratch[LANES];
    PT_TEAM_FOR(lane, LANES, scratch[lane] = there[team * LANES + lane];);
    PT_TEAM_FOR(lane, LANES, there[team * LANES + lane] = scratch[LANES - 1 - lane];);
  });
  pt_download(&place, buffer.host, there, (COUNT + 1) * sizeof *there);
  const int64_t *here = buffer.host;
  for (int64_t i = 0; i < COUNT; i++) CHECK(here[i] == i / LANES * LANES + LANES - 1 - i % LANES);
  CHECK(here[COUNT] == 0);
  pt_buffer_destroy(&buffer);
}
