/* Shares the lines of a large text file among the ranks. */
#pragma once

#include "comm/context.h"
#include "io/reader.h"

typedef struct {
  int64_t records_before; /* in the slices of lower ranks */
  bool is_last;           /* this slice runs to the end of the file */
} pt_slice;

/* Collective. Rank 0's reader is open and past the header; the others are {0}. Afterwards each
 * gives a run of the remaining lines, in rank order and with their true numbers. A gzipped file or
 * a pipe cannot be cut, so rank 0 keeps all of it. `is_record` says which lines to count. */
pt_status pt_reader_take_slice(pt_context *ctx, pt_reader *reader, const char *path,
                               bool (*is_record)(pt_span line), pt_slice *slice);
