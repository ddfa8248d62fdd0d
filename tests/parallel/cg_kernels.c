/* Every storage format and vector unit against plain loops, bit for bit. */
#include "device/vector_unit.h"
#include "support/matrices.h"
#include <partita/exact.h>

static const matrix_recipe BANDED = {3000, 1, {1, 14, 196}, 0.9};
static const matrix_recipe BANDED_WITH_STRAYS = {3000, 1, {1, 2, 50}, 1, .strays = 40, .dense = 1};
static const matrix_recipe WIDE_BAND = {
    1500, 1, {1, 9, 10, 11, 89, 90, 91, 99, 100, 101, 109}, 0.95};
static const matrix_recipe ROUNDED_BAND = {1500, 1, {1, 30}, 1, .rounded = true};
static const matrix_recipe BLOCKS = {500, 3, {1, 20}, 0.5, .strays = 700};
static const matrix_recipe MIXED_BLOCKS = {700, 0, {1}, 0.5, .strays = 900, .dense = 2};
static const matrix_recipe THINNED_BLOCKS = {300, 6, {1}, 0.5, .strays = 400, .thinned = true};
static const matrix_recipe FAR_COLUMNS = {24000, 3, {0}, .strays = 20000};
static const matrix_recipe DIAGONAL = {300, 1};
static const matrix_recipe ONE_ROW = {1, 1};

/* Gives the name of the format that was taken. */
static const char *check_product(pt_context *ctx, const pt_csr *whole, pt_cg_options options) {
  int64_t first = 0;
  const pt_csr mine = rows_of_rank(ctx, whole, &first);
  const double *x = random_vector(whole->rows);
  double *expected = ARRAY(double, whole->rows), *y = ARRAY(double, mine.rows);
  multiply_plainly(whole, x, expected);

  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, &mine, &options, &cg));
  MUST(pt_cg_multiply(cg, x + first, y));
  for (int64_t row = 0; row < mine.rows; row++) CHECK(same_bits(y[row], expected[first + row]));
  const char *format = pt_cg_describe(cg)->format;
  pt_cg_destroy(cg);
  return format;
}

TEST(a_product_is_one_chain_per_row_in_every_format) {
  const matrix_recipe *const recipes[] = {
      &BANDED,       &BANDED_WITH_STRAYS, &WIDE_BAND, &ROUNDED_BAND, &BLOCKS,
      &MIXED_BLOCKS, &THINNED_BLOCKS,     &DIAGONAL,  &ONE_ROW};
  for (size_t k = 0; k < PT_COUNT_OF(recipes); k++) {
    const pt_csr whole = make_matrix(recipes[k]);
    for (int trial = 0; trial < 6; trial++)
      check_product(ctx, &whole,
                    PT_CG_OPTIONS(.format = trial % 3, .block_rows = trial < 3 ? 256 : 16 << k % 3,
                                  .distribution = random_below(2), .exchange = random_below(2),
                                  .no_overlap = (int)random_below(2)));
  }
}

TEST(columns_too_far_apart_for_16_bits_are_found) {
  const pt_csr whole = make_matrix(&FAR_COLUMNS);
  check_product(ctx, &whole, PT_CG_OPTIONS(.exchange = PT_CG_EXCHANGE_GATHER));
}

TEST(auto_takes_diagonals_only_where_rows_share_them) {
  const pt_csr banded = make_matrix(&BANDED), blocks = make_matrix(&MIXED_BLOCKS);
  const pt_cg_options options = PT_CG_OPTIONS(.exchange = PT_CG_EXCHANGE_GATHER);
  CHECK(strcmp(check_product(ctx, &banded, options), "dia") == 0);
  CHECK(strcmp(check_product(ctx, &blocks, options), "ell") == 0);
  CHECK(strcmp(check_product(ctx, &banded, PT_CG_OPTIONS(.format = PT_CG_FORMAT_CSR)), "csr") == 0);
}

