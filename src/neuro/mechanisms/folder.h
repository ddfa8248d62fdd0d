/* A folder's .mod files, which one rank reads for all. */
#pragma once

#include "base/arena.h"
#include "comm/context.h"

typedef struct {
  const char *path;
  pt_span text;
  const char *fault; /* why it could not be read, or NULL */
} pt_mod_file;

/* Collective. Those of `folder` and of its subfolder modfiles, each sorted by name. */
pt_status pt_folder_read(pt_context *ctx, pt_arena *arena, const char *folder, pt_mod_file **files,
                         int *count);

/* Collective. Gives all ranks a copy of rank 0's bytes, with a NUL after them. */
pt_status pt_share_bytes(pt_context *ctx, pt_arena *arena, pt_span *bytes);
