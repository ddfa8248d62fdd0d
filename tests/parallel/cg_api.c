/* The solver as a caller's program uses it. */
#include "support/matrices.h"

/* A system with a known solution, and this rank's part of it. */
typedef struct {
  pt_csr whole, mine;
  int64_t first;
  const double *solution, *b;
  double *x;
} problem;

static void choose_solution(problem *p) {
  double *solution = random_vector(p->whole.rows), *b = ARRAY(double, p->whole.rows);
  multiply_plainly(&p->whole, solution, b);
  p->solution = solution + p->first;
  p->b = b + p->first;
}

static problem make_problem(const pt_context *ctx) {
  problem p = {.whole = make_matrix(&(matrix_recipe){400, 1, {1, 20}, 0.9, .strays = 30})};
  p.mine = rows_of_rank(ctx, &p.whole, &p.first);
  p.x = p.mine.rows ? ARRAY(double, p.mine.rows) : NULL;
  choose_solution(&p);
  return p;
}

static const pt_cg_options SPREAD = {.size = sizeof(pt_cg_options), .block_rows = 16};

static pt_cg *create(pt_context *ctx, const pt_csr *mine) {
  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, mine, &SPREAD, &cg));
  return cg;
}

static void check_solves(pt_cg *cg, const problem *p, double factor) {
  CHECK(pt_cg_solve(cg, p->b, p->x, &PT_CG_SOLVE_OPTIONS(.rtol = 1e-12)) == PT_OK);
  for (int64_t row = 0; row < p->mine.rows; row++)
    CHECK(fabs(p->x[row] / factor - p->solution[row]) < 1e-9);
}

static pt_csr scaled(const pt_csr *matrix, double factor) {
  const int64_t count = matrix->rows ? matrix->row_start[matrix->rows] : 0;
  double *values = ARRAY(double, count);
  for (int64_t k = 0; k < count; k++) values[k] = factor * matrix->values[k];
  pt_csr copy = *matrix;
  copy.values = values;
  return copy;
}

TEST(one_solver_takes_many_right_hand_sides_and_new_values) {
  problem p = make_problem(ctx);
  pt_cg *cg = create(ctx, &p.mine);
  CHECK(pt_cg_describe(cg)->rows == 400 && pt_cg_describe(cg)->nonzeros == p.whole.row_start[400]);
  for (int trial = 0; trial < 2; trial++) {
    choose_solution(&p);
    check_solves(cg, &p, 1);
  }
  const pt_csr huge = scaled(&p.mine, 3e250);
  CHECK(pt_cg_replace_values(cg, &huge) == PT_OK);
  check_solves(cg, &p, 1 / 3e250);
  pt_cg_destroy(cg);
}

TEST(refused_values_leave_the_old_ones_in_place) {
  const problem p = make_problem(ctx);
  int64_t first = 0;
  pt_cg *cg = create(ctx, &p.mine);
  const pt_csr negative = scaled(&p.mine, -1),
               other = make_matrix(&(matrix_recipe){400, 1, {2}, 1});
  const pt_csr other_rows = rows_of_rank(ctx, &other, &first);
  CHECK(pt_cg_replace_values(cg, &negative) == PT_ERR_INPUT &&
        message_has("row 1 has the diagonal"));
  CHECK(pt_cg_replace_values(cg, &other_rows) == PT_ERR_INPUT && message_has("another pattern"));
  CHECK(pt_cg_replace_values(cg, &PT_CSR(.rows = 0)) == PT_ERR_INPUT &&
        message_has("another pattern"));
  check_solves(cg, &p, 1);
  pt_cg_destroy(cg);
}

TEST(columns_may_come_in_any_order_and_repeat) {
  const problem p = make_problem(ctx);
  const int64_t rows = p.mine.rows, count = rows ? 2 * p.mine.row_start[rows] : 0;
  int64_t *row_start = ARRAY(int64_t, rows + 1), *columns = ARRAY(int64_t, count), at = 0;
  double *values = ARRAY(double, count);
  for (int64_t row = 0; row < rows; row_start[++row] = at)
    for (int half = 0; half < 2; half++)
      for (int64_t k = p.mine.row_start[row + 1] - 1; k >= p.mine.row_start[row]; k--) {
        columns[at] = p.mine.columns[k];
        values[at++] = p.mine.values[k] / 2;
      }
  pt_cg *cg = create(
      ctx, &PT_CSR(.rows = rows, .row_start = row_start, .columns = columns, .values = values));
  CHECK(pt_cg_describe(cg)->nonzeros == p.whole.row_start[400]);
  check_solves(cg, &p, 1);
  pt_cg_destroy(cg);
}

