/* Solves -u'' + k u = f on a line with partita's CG: for two right-hand sides, and then with
 * another k. Run it alone or under mpirun; the digests are the same on any number of ranks. */
#include <partita/cg.h>
#include <stdlib.h>

enum { N = 2000 };

static int rank, ranks;
static int64_t row_start[N + 1], columns[3 * N];
static double values[3 * N], b[N], x[N];

/* All ranks get the same status, so all leave together. */
static void check(pt_status status) {
  if (status == PT_OK) return;
  if (rank == 0) fprintf(stderr, "%s\n", pt_error_message());
  MPI_Finalize();
  exit(EXIT_FAILURE);
}

/* This rank's rows, with global column numbers. */
static pt_csr assemble(int64_t first, int64_t rows, double k) {
  int64_t at = 0;
  for (int64_t row = first; row < first + rows; row++) {
    for (int64_t column = row - 1; column <= row + 1; column++) {
      if (column < 0 || column >= N) continue;
      columns[at] = column;
      values[at++] = column == row ? 2 + k : -1;
    }
    row_start[row - first + 1] = at;
  }
  return PT_CSR(.rows = rows, .row_start = row_start, .columns = columns, .values = values);
}

static int watch(void *user, int64_t iteration, double residual) {
  (void)user;
  if (rank == 0 && iteration % 50 == 0) printf("  %4ld  %.2e\n", (long)iteration, residual);
  return 0; /* go on */
}

static void solve(pt_cg *cg) {
  check(pt_cg_solve(cg, b, x, &PT_CG_SOLVE_OPTIONS(.rtol = 1e-10, .monitor = watch)));
  const pt_cg_info *info = pt_cg_describe(cg);
  if (rank == 0)
    printf("solved in %ld iterations to %.2e, digest %s\n", (long)info->iterations,
           info->relative_residual, info->digest);
}

int main(int argc, char **argv) {
  int thread_support;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int64_t first = (int64_t)N * rank / ranks, rows = (int64_t)N * (rank + 1) / ranks - first;

  pt_context *ctx;
  pt_cg *cg;
  pt_csr matrix = assemble(first, rows, 0.01);
  check(pt_context_create(MPI_COMM_WORLD, NULL, &ctx));
  check(pt_cg_create(ctx, &matrix, NULL, &cg));

  for (int64_t i = 0; i < rows; i++) b[i] = 1;
  solve(cg);
  for (int64_t i = 0; i < rows; i++) b[i] = (double)(first + i) / (double)N;
  solve(cg);

  matrix = assemble(first, rows, 0.1);
  check(pt_cg_replace_values(cg, &matrix));
  solve(cg);

  pt_cg_destroy(cg);
  pt_context_destroy(ctx);
  MPI_Finalize();
  return EXIT_SUCCESS;
}
