/* partita cg */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <partita/cg.h>
#include <stdlib.h>

#include "command.h"

static struct {
  const char *rhs, *guess, *output, *near_null;
  double rtol;
  int64_t max_iterations, fixed_iterations, block_rows, degree, block_size;
  int preconditioner, method, format, distribution, exchange;
  bool no_overlap;
} wanted = {.rtol = 1e-8, .max_iterations = 100000, .fixed_iterations = -1};

/* The words of a choice are in the order of its constants in partita/cg.h. */
static const option OPTIONS[] = {
    {"--rhs", "FILE", "the right-hand side b (A times a vector of ones)", .text = &wanted.rhs},
    {"--guess", "FILE", "the x to start from (0)", .text = &wanted.guess},
    {"-o", "FILE", "write x as a Matrix Market array, if it is found", .text = &wanted.output},
    {"--rtol", "R", "stop at |b - Ax| <= R |b| (1e-8)", .real = &wanted.rtol},
    {"--max-it", "N", "give up after N iterations (100000)", .count = &wanted.max_iterations,
     .most = INT64_MAX},
    {"--fixed-iterations", "N", "run exactly N iterations, for timing",
     .count = &wanted.fixed_iterations, .most = INT64_MAX},
    {"--pc", "jacobi|none|chebyshev|amg", "the preconditioner (jacobi)",
     .choice = &wanted.preconditioner},
    {"--degree", "N", "of chebyshev's polynomial (3), or of amg's smoother (2)",
     .count = &wanted.degree, .least = 1, .most = 100},
    {"--block-size", "N", "for amg: the unknowns of a node (1)", .count = &wanted.block_size,
     .least = 1, .most = PT_CG_MOST_BLOCK_SIZE},
    {"--near-null", "FILE", "for amg: near-null vectors, one in each column (constants)",
     .text = &wanted.near_null},
    {"--method", "classical|pipelined",
     "pipelined has one sum in an iteration, for many ranks (classical)", .choice = &wanted.method},
    {"--format", "auto|csr|ell", "how the matrix is stored (auto)", .choice = &wanted.format},
    {"--distribution", "nonzeros|rows", "what each part gets an equal share of (nonzeros)",
     .choice = &wanted.distribution},
    {"--exchange", "halo|gather", "send what is needed, or the whole vector (halo)",
     .choice = &wanted.exchange},
    {"--no-overlap", NULL, "finish the exchange before multiplying", .flag = &wanted.no_overlap},
    {"--block-rows", "N", "for tests: rows that stay together; changes the last bits (256)",
     .count = &wanted.block_rows, .least = 16, .most = 256},
    {0}};

typedef struct {
  pt_csr *matrix;
  pt_cg *cg;
  int64_t rows, near_null_count;
  double *b, *x, *near_null;
} problem;

static pt_status check_arguments(invocation *call) {
  if (wanted.block_rows & (wanted.block_rows - 1)) {
    complain("--block-rows cannot be '%" PRId64 "'; give 16, 32, 64, 128 or 256",
             wanted.block_rows);
    return PT_ERR_INPUT;
  }
  if (wanted.preconditioner != PT_CG_PC_AMG && (wanted.block_size || wanted.near_null)) {
    complain("--block-size and --near-null are for --pc amg; add that, or leave them out");
    return PT_ERR_INPUT;
  }
  if (wanted.preconditioner < PT_CG_PC_CHEBYSHEV && wanted.degree) {
    complain("--degree is for --pc chebyshev or amg; add one, or leave it out");
    return PT_ERR_INPUT;
  }
  /* The solution may replace the guess. */
  if (check_distinct(call->summary_path, wanted.rhs) != PT_OK ||
      check_distinct(call->summary_path, wanted.guess) != PT_OK ||
      check_distinct(call->summary_path, wanted.near_null) != PT_OK ||
      check_distinct(call->summary_path, wanted.output) != PT_OK) {
    call->summary_path = NULL;
    return PT_ERR_INPUT;
  }
  const char *const files[] = {wanted.rhs, wanted.guess, wanted.near_null, wanted.output};
  for (size_t k = 0; k < sizeof files / sizeof *files; k++)
    if (check_apart_from_checkpoints(files[k]) != PT_OK) return PT_ERR_INPUT;
  if (check_distinct(wanted.output, call->operand) != PT_OK ||
      check_distinct(wanted.output, wanted.rhs) != PT_OK ||
      check_distinct(wanted.output, wanted.near_null) != PT_OK)
    return PT_ERR_INPUT;
  return wanted.output ? pt_check_writable(call->ctx, wanted.output) : PT_OK;
}

