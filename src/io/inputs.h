/* Which files a solver has read, so that a restart can tell whether they are the same, and a
 * summary does not replace one. */
#pragma once

#include "comm/context.h"

/* Local. If the context keeps checkpoints, the files that this thread opens are noted from now on.
 */
void pt_inputs_begin(const pt_context *ctx);

/* Local. For the readers. */
void pt_inputs_note(const char *path);

/* Collective. Whether some rank has lately read the file, as it now is. This needs no noting. */
bool pt_inputs_include(pt_context *ctx, const char *path);

/* Local. For a file that a restart does without. */
void pt_inputs_forget(const char *path);

/* Collective. Ends the noting, and agrees on `status`. Adds the contents of the files of all ranks
 * to a hash, with their names but not their folders. `chief` is the one that the user named, whose
 * name does not count. */
pt_status pt_inputs_end(pt_context *ctx, pt_status status, const char *chief, uint64_t *hash);
