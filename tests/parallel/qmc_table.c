/* The public table of distances, against brute force. */
#include "support/pairs.h"

static double number_at(const gathering *g, const void *numbers, int64_t k) {
  return g->is_single ? (double)((const float *)numbers)[k] : ((const double *)numbers)[k];
}

static bool has_entry(const gathering *g, const void *numbers, int64_t at, int64_t stride,
                      const double from[3], const double to[3]) {
  double d[3];
  bool holds = is_near(number_at(g, numbers, at), shortest(g, from, to, d), g->tolerance);
  for (int x = 0; x < 3; x++)
    holds &= is_near(number_at(g, numbers, at + (x + 1) * stride), d[x], g->tolerance);
  return holds;
}

static bool is_table_right(const gathering *g) {
  const int64_t size = pt_qmc_row_start(g->batch, ELECTRONS);
  void *table = ARRAY(double, 4 * size * WALKERS);
  bool holds = true;
  MUST(pt_qmc_table_copy(g->batch, table));
  for (int64_t w = 0; w < WALKERS; w++)
    for (int i = 0; i < ELECTRONS; i++)
      for (int j = 0; j < i; j++)
        holds &= has_entry(g, table, 4 * size * w + pt_qmc_row_start(g->batch, i) + j, size,
                           g->positions[w][i], g->positions[w][j]);
  return holds;
}

static bool are_rows_right(const gathering *g, int i, double proposed[WALKERS][3]) {
  const int64_t length = pt_qmc_row_length(g->batch);
  void *rows = ARRAY(double, 8 * length * WALKERS);
  bool holds = true;
  MUST(pt_qmc_table_copy_rows(g->batch, rows));
  for (int64_t w = 0; w < WALKERS; w++) {
    for (int j = 0; j < ELECTRONS; j++) {
      const int64_t old = 4 * length * (WALKERS + w) + j;
      holds &= has_entry(g, rows, 4 * length * w + j, length, proposed[w], g->positions[w][j]);
      holds &= j == i ? number_at(g, rows, old) > 1e29
                      : has_entry(g, rows, old, length, g->positions[w][i], g->positions[w][j]);
    }
  }
  return holds;
}

static void move(gathering *g, int i, pt_qmc_update update) {
  double proposed[WALKERS][3];
  int32_t accepted[WALKERS];
  randomise((double *)proposed, 3L * WALKERS, 3.5);
  MUST(pt_qmc_table_propose(g->batch, i, (double *)proposed, 1));
  if (i % 8 == 0) CHECK(are_rows_right(g, i, proposed));
  for (int w = 0; w < WALKERS; w++) {
    accepted[w] = (int32_t)random_below(3);
    if (accepted[w]) memcpy(g->positions[w][i], proposed[w], sizeof *proposed);
  }
  MUST(pt_qmc_table_accept(g->batch, accepted, update));
}

TEST(rows_are_padded_and_do_not_overlap) {
  pt_qmc_batch *batch = gather(ctx, 0)->batch;
  CHECK(pt_qmc_row_start(batch, 0) == 0 && pt_qmc_row_length(batch) == 40);
  for (int32_t i = 0; i < ELECTRONS; i++)
    CHECK(pt_qmc_row_start(batch, i + 1) - pt_qmc_row_start(batch, i) == (i + 7L) / 8 * 8);
  CHECK(pt_qmc_table_copy_rows(batch, NULL) == PT_ERR_INPUT && message_has("no rows"));
  pt_qmc_batch_destroy(batch);
}

TEST(the_table_follows_moves_in_each_way) {
  for (int setting = 0; setting < SETTINGS; setting++) {
    gathering *g = gather(ctx, setting);
    MUST(pt_qmc_table_evaluate(g->batch));
    CHECK(is_table_right(g));
    for (int k = 0; k < 20; k++) move(g, (int)random_below(ELECTRONS), PT_QMC_UPDATE_WHOLE);
    CHECK(is_table_right(g));
    for (int i = 0; i < ELECTRONS; i++) move(g, i, PT_QMC_UPDATE_ROW);
    CHECK(is_table_right(g));
    for (int i = 0; i < ELECTRONS; i += 5) move(g, i, PT_QMC_UPDATE_NONE);
    CHECK(pt_qmc_table_copy(g->batch, NULL) == PT_ERR_INPUT && message_has("no table"));
    MUST(pt_qmc_table_evaluate(g->batch));
    CHECK(is_table_right(g));

    double *positions = ARRAY(double, 3L * WALKERS * ELECTRONS);
    MUST(pt_qmc_get_positions(g->batch, positions));
    for (int k = 0; k < 3 * WALKERS * ELECTRONS; k++)
      CHECK(is_near(positions[k], ((double *)g->positions)[k], g->tolerance));
    pt_qmc_batch_destroy(g->batch);
  }
}

