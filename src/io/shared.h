/* A text file that all ranks read together. Rank 0 alone opens it, and passes it on a piece at a
 * time, so it may be a pipe, and no rank holds all of it. */
#pragma once

#include "base/log.h"
#include "comm/context.h"
#include "io/reader.h"

/* Starts as {0}. */
typedef struct {
  pt_context *ctx;
  const char *path;
  int64_t line; /* the number of the last line given out */
  pt_reader reader;
  pt_progress progress;
  pt_list piece;
  pt_span last, rest; /* that line, and those after it */
  uint64_t hash;      /* of the lines so far, if the context keeps checkpoints */
} pt_shared_file;

/* Refuses the input at the file's last line. */
#define PT_REFUSE_SHARED(file, ...) PT_REFUSE((file)->path, (file)->line, __VA_ARGS__)

/* Collective. `path` must outlive the file. Close it after a failure too. */
pt_status pt_shared_open(pt_context *ctx, pt_shared_file *file, const char *path);

/* Collective. As pt_reader_line. */
pt_status pt_shared_line(pt_shared_file *file, pt_span *line);

/* Local. */
void pt_shared_close(pt_shared_file *file);