TEST(the_solution_may_replace_the_right_hand_side) {
  pt_csr mine = PT_CSR(.rows = ctx->rank == 0 ? 2 : 0, .row_start = (int64_t[]){0, 1, 2},
                       .columns = (int64_t[]){0, 1}, .values = (double[]){1, 1e10});
  pt_cg *cg = create(ctx, &mine);
  double both[2] = {1e-300, 1e-300};
  CHECK(pt_cg_solve(cg, both, both, NULL) == PT_OK);
  CHECK(ctx->rank > 0 || fabs(both[1] / 1e-310 - 1) < 1e-12); /* which is subnormal */
  pt_cg_destroy(cg);
}

TEST(a_product_keeps_small_entries_and_reports_overflow) {
  pt_csr mine = PT_CSR(.rows = ctx->rank == 0 ? 2 : 0, .row_start = (int64_t[]){0, 1, 2},
                       .columns = (int64_t[]){0, 1}, .values = (double[]){4, 4});
  pt_cg *cg = create(ctx, &mine);
  double y[2] = {4e200, 4e-200};
  CHECK(pt_cg_multiply(cg, (double[]){1e200, 1e-200}, y) == PT_OK);
  CHECK(y[0] == 4e200 && y[1] == 4e-200);
  CHECK(pt_cg_multiply(cg, (double[]){1, 1e308}, y) == PT_ERR_NOT_FINITE);
  pt_cg_destroy(cg);
}

typedef struct {
  int64_t calls;
  double first, last;
} history;

static int record(void *user, int64_t iteration, double residual) {
  history *seen = user;
  CHECK(iteration == seen->calls++);
  if (iteration == 0) seen->first = residual;
  seen->last = residual;
  return 0;
}

static int stop_at_four(void *user, int64_t iteration, double residual) {
  (void)user, (void)residual;
  return iteration == 4;
}

TEST(one_ranks_monitor_can_stop_all) {
  const problem p = make_problem(ctx);
  pt_cg *cg = create(ctx, &p.mine);
  pt_cg_monitor *monitor = ctx->rank == ctx->ranks - 1 ? stop_at_four : NULL;
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.monitor = monitor)) == PT_STOPPED);
  CHECK(pt_cg_describe(cg)->iterations == 4 && pt_cg_describe(cg)->relative_residual < 1);
  pt_cg_destroy(cg);
}

TEST(the_monitor_sees_each_iteration_and_a_guess_saves_them) {
  const problem p = make_problem(ctx);
  pt_cg *cg = create(ctx, &p.mine);
  const pt_cg_info *info = pt_cg_describe(cg);
  history seen = {0};
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.monitor = record, .user = &seen)) == PT_OK);
  CHECK(seen.calls == info->iterations + 1 && seen.first == 1 && seen.last <= 1e-8);
  CHECK(fabs(seen.last / info->relative_residual - 1) < 1e-4);
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.use_guess = true)) == PT_OK);
  CHECK(info->iterations == 0);
  pt_cg_destroy(cg);
}

TEST(a_failed_solve_does_not_spoil_the_next) {
  const problem p = make_problem(ctx);
  pt_cg *cg = create(ctx, &p.mine);
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.max_iterations = 3)) ==
        PT_ERR_ITERATION_LIMIT);
  CHECK(pt_cg_describe(cg)->iterations == 3 && pt_cg_describe(cg)->relative_residual < 1);
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.rtol = 1e-30)) == PT_ERR_STAGNATION);
  const pt_csr tiny = scaled(&p.mine, 1e-300);
  MUST(pt_cg_replace_values(cg, &tiny));
  for (int64_t row = 0; row < p.mine.rows; row++) p.x[row] = 1e300;
  CHECK(pt_cg_solve(cg, p.x, p.x, NULL) == PT_ERR_NOT_FINITE);
  CHECK(pt_cg_describe(cg)->digest == NULL);
  check_solves(cg, &p, 1e300);
  pt_cg_destroy(cg);
}

static bool is_refused(pt_context *ctx, pt_csr on_last_rank, const char *cause) {
  pt_cg *cg = NULL;
  const pt_csr none = PT_CSR(.rows = 0);
  const pt_status status =
      pt_cg_create(ctx, ctx->rank == ctx->ranks - 1 ? &on_last_rank : &none, NULL, &cg);
  return status == PT_ERR_INPUT && !cg && message_has(cause);
}

#define TWO_ROWS(start0, start1, start2, column, value)                                            \
  PT_CSR(.rows = 2, .row_start = (int64_t[]){start0, start1, start2},                              \
         .columns = (int64_t[]){0, column}, .values = (double[]){1, value})

