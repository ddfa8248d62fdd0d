/* pt_md_find_neighbors against brute force, and what it refuses. */
#include <math.h>
#include <partita/md.h>

#include "support/scenes.h"

/* A run of the points, which may be empty. Some are moved out of the box. */
static pt_md_points take_share(const pt_context *ctx, const scene *world, int64_t *first) {
  int64_t end = 0;
  for (int rank = 0, at = 0; rank < ctx->ranks; rank++) {
    const int64_t left = world->count - at, drawn = random_below(3) ? random_below(left + 1) : 0;
    if (rank == ctx->rank) *first = at;
    at += (int)(rank == ctx->ranks - 1 ? left : drawn);
    if (rank == ctx->rank) end = at;
  }
  double *positions = ARRAY(double, 3 * world->count);
  for (int64_t i = 0; i < world->count; i++) {
    int shift[3] = {0};
    for (int k = 0; k < 3 && i % 5 == 0; k++) shift[k] = (int)random_below(7) - 3;
    memcpy(&positions[3 * i], world->positions[i], sizeof world->positions[i]);
    shift_by_edges(world, shift, &positions[3 * i]);
  }
  const int64_t limit = world->partner_limit;
  pt_md_points points =
      PT_MD_POINTS(.count = end - *first, .positions = positions + 3 * *first,
                   .ids = world->ids + *first, .cutoff = world->cutoff, .partner_limit = limit,
                   .partners = world->partners + *first * limit,
                   .marks = world->marks + *first * limit);
  memcpy(points.lengths, world->lengths, sizeof points.lengths);
  memcpy(points.tilts, world->tilts, sizeof points.tilts);
  return points;
}

/* Gives the number of marked entries. */
static int64_t check_scene(pt_context *ctx, const scene *world, double tolerance) {
  int64_t first = 0, marked = 0;
  const pt_md_points points = take_share(ctx, world, &first);
  pt_md_neighbors *lists = NULL;
  MUST(pt_md_find_neighbors(ctx, &points, &lists));
  REQUIRE(lists->count == points.count && lists->starts[0] == 0);
  for (int64_t i = 0; i < points.count; i++) {
    int64_t count = 0;
    const neighbor *expected = neighbors_of(world, first + i, &count);
    if (!CHECK(lists->starts[i + 1] - lists->starts[i] == count)) continue;
    for (int64_t n = 0, at = lists->starts[i]; n < count; n++, at++) {
      CHECK(lists->ids[at] == world->ids[expected[n].point]);
      CHECK(lists->marks[at] == expected[n].mark);
      for (int k = 0; k < 3; k++)
        CHECK(fabs(lists->separations[3 * at + k] - expected[n].separation[k]) <= tolerance);
      marked += expected[n].mark != 0;
    }
  }
  pt_md_neighbors_destroy(lists);
  return marked;
}

static void check_scenes(pt_context *ctx, double grain, double tolerance) {
  int64_t marked = 0;
  for (int trial = 0; trial < 3 * SCENE_KINDS; trial++) {
    const scene world = random_scene(trial % SCENE_KINDS, grain);
    marked += check_scene(ctx, &world, tolerance);
  }
  CHECK(pt_total(ctx, marked) > 100);
}

TEST(lists_are_those_of_brute_force) { check_scenes(ctx, 0x1p-60, 1e-13); }
TEST(lists_are_exact_where_distances_are) { check_scenes(ctx, 0x1p-20, 0); }
TEST(ties_at_the_cutoff_and_between_images_all_count) { check_scenes(ctx, 0.25, 0); }