static bool on_any_rank(bool mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
  return mine;
}

static pt_status read_inputs(const invocation *call, problem *p) {
  pt_status status = pt_csr_load(call->ctx, call->operand, &p->matrix);
  if (status != PT_OK) return status;
  p->rows = p->matrix->rows;
  p->b = calloc((size_t)p->rows + 1, sizeof *p->b);
  p->x = calloc((size_t)p->rows + 1, sizeof *p->x);
  /* Only the pages that are filled take memory. */
  p->near_null = calloc((size_t)(wanted.near_null ? PT_CG_MOST_NEAR_NULL * p->rows : 0) + 1,
                        sizeof *p->near_null);
  if (on_any_rank(!p->b || !p->x || !p->near_null) || !p->b) {
    complain("out of memory for the vectors; use more nodes");
    return PT_ERR_MEMORY;
  }
  if (wanted.rhs) status = pt_cg_read_vector(call->ctx, wanted.rhs, p->rows, p->b);
  if (status == PT_OK && wanted.guess)
    status = pt_cg_read_vector(call->ctx, wanted.guess, p->rows, p->x);
  if (status == PT_OK && wanted.near_null)
    status = pt_cg_read_vectors(call->ctx, wanted.near_null, p->rows, PT_CG_MOST_NEAR_NULL,
                                p->near_null, &p->near_null_count);
  return status;
}

static pt_status multiply_ones(const problem *p) {
  for (int64_t row = 0; row < p->rows; row++) p->b[row] = 1;
  return pt_cg_multiply(p->cg, p->b, p->b);
}

/* To the library, 0 means the default. */
static int64_t iteration_count(int64_t count) { return count ? count : PT_CG_NO_ITERATIONS; }

static pt_status solve(const invocation *call, problem *p) {
  const pt_cg_options options =
      PT_CG_OPTIONS(.preconditioner = (pt_cg_preconditioner)wanted.preconditioner,
                    .format = (pt_cg_format)wanted.format,
                    .distribution = (pt_cg_distribution)wanted.distribution,
                    .exchange = (pt_cg_exchange)wanted.exchange, .no_overlap = wanted.no_overlap,
                    .block_rows = (int32_t)wanted.block_rows, .degree = (int32_t)wanted.degree,
                    .block_size = (int32_t)wanted.block_size, .near_null_count = p->near_null_count,
                    .near_null = p->near_null);
  pt_status status = pt_cg_create(call->ctx, p->matrix, &options, &p->cg);
  pt_csr_destroy(p->matrix);
  p->matrix = NULL;
  if (status == PT_OK && !wanted.rhs) status = multiply_ones(p);
  if (status != PT_OK) return status;

  pt_cg_solve_options limits =
      PT_CG_SOLVE_OPTIONS(.rtol = fmax(wanted.rtol, DBL_TRUE_MIN),
                          .max_iterations = iteration_count(wanted.max_iterations),
                          .use_guess = wanted.guess != NULL, .method = wanted.method);
  if (wanted.fixed_iterations >= 0)
    limits.fixed_iterations = iteration_count(wanted.fixed_iterations);
  return pt_cg_solve(p->cg, p->b, p->x, &limits);
}

