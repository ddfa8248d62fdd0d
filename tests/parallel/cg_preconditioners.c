/* Chebyshev, the multigrid, the pipelined method and stepping, through the public API. */
#include <math.h>

#include "support/matrices.h"

static const matrix_recipe GRID = {1300, 1, {1, 11, 121}, 0.9, .strays = 10};
static const matrix_recipe NODES = {500, 3, {1, 20}, 0.9, .thinned = true};

static double dot(const double *u, const double *v, int64_t count) {
  long double sum = 0;
  for (int64_t k = 0; k < count; k++) sum += (long double)u[k] * v[k];
  return (double)sum;
}

static double diagonal_of(const pt_csr *a, int64_t row) {
  const int64_t *start = a->row_start + row;
  return a->values[start[0] + pt_count_below(a->columns + start[0], start[1] - start[0], row)];
}

/* The whole matrix on each rank alone, on one thread of the host. */
static double *precondition_alone(const pt_csr *whole, pt_cg_options options, const double *r) {
  pt_context *alone = NULL;
  pt_cg *cg = NULL;
  double *z = ARRAY(double, whole->rows);
  MUST(pt_context_create(MPI_COMM_SELF, &PT_CONTEXT_OPTIONS(1, PT_HOST_ONLY), &alone));
  MUST(pt_cg_create(alone, whole, &options, &cg));
  MUST(pt_cg_precondition(cg, r, z));
  pt_cg_destroy(cg);
  pt_context_destroy(alone);
  return z;
}

static void check_against_one_part(pt_context *ctx, const matrix_recipe *recipe,
                                   pt_cg_options options) {
  int64_t first = 0;
  const pt_csr whole = make_matrix(recipe), mine = rows_of_rank(ctx, &whole, &first);
  const int64_t n = whole.rows, count = options.near_null_count;
  const double *u = random_vector(n), *v = random_vector(n), *all = random_vector(count * n);
  options.near_null = all;
  const double *mu = precondition_alone(&whole, options, u),
               *mv = precondition_alone(&whole, options, v);
  CHECK(dot(u, mu, n) > 0);
  CHECK(fabs(dot(u, mv, n) - dot(v, mu, n)) < 1e-12 * dot(u, mu, n));

  double *own = ARRAY(double, count *mine.rows), *z = ARRAY(double, mine.rows);
  for (int64_t k = 0; k < count * mine.rows; k++)
    own[k] = all[k / mine.rows * n + first + k % mine.rows];
  options.near_null = own;
  options.format = random_below(3), options.exchange = random_below(2),
  options.distribution = random_below(2);
  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, &mine, &options, &cg));
  z[0] = NAN; /* it must leave no trace */
  CHECK(pt_cg_precondition(cg, z, z) == PT_ERR_NOT_FINITE);
  MUST(pt_cg_precondition(cg, u + first, z));
  for (int64_t row = 0; row < mine.rows; row++) CHECK(same_bits(z[row], mu[first + row]));
  if (options.preconditioner == PT_CG_PC_AMG && n > 200) CHECK(pt_cg_describe(cg)->levels > 1);
  pt_cg_destroy(cg);
}

TEST(a_preconditioner_is_symmetric_positive_and_the_same_on_any_layout) {
  const pt_cg_options amg = PT_CG_OPTIONS(PT_CG_PC_AMG, .block_rows = 16);
  pt_cg_options other = amg;
  check_against_one_part(ctx, &GRID,
                         PT_CG_OPTIONS(PT_CG_PC_CHEBYSHEV, .block_rows = 16, .degree = 4));
  check_against_one_part(ctx, &GRID, amg);
  check_against_one_part(ctx, &(matrix_recipe){90, 1, {1, 7}, 1}, amg);
  other.block_size = 3, other.degree = 3;
  check_against_one_part(ctx, &NODES, other);
  other.near_null_count = 5, other.degree = 0;
  check_against_one_part(ctx, &NODES, other);
}

typedef struct {
  const double *factors;
  int64_t rows;
  int calls_left;
} scaling;

static int scale_rows(void *user, const double *r, double *z) {
  scaling *s = user;
  for (int64_t k = 0; k < s->rows; k++) z[k] = s->factors[k] * r[k];
  return s->calls_left-- == 0;
}

/* Each norm of b - Ax, by plain loops on the whole of x. */
static double norm_of(pt_context *ctx, const pt_csr *whole, const double *b, const double *factors,
                      pt_cg *cg, int64_t first, pt_cg_norm norm) {
  const int64_t n = whole->rows;
  double *x = ARRAY(double, n), *r = ARRAY(double, n), *z = ARRAY(double, n);
  MUST(pt_cg_present(cg, x + first, NULL));
  MPI_Allreduce(MPI_IN_PLACE, x, (int)n, MPI_DOUBLE, MPI_SUM, ctx->comm);
  multiply_plainly(whole, x, r);
  for (int64_t k = 0; k < n; k++) r[k] = b[k] - r[k], z[k] = factors[k] * r[k];
  return sqrt(
      dot(norm == PT_CG_NORM_PRECONDITIONED ? z : r, norm == PT_CG_NORM_RESIDUAL ? r : z, n));
}

