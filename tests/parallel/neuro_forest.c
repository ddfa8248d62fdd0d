/* The Hines solver against Gaussian elimination, and its schedules against their rules. */
#include "neuro/hines/schedule.h"
#include "support/harness.h"

typedef enum { SINGLE_NODES, CHAIN, STAR, BUSHY, NEURON_LIKE, ANY, SHAPES } shape;

static int64_t parent_for(shape kind, int64_t k) {
  if (k == 0 || kind == SINGLE_NODES) return -1;
  if (kind == CHAIN) return k - 1;
  if (kind == STAR) return 0;
  if (kind == BUSHY) return random_below(k);
  if (kind == NEURON_LIKE) return random_below(5) ? k - 1 : random_below(k);
  return random_below(6) ? random_below(k) : -1; /* trees that interleave */
}

typedef struct {
  int64_t count, *parents;
  double *diagonal, *lower, *upper, *b;
} problem;

/* `copies` of one pattern give pieces whose parents lie side by side. */
static problem random_problem(shape kind, int64_t size, int64_t copies) {
  const int64_t n = size * copies;
  const problem p = {
      n, ARRAY(int64_t, n), ARRAY(double, n), ARRAY(double, n), ARRAY(double, n), ARRAY(double, n)};
  for (int64_t k = 0; k < n; k++) {
    if (k < size) p.parents[k] = parent_for(kind, k);
    else p.parents[k] = p.parents[k - size] < 0 ? -1 : p.parents[k - size] + size;
    p.lower[k] = p.upper[k] = NAN;
    p.diagonal[k] = random_between(0.1, 2);
    p.b[k] = random_between(-1, 1);
    if (p.parents[k] < 0) continue;
    p.diagonal[k] += fabs(p.lower[k] = random_between(-3, 1));
    p.diagonal[p.parents[k]] += fabs(p.upper[k] = random_between(-3, 1));
  }
  return p;
}

static double *solve_densely(const problem *p) {
  const int64_t n = p->count;
  double *a = ARRAY(double, n *n), *x = ARRAY(double, n);
  for (int64_t k = 0; k < n; k++) {
    a[k * n + k] = p->diagonal[k], x[k] = p->b[k];
    if (p->parents[k] >= 0)
      a[k * n + p->parents[k]] = p->lower[k], a[p->parents[k] * n + k] = p->upper[k];
  }
  for (int64_t pivot = 0; pivot < n; pivot++)
    for (int64_t row = 0; row < n; row++) {
      const double factor = a[row * n + pivot] / a[pivot * n + pivot];
      if (row == pivot || factor == 0) continue;
      for (int64_t column = pivot; column < n; column++)
        a[row * n + column] -= factor * a[pivot * n + column];
      x[row] -= factor * x[pivot];
    }
  for (int64_t k = 0; k < n; k++) x[k] /= a[k * n + k];
  return x;
}

static double *solve(pt_context *ctx, const problem *p, pt_ordering ordering) {
  pt_forest *forest = NULL;
  double *x = ARRAY(double, p->count);
  MUST(pt_forest_create(ctx, p->count, p->parents, ordering, &forest));
  MUST(pt_forest_solve(forest, p->diagonal, p->lower, p->upper, p->diagonal, x));
  memcpy(x, p->b, (size_t)p->count * sizeof *x);
  MUST(pt_forest_solve(forest, p->diagonal, p->lower, p->upper, x, x));
  pt_forest_destroy(forest);
  return x;
}

TEST(orderings_agree_with_a_dense_solve_and_with_each_other) {
  static const int64_t SIZES[][2] = {{0, 1},  {1, 1}, {2, 1},  {3, 2},
                                     {70, 1}, {9, 8}, {5, 43}, {60, 3}};
  pt_context alone = *ctx;
  alone.threads = 1, alone.devices = 0, alone.unit = PT_UNIT_portable;
  for (shape kind = 0; kind < SHAPES; kind++)
    for (size_t k = 0; k < PT_COUNT_OF(SIZES); k++) {
      const problem p = random_problem(kind, SIZES[k][0], SIZES[k][1]);
      const double *expected = solve_densely(&p), *plain = solve(&alone, &p, PT_ORDERING_CELL);
      for (pt_ordering ordering = PT_ORDERING_AUTO; ordering <= PT_ORDERING_WARP; ordering++) {
        const double *x = solve(ctx, &p, ordering);
        for (int64_t i = 0; i < p.count; i++)
          CHECK(fabs(x[i] - expected[i]) < 1e-12 && same_bits(x[i], plain[i]));
      }
    }
}

