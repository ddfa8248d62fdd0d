/* Runs the built-in ring, or the SONATA config that is named, and reads its spikes and voltages. */
#include <inttypes.h>
#include <math.h>
#include <partita/neuro.h>

static pt_status simulate(pt_context *ctx, const char *input) {
  pt_neuro *neuro = NULL;
  const pt_neuro_voltages *cells = NULL;
  const pt_neuro_spikes *spikes = NULL;
  const int rank = pt_context_describe(ctx)->rank;

  pt_status status =
      pt_neuro_create(ctx, input, &PT_NEURO_OPTIONS(.tstop = 20, .no_files = 1), &neuro);
  for (int time = 1; time <= 5 && status == PT_OK; time++) {
    status = pt_neuro_run(neuro, time);
    if (status != PT_OK || rank > 0 || pt_neuro_read_voltages(neuro, &cells) != PT_OK) continue;
    if (cells->starts[cells->count] > 0)
      printf("at %d ms the first soma has %.2f mV\n", time, cells->voltages[0]);
  }
  if (status == PT_OK) status = pt_neuro_run(neuro, INFINITY);

  /* Each rank has the spikes of its own cells. */
  if (status == PT_OK) status = pt_neuro_read_spikes(neuro, &spikes);
  for (int64_t k = 0; status == PT_OK && k < spikes->count; k++)
    printf("cell %" PRId64 " of %s fires at %.3f ms\n", spikes->node_ids[k], spikes->populations[k],
           spikes->times[k]);

  if (status != PT_OK && rank == 0) fprintf(stderr, "%s\n", pt_error_message());
  pt_neuro_destroy(neuro);
  return status;
}

int main(int argc, char **argv) {
  int thread_support = 0;
  pt_context *ctx = NULL;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  pt_status status = pt_context_create(MPI_COMM_WORLD, NULL, &ctx);
  if (status == PT_OK) status = simulate(ctx, argc > 1 ? argv[1] : "ring:8");
  pt_context_destroy(ctx);
  MPI_Finalize();
  return status != PT_OK;
}