TEST(steps_give_each_norm_with_each_kind_of_preconditioner) {
  int64_t first = 0;
  const pt_csr whole = make_matrix(&(matrix_recipe){300, 1, {1, 17}, 1}),
               mine = rows_of_rank(ctx, &whole, &first);
  double *b = random_vector(whole.rows), *factors = ARRAY(double, whole.rows);
  for (int64_t k = 0; k < whole.rows; k++) b[k] *= 1e9, factors[k] = 1 / diagonal_of(&whole, k);
  for (int method = 0; method < 2; method++) {
    pt_cg *cg = NULL;
    MUST(pt_cg_create(ctx, &mine, &PT_CG_OPTIONS(.block_rows = 16), &cg));
    CHECK(pt_cg_step(cg, &(double){0}) == PT_ERR_INPUT && message_has("pt_cg_start"));
    for (int trial = 0; trial < 9; trial++) {
      scaling s = {factors + first, mine.rows, -1};
      const pt_cg_start_options options =
          PT_CG_START_OPTIONS(trial % 3, method, trial % 2, trial / 3 == 1 ? s.factors : NULL,
                              trial / 3 == 2 ? scale_rows : NULL, &s);
      double norm = 0;
      MUST(pt_cg_start(cg, b + first, b + first, &options, &norm));
      for (int step = 0; step < 3; step++) {
        CHECK(fabs(norm / norm_of(ctx, &whole, b, factors, cg, first, options.norm) - 1) < 1e-10);
        MUST(pt_cg_step(cg, &norm));
      }
      s.calls_left = ctx->rank == 0 ? 0 : -1;
      if (options.precondition) CHECK(pt_cg_step(cg, &norm) == PT_STOPPED);
    }
    pt_cg_destroy(cg);
  }
}

TEST(steps_tell_an_indefinite_preconditioner) {
  int64_t first = 0;
  const pt_csr whole = make_matrix(&GRID), mine = rows_of_rank(ctx, &whole, &first);
  const double *b = random_vector(whole.rows) + first, *signs = random_vector(whole.rows) + first;
  double norm = 0;
  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, &mine, NULL, &cg));
  pt_status status = pt_cg_start(cg, b, NULL, &PT_CG_START_OPTIONS(.diagonal = signs), &norm);
  for (int step = 0; step < 99 && status == PT_OK; step++) status = pt_cg_step(cg, &norm);
  CHECK(status == PT_ERR_PRECONDITIONER);
  pt_cg_destroy(cg);
}

TEST(new_values_give_the_multigrid_of_a_new_solver) {
  int64_t first = 0;
  const pt_csr whole = make_matrix(&GRID);
  const pt_cg_options options = PT_CG_OPTIONS(PT_CG_PC_AMG, .block_rows = 16);
  pt_csr other = whole, mine = rows_of_rank(ctx, &whole, &first);
  double *values = ARRAY(double, whole.row_start[whole.rows]), *z = ARRAY(double, mine.rows);
  for (int64_t row = 0; row < whole.rows; row++)
    for (int64_t k = whole.row_start[row]; k < whole.row_start[row + 1]; k++)
      values[k] = whole.values[k] * (whole.columns[k] == row ? 1e30 : 9e29);
  other.values = values;
  const double *r = random_vector(whole.rows), *expected = precondition_alone(&other, options, r);
  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, &mine, &options, &cg));
  mine = rows_of_rank(ctx, &other, &first);
  MUST(pt_cg_replace_values(cg, &mine));
  MUST(pt_cg_precondition(cg, r + first, z));
  for (int64_t row = 0; row < mine.rows; row++) CHECK(same_bits(z[row], expected[first + row]));
  pt_cg_destroy(cg);
}

/* Host devices would take minutes for the thousands of allocations. */
TEST(running_out_of_memory_in_the_multigrid_is_one_error_on_all_ranks) {
  if (ctx->devices || ctx->threads > 1 || ctx->ranks > 3) return;
  int64_t first = 0, allocation = 0;
  const pt_csr whole = make_matrix(&(matrix_recipe){80, 2, {1}, 1}),
               mine = rows_of_rank(ctx, &whole, &first);
  double *b = random_vector(3 * whole.rows), *x = ARRAY(double, mine.rows);
  const pt_cg_options options = PT_CG_OPTIONS(PT_CG_PC_AMG, .block_rows = 16, .block_size = 2,
                                              .near_null_count = 2, .near_null = b);
  for (bool failed = true; failed; allocation++) {
    pt_cg *cg = NULL;
    fail_allocation(ctx->rank == 0 ? allocation : -1);
    pt_status status = pt_cg_create(ctx, &mine, &options, &cg);
    if (status == PT_OK)
      status = pt_cg_solve(cg, b, x, &PT_CG_SOLVE_OPTIONS(.method = PT_CG_PIPELINED));
    if (status == PT_OK) status = pt_cg_precondition(cg, b, x);
    failed = pt_any(ctx, allocation_failed());
    CHECK(failed ? status == PT_ERR_MEMORY : status == PT_OK);
    pt_cg_destroy(cg);
  }
  CHECK(allocation > 200);
}
