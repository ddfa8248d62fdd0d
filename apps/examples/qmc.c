/* Runs the QMCPACK input that is named, and prints each series as soon as it is finished. */
#include <inttypes.h>
#include <partita/qmc.h>

static pt_status simulate(pt_context *ctx, const char *input) {
  pt_qmc *qmc = NULL;
  const int rank = pt_context_describe(ctx)->rank;

  pt_status status = pt_qmc_create(ctx, input, &PT_QMC_OPTIONS(.no_files = 1), &qmc);
  for (int64_t done = 0; status == PT_OK; done++) {
    status = pt_qmc_run(qmc, 1);
    const pt_qmc_info *state = pt_qmc_describe(qmc);
    if (state->finished == done) break;
    const pt_qmc_series *series = state->series[done];
    if (rank == 0)
      printf("series %" PRId64 " (%s): %.5f +- %.5f hartree\n", series->number, series->method,
             series->energy, series->error);
  }

  if (status != PT_OK && rank == 0) fprintf(stderr, "%s\n", pt_error_message());
  pt_qmc_destroy(qmc);
  return status;
}

int main(int argc, char **argv) {
  int thread_support = 0;
  pt_context *ctx = NULL;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  pt_status status = pt_context_create(MPI_COMM_WORLD, NULL, &ctx);
  if (status == PT_OK) status = simulate(ctx, argc > 1 ? argv[1] : "helium.xml");
  pt_context_destroy(ctx);
  MPI_Finalize();
  return status != PT_OK;
}