/* The dot product as docs/architecture.md defines it. */
static double documented_dot(const double *u, const double *v, int64_t count) {
  pt_exact total = {0};
  for (int64_t begin = 0; begin < count; begin += 256) {
    double lanes[16] = {0};
    for (int64_t i = begin; i < pt_min(begin + 256, count); i++)
      lanes[i % 16] = fma(u[i], v[i], lanes[i % 16]);
    for (int half = 8; half > 0; half /= 2)
      for (int k = 0; k < half; k++) lanes[k] += lanes[k + half];
    pt_exact_add(&total, lanes[0]);
  }
  return pt_exact_round(total);
}

static double *textbook_cg(const pt_csr *a, const double *b, bool jacobi, int iterations) {
  const int64_t n = a->rows;
  double *x = ARRAY(double, n), *r = ARRAY(double, n), *z = ARRAY(double, n), *p = ARRAY(double, n);
  double *q = ARRAY(double, n), *factors = ARRAY(double, n), old_rz = 1;
  for (int64_t i = 0; i < n; i++) {
    const int64_t *start = a->row_start + i;
    const int64_t diagonal =
        start[0] + pt_count_below(a->columns + start[0], start[1] - start[0], i);
    factors[i] = jacobi ? 1 / a->values[diagonal] : 1;
    r[i] = b[i];
  }
  for (int iteration = 0; iteration < iterations; iteration++) {
    for (int64_t i = 0; i < n; i++) z[i] = factors[i] * r[i];
    const double rz = documented_dot(r, z, n);
    for (int64_t i = 0; i < n; i++) p[i] = fma(rz / old_rz, p[i], z[i]);
    multiply_plainly(a, p, q);
    const double alpha = rz / documented_dot(p, q, n);
    for (int64_t i = 0; i < n; i++) {
      x[i] = fma(alpha, p[i], x[i]);
      r[i] = fma(-alpha, q[i], r[i]);
    }
    old_rz = rz;
  }
  return x;
}

static void check_iterates(pt_context *ctx, const matrix_recipe *recipe, pt_cg_options options) {
  enum { ITERATIONS = 12 };
  int64_t first = 0;
  const pt_csr whole = make_matrix(recipe), mine = rows_of_rank(ctx, &whole, &first);
  const double *b = random_vector(whole.rows);
  const double *expected =
      textbook_cg(&whole, b, options.preconditioner == PT_CG_PC_JACOBI, ITERATIONS);
  double *x = ARRAY(double, mine.rows);
  pt_cg *cg = NULL;
  MUST(pt_cg_create(ctx, &mine, &options, &cg));
  MUST(pt_cg_solve(cg, b + first, x, &PT_CG_SOLVE_OPTIONS(.fixed_iterations = ITERATIONS)));
  for (int64_t row = 0; row < mine.rows; row++) CHECK(same_bits(x[row], expected[first + row]));
  pt_cg_destroy(cg);
}

TEST(iterates_are_the_textbooks_on_every_vector_unit) {
  const matrix_recipe long_band = {15000, 1, {1, 25, 625}, 0.95, .strays = 10};
  /* A processor has every unit below its widest. */
  for (int unit = (int)ctx->unit; unit >= 0; unit--) {
    ctx->unit = (pt_vector_unit)unit;
    check_iterates(ctx, &long_band, PT_CG_OPTIONS(.format = PT_CG_FORMAT_AUTO));
    check_iterates(ctx, &WIDE_BAND, PT_CG_OPTIONS(.preconditioner = PT_CG_PC_NONE));
    check_iterates(ctx, &THINNED_BLOCKS, PT_CG_OPTIONS(.no_overlap = true));
    check_iterates(ctx, &MIXED_BLOCKS, PT_CG_OPTIONS(.format = PT_CG_FORMAT_ELL));
    check_iterates(ctx, &BANDED_WITH_STRAYS, PT_CG_OPTIONS(.format = PT_CG_FORMAT_CSR));
    if (ctx->devices) break;
  }
}