/* It ends on the true residual. */
static pt_status add_history(invocation *call, const pt_cg_info *info) {
  const int64_t stride = info->history_stride;
  const int64_t rows = info->history_count ? (info->iterations + stride - 1) / stride + 1 : 0;
  pt_field *cells = add_table(call, "history", rows, 2);
  for (int64_t k = 0; k < rows && cells; k++) {
    const bool is_last = k == rows - 1;
    cells[2 * k] = (pt_field){"iteration", PT_FIELD_INTEGER,
                              .integer = is_last ? info->iterations : k * stride};
    cells[2 * k + 1] = (pt_field){"residual", PT_FIELD_REAL,
                                  .real = is_last ? info->relative_residual : info->history[k]};
  }
  return on_any_rank(!cells) ? PT_ERR_MEMORY : PT_OK;
}

static pt_status summarise(invocation *call, const pt_cg *cg) {
  const pt_cg_info *info = cg ? pt_cg_describe(cg)
                              : &(pt_cg_info){.relative_residual = NAN,
                                              .least_eigenvalue = NAN,
                                              .greatest_eigenvalue = NAN};
  add_integer(call, "rows", info->rows);
  add_integer(call, "nonzeros", info->nonzeros);
  add_text(call, "format", info->format);
  add_integer(call, "iterations", info->iterations);
  add_real(call, "relative_residual", info->relative_residual);
  add_real(call, "least_eigenvalue", info->least_eigenvalue);
  add_real(call, "greatest_eigenvalue", info->greatest_eigenvalue);
  add_integer(call, "levels", info->levels);
  add_digest(call, info->digest);
  return add_history(call, info);
}

static void print_result(const invocation *call, const pt_cg_info *info) {
  if (call->prints) {
    printf("%-19s%" PRId64 " rows, %" PRId64 " nonzeros, stored as %s\n", "matrix", info->rows,
           info->nonzeros, info->format);
    if (wanted.preconditioner == PT_CG_PC_AMG)
      printf("%-19s%" PRId64 " levels, with %.2f times the nonzeros\n", "multigrid", info->levels,
             info->complexity);
    print_placement(call->ctx);
    printf("%-19s%" PRId64 "\n", "iterations", info->iterations);
    printf("%-19s%.3e\n", "relative residual", info->relative_residual);
    if (isfinite(info->least_eigenvalue))
      printf("%-19sabout %.4g to %.4g, as preconditioned\n", "eigenvalues", info->least_eigenvalue,
             info->greatest_eigenvalue);
    printf("%-19s%s\n", "digest", info->digest);
  }
  print_report(call);
}

static pt_status run(invocation *call) {
  problem p = {0};
  pt_status status = check_arguments(call);
  if (status == PT_OK) status = read_inputs(call, &p);
  if (status == PT_OK) {
    status = solve(call, &p);
    if (status != PT_OK) complain("%s: %s", call->operand, pt_error_message());
  }
  if (status == PT_OK && wanted.output)
    status = pt_cg_write_vector(call->ctx, wanted.output, p.rows, p.x);
  if (status == PT_OK) print_result(call, pt_cg_describe(p.cg));
  const pt_status summarised = summarise(call, p.cg);
  pt_cg_destroy(p.cg);
  pt_csr_destroy(p.matrix);
  free(p.b);
  free(p.x);
  free(p.near_null);
  return status == PT_OK ? summarised : status;
}

const command CG_COMMAND = {
    .name = "cg",
    .operand = "MATRIX",
    .purpose = "solve a sparse symmetric positive definite system by conjugate gradients",
    .details = "Solves Ax = b by conjugate gradients. MATRIX is a Matrix Market, Harwell-Boeing or "
               "PETSc\nbinary file, gzipped or not, or the grid poisson7:N or poisson27:N. Vectors "
               "are Matrix\nMarket or PETSc binary files.",
    .options = OPTIONS,
    .run = run};