TEST(many_warps_leave_no_residual) {
  const problem p = random_problem(ANY, 6000, 1);
  const double *x = solve(ctx, &p, PT_ORDERING_WARP), *by_cell = solve(ctx, &p, PT_ORDERING_CELL);
  double *residual = ARRAY(double, p.count);
  for (int64_t k = 0; k < p.count; k++) {
    residual[k] += p.diagonal[k] * x[k] - p.b[k];
    if (p.parents[k] < 0) continue;
    residual[k] += p.lower[k] * x[p.parents[k]];
    residual[p.parents[k]] += p.upper[k] * x[k];
  }
  for (int64_t k = 0; k < p.count; k++)
    CHECK(fabs(residual[k]) < 1e-12 && same_bits(x[k], by_cell[k]));
}

static pt_ordering_figures measure(const pt_shape *trees, int64_t count, pt_ordering ordering,
                                   int64_t *longest) {
  pt_schedule schedule = {0};
  pt_ordering_figures figures = {0};
  *longest = 0;
  MUST(pt_schedule_create(trees, count, ordering, &schedule));
  pt_schedule_measure(&schedule, &figures, longest);
  pt_schedule_destroy(&schedule);
  return figures;
}

TEST(figures_are_those_counted_by_hand) {
  static const int32_t CHAIN_OF_4[] = {0, 0, 1, 2}, STAR_OF_4[] = {0, 0, 0, 0},
                       TWO_ARMS[] = {0, 0, 1, 0, 3};
  const pt_shape trees[] = {{2, CHAIN_OF_4}, {4, CHAIN_OF_4}, {4, STAR_OF_4}, {5, TWO_ARMS}};
  int64_t longest;

  /* The star's lane always reads its root, and so never the node after the chain's parent. */
  const pt_ordering_figures by_cell = measure(trees, 3, PT_ORDERING_CELL, &longest);
  CHECK(by_cell.nodes == 10 && by_cell.warps == 1 && by_cell.cycles == 4 && longest == 4);
  CHECK(by_cell.idle_lanes == 4 * 32 - 10 && by_cell.scattered_reads == 2 &&
        by_cell.sibling_collisions == 0);

  /* The root; one arm's start; its end with the other's start; that one's end. */
  const pt_ordering_figures by_warp = measure(trees + 3, 1, PT_ORDERING_WARP, &longest);
  CHECK(by_warp.cycles == 4 && by_warp.idle_lanes == 4 * 32 - 5 && by_warp.sibling_collisions == 0);
}

TEST(warps_are_balanced_and_full) {
  enum { TREES = 200 };
  pt_shape *trees = ARRAY(pt_shape, TREES);
  for (int t = 0; t < TREES; t++) {
    const int32_t size = (int32_t)(20 + random_below(200));
    int32_t *parents = ARRAY(int32_t, size);
    for (int32_t k = 1; k < size; k++) parents[k] = (k - 1) / 2;
    trees[t] = (pt_shape){size, parents};
  }
  int64_t longest;
  const pt_ordering_figures f = measure(trees, TREES, PT_ORDERING_WARP, &longest);
  CHECK(f.warps > 8 && f.sibling_collisions == 0 && f.nodes + f.idle_lanes == 32 * f.cycles);
  CHECK(10 * f.cycles > 9 * f.warps * longest && 5 * f.idle_lanes < f.nodes);
}

TEST(a_wrong_forest_is_refused) {
  pt_forest *forest = NULL;
  CHECK(pt_forest_create(ctx, 2, (int64_t[]){-1, 1}, PT_ORDERING_AUTO, &forest) == PT_ERR_INPUT &&
        message_has("node 1"));
  CHECK(pt_forest_create(ctx, 1, (int64_t[]){-2}, PT_ORDERING_AUTO, &forest) == PT_ERR_INPUT);
  CHECK(pt_forest_create(ctx, -1, NULL, PT_ORDERING_AUTO, &forest) == PT_ERR_INPUT && !forest);

  const double zero = 0, one = 1, two = 2;
  double x = 0;
  MUST(pt_forest_create(ctx, 1, (int64_t[]){-1}, PT_ORDERING_WARP, &forest));
  CHECK(pt_forest_solve(forest, &zero, &zero, &zero, &one, &x) == PT_ERR_NOT_FINITE);
  CHECK(pt_forest_solve(forest, &two, &zero, &zero, &one, &x) == PT_OK && x == 0.5);
  pt_forest_destroy(forest);
}

TEST(any_allocation_may_fail) {
  const problem p = random_problem(ANY, 20, 1);
  for (int64_t allocation = 0, failed = 1; failed; allocation++) {
    pt_forest *forest = NULL;
    fail_allocation(allocation);
    const pt_status status = pt_forest_create(ctx, p.count, p.parents, PT_ORDERING_AUTO, &forest);
    failed = allocation_failed();
    CHECK(failed ? status == PT_ERR_MEMORY && !forest : status == PT_OK && allocation > 10);
    pt_forest_destroy(forest);
  }
  fail_allocation(-1);
}
