#include "comm/context.h"

#include "base/memory.h"
#include "base/options.h"
#include "comm/collective.h"
#include "device/runtime.h"

enum { MAX_THREADS = 4096 };

static pt_status read_options(pt_context_options *options, const pt_context_options *given) {
  PT_PASS(pt_options_read(options, sizeof *options, given, "pt_context_options"));
  if (options->threads < 0 || options->threads > MAX_THREADS)
    return PT_FAIL(PT_ERR_INPUT, "%d threads were asked for; give 1 to %d", options->threads,
                   MAX_THREADS);
  if (options->devices < PT_HOST_ONLY)
    return PT_FAIL(PT_ERR_INPUT, "%d devices were asked for; give a count, or PT_HOST_ONLY",
                   options->devices);
  return PT_OK;
}

static pt_status claim_devices(pt_context *ctx, const pt_node_share *node, int wanted) {
  ctx->node_devices = pt_device_count();
  if (wanted > ctx->node_devices)
    return PT_FAIL(PT_ERR_INPUT, "%d device%s per rank asked for, but rank %d finds %d; %s", wanted,
                   wanted == 1 ? "" : "s", ctx->rank, ctx->node_devices,
                   PT_HAVE_OFFLOAD ? "ask for fewer, or check the driver"
                                   : "this build has no offload: use the preset nvidia or amd");
  const pt_device_share share =
      pt_share_devices(node->rank, node->ranks, ctx->node_devices, wanted);
  ctx->first_device = share.first;
  ctx->devices = share.count;
  for (int part = 0; part < ctx->devices; part++)
    PT_PASS(pt_device_probe(pt_place_of(ctx, part).exec.device));
  return PT_OK;
}

static pt_status settle_in(pt_context *ctx, const pt_node_share *node,
                           const pt_context_options *given) {
  pt_context_options options;
  PT_PASS(read_options(&options, given));
  ctx->origin -= options.seconds_before;
  ctx->log = ctx->rank == 0 ? options.log : NULL;
  ctx->threads = options.threads ? options.threads : pt_default_threads(node);
  PT_PASS(pt_vector_unit_choose(&ctx->unit));
  PT_PASS(claim_devices(ctx, node, options.devices));
  ctx->requests = (MPI_Request *)pt_alloc(2 * (int64_t)ctx->ranks, sizeof(MPI_Request));
  ctx->info = (pt_context_info){.rank = ctx->rank,
                                .ranks = ctx->ranks,
                                .threads = ctx->threads,
                                .devices = ctx->devices,
                                .node_devices = ctx->node_devices,
                                .vector_unit = pt_vector_unit_name(ctx->unit),
                                .compiler = PT_COMPILER_NAME,
                                .offload = PT_OFFLOAD_NAME};
  return ctx->requests ? PT_OK : PT_ERR_MEMORY;
}

pt_status pt_context_create(MPI_Comm comm, const pt_context_options *options, pt_context **out) {
  *out = NULL;
  int started = 0;
  MPI_Initialized(&started);
  if (!started) return PT_FAIL(PT_ERR_INPUT, "MPI is not running; call MPI_Init_thread first");
  if (comm == MPI_COMM_NULL)
    return PT_FAIL(PT_ERR_INPUT, "the communicator is MPI_COMM_NULL; call only on its members");

  /* Built on the stack, so that there is something to agree through if memory runs out. */
  pt_context draft = {.origin = pt_now()};
  MPI_Comm_dup(comm, &draft.comm);
  /* Nothing can be agreed once MPI itself fails. */
  MPI_Comm_set_errhandler(draft.comm, MPI_ERRORS_ARE_FATAL);
  MPI_Comm_rank(draft.comm, &draft.rank);
  MPI_Comm_size(draft.comm, &draft.ranks);
  pt_node_share node = pt_survey_node(draft.comm);

  pt_context *ctx = NULL;
  pt_status status = settle_in(&draft, &node, options);
  if (status == PT_OK) status = PT_NEW(ctx, 1);
  status = pt_agree(&draft, status);
  pt_find_waste(draft.comm, &node, draft.threads, draft.devices, draft.node_devices, draft.waste);
  draft.rank_bytes = -pt_largest(&draft, -node.own_bytes);
  MPI_Comm_free(&node.comm);
  if (status != PT_OK) {
    pt_free(ctx);
    pt_free((void *)draft.requests);
    MPI_Comm_free(&draft.comm);
    return status;
  }
  *ctx = draft;
  *out = ctx;
  return PT_OK;
}

pt_status pt_context_create_fortran(MPI_Fint comm, const pt_context_options *options,
                                    pt_context **out) {
  int started = 0;
  MPI_Initialized(&started);
  return pt_context_create(started ? MPI_Comm_f2c(comm) : MPI_COMM_NULL, options, out);
}

void pt_context_destroy(pt_context *ctx) {
  if (!ctx) return;
  MPI_Comm_free(&ctx->comm);
  pt_free((void *)ctx->requests);
  pt_free(ctx);
}

const pt_context_info *pt_context_describe(const pt_context *ctx) { return &ctx->info; }

pt_status pt_check_memory(const pt_context *ctx, double count, double size, const char *what) {
  const double each = count * size / ctx->ranks;
  if (each <= ctx->rank_bytes) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT,
                 "%.3g %s need over %.3g GB on each rank, and the memory has %.3g; check their "
                 "number, or use more nodes",
                 count, what, 1e-9 * each, 1e-9 * ctx->rank_bytes);
}

int pt_part_count(const pt_context *ctx) { return ctx->devices ? ctx->devices : ctx->threads; }

pt_exec pt_part_exec(const pt_context *ctx, int part) {
  const int device = part < ctx->devices ? (ctx->first_device + part) % ctx->node_devices : PT_HOST;
  return (pt_exec){.device = device, .threads = 1};
}

pt_place pt_place_of(pt_context *ctx, int part) {
  return (pt_place){pt_part_exec(ctx, part), &ctx->traffic};
}