TEST(one_ranks_bad_rows_are_refused_on_all) {
  CHECK(is_refused(ctx, PT_CSR(.rows = 0), "no rows"));
  CHECK(is_refused(ctx, PT_CSR(.rows = -1), "-1 rows"));
  CHECK(is_refused(ctx, PT_CSR(.rows = 2), "row_start"));
  CHECK(is_refused(ctx, (pt_csr){.rows = 2}, "size"));
  CHECK(is_refused(ctx, TWO_ROWS(1, 1, 2, 1, 1), "row_start"));
  CHECK(is_refused(ctx, TWO_ROWS(0, 2, 1, 1, 1), "row 2 ends before it starts"));
  CHECK(is_refused(ctx, TWO_ROWS(0, 1, 2, 2, 1), "column index 2"));
  CHECK(is_refused(ctx, TWO_ROWS(0, 1, 2, 1, NAN), "(2,2) is not finite"));
  CHECK(is_refused(ctx, TWO_ROWS(0, 1, 2, 0, 5), "(1,2) is 0, but (2,1) is 5"));
  CHECK(is_refused(ctx, TWO_ROWS(0, 1, 1, 0, 0), "row 2 has no diagonal"));
}

TEST(bad_arguments_to_a_solve_are_refused_on_all_ranks) {
  const problem p = make_problem(ctx);
  pt_cg *cg = create(ctx, &p.mine), *other = NULL;
  double *b = ARRAY(double, 400);
  b[399] = INFINITY;
  CHECK(pt_cg_solve(cg, b + p.first, p.x, NULL) == PT_ERR_INPUT && message_has("row 400"));
  CHECK(pt_cg_solve(cg, p.b, NULL, NULL) == PT_ERR_INPUT && message_has("NULL"));
  CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.rtol = -1)) == PT_ERR_INPUT);
  CHECK(pt_cg_create(ctx, &p.mine, &PT_CG_OPTIONS(.block_rows = 48), &other) == PT_ERR_INPUT);
  if (ctx->ranks > 1) {
    CHECK(pt_cg_solve(cg, p.b, p.x, &PT_CG_SOLVE_OPTIONS(.max_iterations = 5 + ctx->rank)) ==
          PT_ERR_INPUT);
    CHECK(pt_cg_create(ctx, &p.mine, &PT_CG_OPTIONS(.distribution = ctx->rank % 2), &other) ==
          PT_ERR_INPUT);
  }
  pt_cg_destroy(cg);
}

TEST(halves_of_the_world_solve_side_by_side) {
  MPI_Comm half;
  pt_context *inner = NULL;
  MPI_Comm_split(MPI_COMM_WORLD, ctx->rank % 2, 0, &half);
  MUST(pt_context_create(half, &PT_CONTEXT_OPTIONS(.threads = 1, .devices = PT_HOST_ONLY), &inner));
  MPI_Comm_free(&half);
  const problem p = make_problem(inner);
  pt_cg *cg = create(inner, &p.mine);
  check_solves(cg, &p, 1);
  pt_cg_destroy(cg);
  pt_context_destroy(inner);
}

static pt_status load_and_solve(pt_context *ctx, const char *path, double *b) {
  pt_status status;
  pt_csr *matrix = NULL;
  pt_cg *cg = NULL;
  PT_TRY(pt_csr_load(ctx, path, &matrix));
  PT_TRY(pt_cg_create(ctx, matrix, &SPREAD, &cg));
  PT_TRY(pt_cg_replace_values(cg, matrix));
  PT_TRY(pt_cg_solve(cg, b, b + 100, NULL));
done:
  pt_cg_destroy(cg);
  pt_csr_destroy(matrix);
  return status;
}

TEST(running_out_of_memory_anywhere_is_one_error_on_all_ranks) {
  double *b = ARRAY(double, 200);
  int64_t allocation = 0;
  for (bool failed = true; failed; allocation++) {
    fail_allocation(ctx->rank == ctx->ranks / 2 ? allocation : -1);
    ctx->timers = (pt_timers){0}; /* so that the failing rank may lack some */
    const pt_status status = load_and_solve(ctx, TEST_DATA "/ring.mtx", b);
    CHECK(pt_all_same(ctx, (uint64_t)pt_context_report(ctx)->timing_count));
    failed = pt_any(ctx, allocation_failed());
    CHECK(failed ? status == PT_ERR_MEMORY && message_has("out of memory") : status == PT_OK);
  }
  CHECK(allocation > 30);
}
