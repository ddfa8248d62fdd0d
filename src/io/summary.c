/* The run's summary as JSON. */
#include <partita/report.h>

#include "comm/collective.h"
#include "io/inputs.h"
#include "io/writer.h"

#if PT_HAVE_JSON
#include <jansson.h>

static json_t *real_or_null(double value) {
  return isfinite(value) ? json_real(value) : json_null();
}

static json_t *value_of(const pt_field *field) {
  switch (field->kind) {
  case PT_FIELD_INTEGER: return json_integer(field->integer);
  case PT_FIELD_REAL: return real_or_null(field->real);
  case PT_FIELD_TEXT: return field->text ? json_string(field->text) : json_null();
  case PT_FIELD_TABLE: break;
  }
  return NULL;
}

static json_t *table_of(const pt_field *field) {
  json_t *table = json_array();
  const pt_field *cell = field->cells;
  int failed = 0;
  for (int64_t r = 0; r < field->rows; r++) {
    json_t *row = json_object();
    for (int64_t c = 0; c < field->columns; c++, cell++)
      failed |= json_object_set_new(row, cell->name, value_of(cell));
    failed |= json_array_append_new(table, row);
  }
  if (!failed) return table;
  json_decref(table);
  return NULL;
}

/* Jansson's setters take NULL and fail, so one flag carries any failure to the end. */
static json_t *compose(const pt_context *ctx, const pt_report *report, pt_status run_status,
                       const pt_field *fields, size_t field_count) {
  json_t *summary = json_object(), *kernels = json_object();
  json_t *seconds =
      json_pack("{sf sf}", "setup", report->setup_seconds, "run", report->run_seconds);
  int failed = 0;
  for (size_t k = 0; k < field_count; k++)
    failed |=
        json_object_set_new(summary, fields[k].name,
                            (fields[k].kind == PT_FIELD_TABLE ? table_of : value_of)(&fields[k]));
  for (int64_t k = 0; k < report->timing_count; k++) {
    const pt_timing *timing = report->timings[k];
    failed |= json_object_set_new(seconds, timing->name, json_real(timing->seconds));
    if (timing->gigabytes_per_second == 0) continue;
    failed |= json_object_set_new(kernels, timing->name,
                                  json_pack("{sI sf sf}", "calls", (json_int_t)timing->calls,
                                            "gigabytes_per_second", timing->gigabytes_per_second,
                                            "gigaflops", timing->gigaflops));
  }
  failed |= json_object_update_new(
      summary, json_pack("{ss si si si ss so s{sI sI sI} so}", "status", pt_status_name(run_status),
                         "ranks", ctx->ranks, "threads", ctx->threads, "devices", ctx->devices,
                         "vector_unit", ctx->info.vector_unit, "seconds", seconds, "bytes",
                         "to_device", (json_int_t)report->bytes_to_device, "from_device",
                         (json_int_t)report->bytes_from_device, "mpi",
                         (json_int_t)report->bytes_mpi, "kernels", kernels));
  if (!failed) return summary;
  json_decref(summary);
  return NULL;
}

static size_t print_once(void *state, char *piece) {
  json_t **summary = (json_t **)state;
  if (!*summary) return 0;
  size_t bytes = json_dumpb(*summary, piece, PT_PIECE_BYTES, JSON_INDENT(2));
  piece[bytes++] = '\n';
  *summary = NULL;
  return bytes;
}

pt_status pt_summary_write(pt_context *ctx, const char *path, pt_status run_status,
                           const pt_field *fields, size_t field_count) {
  if (pt_inputs_include(ctx, path ? path : ""))
    return PT_REFUSE(path ? path : "the summary", 0,
                     "writing it would overwrite an input of this run; choose another name");
  const pt_report *report = pt_context_report(ctx);
  json_t *summary = ctx->rank == 0 ? compose(ctx, report, run_status, fields, field_count) : NULL;
  pt_status status = PT_OK;
  if (ctx->rank == 0 &&
      (!summary || json_dumpb(summary, NULL, 0, JSON_INDENT(2)) >= PT_PIECE_BYTES))
    status = PT_FAIL(PT_ERR_OUTPUT,
                     "%s: the summary cannot be composed; give fields in UTF-8, "
                     "under 1 MiB in all",
                     path);
  status = pt_agree(ctx, status);
  json_t *unwritten = summary;
  if (status == PT_OK) status = pt_write_file(ctx, path, print_once, (void *)&unwritten);
  json_decref(summary);
  return status;
}

#else

pt_status pt_summary_write(pt_context *ctx, const char *path, pt_status run_status,
                           const pt_field *fields, size_t field_count) {
  (void)ctx, (void)run_status, (void)fields, (void)field_count;
  return PT_REFUSE(path, 0, "this build has no Jansson, and so no summary; install it and rebuild");
}

#endif
