/* What a run measured, and its summary as a JSON file. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A kernel, or a stage such as reading. Times are the slowest rank's. */
typedef struct {
  const char *name;
  int64_t calls;
  double seconds;
  double gigabytes_per_second; /**< over all ranks, each array counted once; 0 if not counted */
  double gigaflops;            /**< over all ranks, without padding; 0 if not counted */
} pt_timing;

/** Totals since the context was made. Owned by the context. Fields are only ever appended. */
typedef struct {
  double setup_seconds;      /**< until the first run began */
  double run_seconds;        /**< in iteration or step loops */
  int64_t bytes_to_device;   /**< in those loops, over all ranks */
  int64_t bytes_from_device; /**< likewise */
  int64_t bytes_mpi;         /**< likewise: what was handed to MPI to send */
  int64_t timing_count;
  const pt_timing *const *timings;
} pt_report;

/** Collective. The result holds until the next call on this context. */
PT_API const pt_report *pt_context_report(pt_context *ctx);

/** A member of the summary's object. */
typedef struct pt_field {
  const char *name;
  enum { PT_FIELD_INTEGER, PT_FIELD_REAL, PT_FIELD_TEXT, PT_FIELD_TABLE } kind;
  int64_t integer;
  double real;      /**< written as null unless it is finite */
  const char *text; /**< UTF-8, or NULL for null */
  /** A table is a list of `rows` objects with `columns` members each, none of them a table. */
  const struct pt_field *cells;
  int64_t rows, columns;
} pt_field;

/** Collective. Writes `fields`, then `status`, `ranks`, `threads`, `devices` and the report, as one
 * JSON object. Rank 0's arguments count. It refuses to replace a file that a solver has read. */
PT_API pt_status pt_summary_write(pt_context *ctx, const char *path, pt_status run_status,
                                  const pt_field *fields, size_t field_count);

/** Collective. Finds out before a run whether rank 0 will be able to write `path`. */
PT_API pt_status pt_check_writable(pt_context *ctx, const char *path);

#ifdef __cplusplus
}
#endif
