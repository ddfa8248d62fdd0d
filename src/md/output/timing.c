#include "md/output/timing.h"

/* Gives the mean over the ranks. */
static double print_section(pt_md *md, const char *name, double seconds, double whole) {
  pt_context *ctx = md->ctx;
  const double mean = 1e-9 * (double)pt_total(ctx, (int64_t)(1e9 * seconds)) / ctx->ranks;
  const double least = -pt_largest(ctx, -seconds), most = pt_largest(ctx, seconds);
  if (most > 0)
    pt_console_print(md, "%-10s| %-11.5g| %-11.5g| %-11.5g| %6.2f\n", name, least, mean, most,
                     100 * mean / whole);
  return mean;
}

static double seconds_of(const pt_timers *timers, const char *name) {
  for (int k = 0; k < timers->count; k++)
    if (pt_same(timers->timers[k].name, name)) return timers->timers[k].seconds;
  return 0;
}

static void print_breakdown(pt_md *md, const pt_run_start *before, double seconds, double whole) {
  pt_timers named = md->ctx->timers;
  pt_broadcast(md->ctx, &named, sizeof named);
  pt_console_print(md,
                   "Timing breakdown, in seconds over the ranks:\n%-10s| %-11s| %-11s| %-11s| %s\n",
                   "Section", "min time", "avg time", "max time", "%total");
  for (int k = 0; k < named.count; k++) {
    const char *name = named.timers[k].name;
    const double spent = seconds_of(&md->ctx->timers, name) - seconds_of(&before->timers, name);
    print_section(md, name, spent, whole);
    seconds -= spent;
  }
  print_section(md, "other", fmax(seconds, 0), whole);
  pt_console_print(md, "\nNeighbor list builds = %" PRId64 "\n\n",
                   md->session.state.neighbor_builds - before->neighbor_builds);
}

void pt_timing_report(pt_md *md, const pt_run_start *before, double seconds, bool with_breakdown) {
  const int64_t steps = md->step - md->first_step;
  const double whole = pt_largest(md->ctx, seconds), rate = (double)steps / whole;
  pt_console_print(
      md, "Loop time of %g on %" PRId64 " procs for %" PRId64 " steps with %" PRId64 " atoms\n\n",
      whole, pt_total(md->ctx, md->ctx->threads), steps, md->atoms);
  if (!with_breakdown) return;
  const double nanosecond = pt_same(md->units->name, "real") ? 1e6 : 1e3,
               per_day = 86400 * rate * md->timestep;
  if (steps > 0)
    pt_console_print(md, "Performance: %.3f %s/day, %.3f timesteps/s, %.3f Matom-step/s\n\n",
                     md->units->reduced ? per_day : per_day / nanosecond,
                     md->units->reduced ? "tau" : "ns", rate, 1e-6 * rate * (double)md->atoms);
  print_breakdown(md, before, seconds, whole);
}