TEST(half_of_the_folded_rows_cover_all_pairs) {
  enum { FIRST = 2, ROWS = (ELECTRONS + 1) / 2 };
  for (int setting = 0; setting < SETTINGS; setting++) {
    const gathering *g = gather(ctx, setting);
    double found[WALKERS][ROWS][ELECTRONS], later[WALKERS][1][ELECTRONS], d[3];
    bool is_covered[ELECTRONS][ELECTRONS] = {0};
    MUST(pt_qmc_folded_distances(g->batch, 0, ROWS, (double *)found));
    MUST(pt_qmc_folded_distances(g->batch, FIRST, 1, (double *)later));
    for (int k = 0; k < WALKERS * ROWS * ELECTRONS; k++) {
      const int w = k / ELECTRONS / ROWS, i = k / ELECTRONS % ROWS, j = k % ELECTRONS;
      const int a = j < i ? i : ELECTRONS - 1 - i, b = j < i ? j : ELECTRONS - 1 - j;
      CHECK(is_near(found[w][i][j],
                    i == j ? 1e30 : shortest(g, g->positions[w][a], g->positions[w][b], d),
                    g->tolerance));
      CHECK(later[w][0][j] == found[w][FIRST][j]);
      is_covered[a][b] = true;
    }
    for (int a = 0; a < ELECTRONS; a++)
      for (int b = 0; b < a; b++) CHECK(is_covered[a][b]);
    pt_qmc_batch_destroy(g->batch);
  }
}

static void check_nearest(const gathering *g, int i, double proposed[WALKERS][3]) {
  int32_t indices[WALKERS];
  double distances[WALKERS], displacements[WALKERS][3], d[3];
  MUST(
      pt_qmc_nearest(g->batch, i, (double *)proposed, indices, distances, (double *)displacements));
  for (int w = 0; w < WALKERS; w++) {
    const double *from = proposed ? proposed[w] : g->positions[w][i];
    REQUIRE(indices[w] >= 0 && indices[w] < ELECTRONS && indices[w] != i);
    const double r = shortest(g, from, g->positions[w][indices[w]], d);
    CHECK(is_near(distances[w], r, g->tolerance));
    for (int x = 0; x < 3; x++) CHECK(is_near(displacements[w][x], d[x], g->tolerance));
    for (int j = 0; j < ELECTRONS; j++)
      CHECK(j == i || shortest(g, from, g->positions[w][j], d) >= r);
  }
}

TEST(the_nearest_neighbour_is_pointed_at_from_either_side) {
  for (int setting = 0; setting < SETTINGS; setting++) {
    const gathering *g = gather(ctx, setting);
    double proposed[WALKERS][3];
    randomise((double *)proposed, 3L * WALKERS, 3.5);
    for (int i = 0; i < ELECTRONS; i += 18)
      check_nearest(g, i, NULL), check_nearest(g, i, proposed);
    pt_qmc_batch_destroy(g->batch);
  }
}

TEST(rows_stay_where_they_are_made) {
  const gathering *g = gather(ctx, 1);
  const int64_t before = ctx->traffic.from_device;
  MUST(pt_qmc_table_evaluate(g->batch));
  MUST(pt_qmc_table_propose(g->batch, 3, (const double[3 * WALKERS]){0}, 1));
  MUST(pt_qmc_table_accept(g->batch, (const int32_t[WALKERS]){1, 0, 1}, PT_QMC_UPDATE_WHOLE));
  CHECK(ctx->traffic.from_device == before);
  int64_t walkers = 0;
  const pt_qmc_batch_part *part;
  for (int32_t k = 0; (part = pt_qmc_batch_part_at(g->batch, k)); k++, walkers += part->walkers)
    CHECK(part->first_walker == walkers && (part->device >= 0) == (ctx->devices > 0) &&
          (part->walkers == 0 || (part->rows && part->table)));
  CHECK(walkers == WALKERS);
  pt_qmc_batch_destroy(g->batch);
}

TEST(misuse_is_refused) {
  pt_qmc_batch *batch = NULL;
  const double flat[9] = {1, 0, 0, 0, 1, 0, 1, 1, 0}, origin[3] = {0};
  CHECK(pt_qmc_batch_create(ctx, &PT_QMC_BATCH_OPTIONS(1, 0), &batch) == PT_ERR_INPUT && !batch);
  CHECK(pt_qmc_batch_create(ctx, &PT_QMC_BATCH_OPTIONS(1, 2, 1), &batch) == PT_ERR_INPUT);
  CHECK(pt_qmc_batch_create(ctx, &PT_QMC_BATCH_OPTIONS(1, 2, .lattice = flat), &batch) ==
        PT_ERR_INPUT);
  CHECK(pt_qmc_batch_create(ctx, &PT_QMC_BATCH_OPTIONS(1, 2, .precision = 2), &batch) ==
        PT_ERR_INPUT);
  MUST(pt_qmc_batch_create(ctx, &PT_QMC_BATCH_OPTIONS(1, 1), &batch));
  int32_t index = 0;
  CHECK(pt_qmc_table_accept(batch, &index, PT_QMC_UPDATE_NONE) == PT_ERR_INPUT &&
        message_has("no proposal"));
  CHECK(pt_qmc_table_propose(batch, 1, origin, 0) == PT_ERR_INPUT);
  MUST(pt_qmc_table_evaluate(batch));
  MUST(pt_qmc_table_propose(batch, 0, origin, 0));
  CHECK(pt_qmc_table_accept(batch, &index, PT_QMC_UPDATE_ROW) == PT_ERR_INPUT &&
        message_has("old rows"));
  MUST(pt_qmc_nearest(batch, 0, NULL, &index, NULL, NULL));
  CHECK(index == -1);
  pt_qmc_batch_destroy(batch);
}
