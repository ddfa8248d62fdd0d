#include "comm/report.h"

#include "base/log.h"
#include "comm/collective.h"

static pt_byte_counts bytes_so_far(const pt_context *ctx) {
  return (pt_byte_counts){ctx->traffic.to_device, ctx->traffic.from_device, ctx->mpi_bytes};
}

void pt_warn_of_waste(pt_context *ctx) {
  if (*ctx->waste) pt_warn(ctx->log, "%s", ctx->waste);
  *ctx->waste = 0;
}

pt_run_phase pt_run_begin(pt_context *ctx) {
  MPI_Barrier(ctx->comm);
  return pt_run_resume(ctx);
}

pt_run_phase pt_run_resume(pt_context *ctx) {
  pt_warn_of_waste(ctx);
  const pt_run_phase phase = {pt_now(), bytes_so_far(ctx)};
  if (ctx->setup_seconds == 0) ctx->setup_seconds = phase.started - ctx->origin;
  return phase;
}

void pt_run_end(pt_context *ctx, const pt_run_phase *phase) {
  const pt_byte_counts now = bytes_so_far(ctx);
  ctx->run_seconds += pt_now() - phase->started;
  ctx->run_bytes.to_device += now.to_device - phase->bytes_before.to_device;
  ctx->run_bytes.from_device += now.from_device - phase->bytes_before.from_device;
  ctx->run_bytes.mpi += now.mpi - phase->bytes_before.mpi;
}

static pt_timing combine_ranks(pt_context *ctx, const pt_timer *timer) {
  double largest[] = {timer->seconds, (double)timer->calls};
  double total[] = {timer->work.bytes, timer->work.flops};
  MPI_Allreduce(MPI_IN_PLACE, largest, 2, MPI_DOUBLE, MPI_MAX, ctx->comm);
  MPI_Allreduce(MPI_IN_PLACE, total, 2, MPI_DOUBLE, MPI_SUM, ctx->comm);
  const double per_nanosecond = largest[0] > 0 ? 1e-9 / largest[0] : 0;
  return (pt_timing){.name = timer->name,
                     .calls = (int64_t)largest[1],
                     .seconds = largest[0],
                     .gigabytes_per_second = total[0] * per_nanosecond,
                     .gigaflops = total[1] * per_nanosecond};
}

const pt_report *pt_context_report(pt_context *ctx) {
  const pt_traffic *traffic = &ctx->traffic;
  pt_timer *transfers = pt_timer_named(&ctx->timers, "transfer");
  transfers->calls = traffic->transfers;
  transfers->seconds = 1e-9 * (double)traffic->nanoseconds;
  transfers->work.bytes = (double)(traffic->to_device + traffic->from_device);

  /* Rank 0's timers decide, since a rank that failed early may lack some. */
  pt_timers first = ctx->timers;
  pt_broadcast(ctx, &first, sizeof first);
  for (int k = 0; k < first.count; k++) {
    ctx->timings[k] = combine_ranks(ctx, pt_timer_named(&ctx->timers, first.timers[k].name));
    ctx->timing_list[k] = &ctx->timings[k];
  }
  pt_report *report = &ctx->report;
  report->timing_count = first.count;
  report->timings = ctx->timing_list;
  report->setup_seconds =
      pt_largest(ctx, ctx->setup_seconds > 0 ? ctx->setup_seconds : pt_now() - ctx->origin);
  report->run_seconds = pt_largest(ctx, ctx->run_seconds);
  report->bytes_to_device = pt_total(ctx, ctx->run_bytes.to_device);
  report->bytes_from_device = pt_total(ctx, ctx->run_bytes.from_device);
  report->bytes_mpi = pt_total(ctx, ctx->run_bytes.mpi);
  return report;
}