TEST(ids_are_counted_in_rank_order_by_default) {
  const double positions[] = {2 * ctx->rank, 0, 0, 2 * ctx->rank + 1, 0, 0};
  pt_md_neighbors *lists = NULL;
  MUST(pt_md_find_neighbors(ctx, &PT_MD_POINTS(.count = 2, .positions = positions, .cutoff = 1),
                            &lists));
  const int64_t entries = 4 - (ctx->rank == 0) - (ctx->rank == ctx->ranks - 1);
  CHECK(lists->starts[2] == entries);
  for (int64_t k = 0; k < 2; k++)
    for (int64_t at = lists->starts[k]; at < lists->starts[k + 1]; at++)
      CHECK(lists->ids[at] == 2L * ctx->rank + k + 1 + (int64_t)lists->separations[3 * at]);
  pt_md_neighbors_destroy(lists);
}

static bool is_refused(pt_context *ctx, const pt_md_points *points, const char *phrase) {
  pt_md_neighbors *lists = &(pt_md_neighbors){0};
  return pt_md_find_neighbors(ctx, points, &lists) == PT_ERR_INPUT && !lists && message_has(phrase);
}

/* Spoils the points of the last rank alone. */
#define CHECK_REFUSAL(change, phrase)                                                              \
  do {                                                                                             \
    pt_md_points points = good;                                                                    \
    if (ctx->rank == ctx->ranks - 1) (change);                                                     \
    CHECK(is_refused(ctx, &points, phrase));                                                       \
  } while (0)

TEST(wrong_points_on_one_rank_are_refused_on_all) {
  const double positions[] = {0, 0, 0, 1, 1, 1}, not_finite[] = {0, 0, 0, 1, NAN, 1};
  const int64_t partners[] = {2, 1}, twice[] = {1, 1}, from_zero[] = {0, 99};
  const int64_t too_large[] = {99, (1LL << 53) + 1}, negative[] = {-2, 1};
  const uint8_t marks[] = {1, 1}, wrong_marks[] = {1, 4};
  const pt_md_points good =
      PT_MD_POINTS(.count = 2, .positions = positions, .cutoff = 1, .lengths = {3, 3, 0},
                   .partner_limit = 1, .partners = partners, .marks = marks);
  CHECK_REFUSAL(points.size = 0, "size");
  CHECK_REFUSAL(points.count = -1, "count");
  CHECK_REFUSAL(points.positions = NULL, "positions");
  CHECK_REFUSAL(points.positions = not_finite, "not finite");
  CHECK_REFUSAL(points.ids = twice, "two atoms");
  CHECK_REFUSAL(points.ids = from_zero, "an id");
  CHECK_REFUSAL(points.ids = too_large, "an id");
  CHECK_REFUSAL(points.cutoff = 0, "cutoff");
  CHECK_REFUSAL(points.cutoff = NAN, "cutoff");
  CHECK_REFUSAL(points.cutoff = INFINITY, "cutoff");
  CHECK_REFUSAL(points.lengths[0] = -1, "length");
  CHECK_REFUSAL(points.lengths[0] = INFINITY, "box");
  CHECK_REFUSAL(points.tilts[2] = 1, "tilt");
  CHECK_REFUSAL(points.partner_limit = -1, "partner_limit");
  CHECK_REFUSAL(points.marks = NULL, "marks");
  CHECK_REFUSAL(points.marks = wrong_marks, "mark");
  CHECK_REFUSAL(points.partners = negative, "partner");
  if (ctx->ranks > 1) CHECK_REFUSAL(points.cutoff = 2, "different");
  CHECK(is_refused(ctx, NULL, "cutoff"));
}

TEST(any_allocation_may_fail) {
  const scene world = random_scene(SCENE_THIN, 0x1p-20);
  int64_t first = 0, allocation = 0;
  const pt_md_points points = take_share(ctx, &world, &first);
  for (bool failed = true; failed; allocation += ctx->ranks > 2 || ctx->devices ? 5 : 1) {
    pt_md_neighbors *lists = NULL;
    fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
    const pt_status status = pt_md_find_neighbors(ctx, &points, &lists);
    failed = pt_any(ctx, allocation_failed());
    CHECK(failed ? status == PT_ERR_MEMORY && !lists : status == PT_OK);
    pt_md_neighbors_destroy(lists);
  }
  CHECK(allocation > 30);
}
