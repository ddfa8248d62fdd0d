/* partita info */
#include <string.h>

#include "command.h"

static int64_t copy_megabytes;

static const option OPTIONS[] = {{"--copy-rate", "MB",
                                  "also time a copy of so many megabytes per rank",
                                  .count = &copy_megabytes, .least = 1, .most = 1000000},
                                 {0}};

static const char *yes_or_no(bool present) { return present ? "yes" : "no"; }

static void print_build(const pt_context_info *info) {
  char mpi[MPI_MAX_LIBRARY_VERSION_STRING];
  int length = 0;
  MPI_Get_library_version(mpi, &length);
  printf("version        %s\n", pt_version());
  printf("build          %s; %.*s\n", info->compiler, (int)strcspn(mpi, ",\n"), mpi);
  printf("offload        %s\n", info->offload);
  printf("features       cg %s, gzip %s, json %s, checkpoints %s\n", yes_or_no(PT_HAVE_CG),
         yes_or_no(PT_HAVE_GZIP), yes_or_no(PT_HAVE_JSON), yes_or_no(PT_HAVE_CHECKPOINTS));
  printf("ranks          %d\n", info->ranks);
  printf("threads        %d per rank\n", info->threads);
  printf("devices        %d per rank, of %d on the node\n", info->devices, info->node_devices);
  printf("vector unit    %s\n", info->vector_unit);
}

static pt_status run(invocation *call) {
  const pt_context_info *info = pt_context_describe(call->ctx);
  add_text(call, "digest", NULL);
  add_text(call, "offload", info->offload);
  add_integer(call, "node_devices", info->node_devices);
  if (call->prints) print_build(info);
  if (!copy_megabytes) return PT_OK;

  double rate = 0;
  const pt_status status = pt_context_copy_rate(call->ctx, copy_megabytes * 1000000, &rate);
  if (status != PT_OK) return status;
  add_real(call, "copy_gigabytes_per_second", rate);
  if (call->prints) printf("copy rate      %.2f GB/s, read plus written\n", rate);
  return PT_OK;
}

const command INFO_COMMAND = {
    .name = "info",
    .purpose = "show the build, and the ranks, threads and devices of a run",
    .details =
        "Shows the build, and what a solver would run on with the same launcher and options.",
    .options = OPTIONS,
    .run = run};
