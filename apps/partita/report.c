/* What a run tells its user, on standard output and in the summary. */
#include <assert.h>
#include <inttypes.h>

#include <stdlib.h>

#include "command.h"

static void add_field(invocation *call, pt_field field) {
  assert(call->field_count < MAX_FIELDS);
  call->fields[call->field_count++] = field;
}

void add_integer(invocation *call, const char *name, int64_t value) {
  add_field(call, (pt_field){.name = name, .kind = PT_FIELD_INTEGER, .integer = value});
}

void add_real(invocation *call, const char *name, double value) {
  add_field(call, (pt_field){.name = name, .kind = PT_FIELD_REAL, .real = value});
}

void add_text(invocation *call, const char *name, const char *value) {
  add_field(call, (pt_field){.name = name, .kind = PT_FIELD_TEXT, .text = value});
}

pt_field *add_table(invocation *call, const char *name, int64_t rows, int64_t columns) {
  call->cells = calloc((size_t)(rows * columns) + 1, sizeof *call->cells);
  if (call->cells)
    add_field(call, (pt_field){name, PT_FIELD_TABLE, .cells = call->cells, .rows = rows,
                               .columns = columns});
  else complain("out of memory for the summary; run fewer sections");
  return call->cells;
}

void add_digest(invocation *call, const char *digest) {
  static char copy[64];
  if (digest) snprintf(copy, sizeof copy, "%s", digest);
  add_text(call, "digest", digest ? copy : NULL);
}

static const char *plural(int count) { return count == 1 ? "" : "s"; }

void print_placement(const pt_context *ctx) {
  const pt_context_info *info = pt_context_describe(ctx);
  printf("%-19s%d rank%s of ", "running on", info->ranks, plural(info->ranks));
  if (info->devices) printf("%d device%s\n", info->devices, plural(info->devices));
  else printf("%d thread%s (%s)\n", info->threads, plural(info->threads), info->vector_unit);
}

void print_report(const invocation *call) {
  const pt_report *report = pt_context_report(call->ctx);
  if (!call->prints) return;
  printf("\n%-18s %9s %11s %9s %9s\n", "stage", "calls", "seconds", "GB/s", "GFLOP/s");
  for (int64_t k = 0; k < report->timing_count; k++) {
    const pt_timing *timing = report->timings[k];
    if (timing->calls == 0) continue;
    printf("%-18s %9" PRId64 " %11.6f", timing->name, timing->calls, timing->seconds);
    if (timing->gigabytes_per_second > 0) printf(" %9.2f", timing->gigabytes_per_second);
    if (timing->gigaflops > 0) printf(" %9.2f", timing->gigaflops);
    putchar('\n');
  }
  printf("%-28s %11.6f\n%-28s %11.6f\n", "setup", report->setup_seconds, "run",
         report->run_seconds);
}
