/* A script's text, which all ranks hold, and its lines. */
#pragma once

#include "base/memory.h"
#include "comm/context.h"

/* Starts as {0}. */
typedef struct {
  char *name;   /* or NULL */
  pt_list text; /* of char; every line ends with a newline */
  int64_t offset, lines_read;
  int64_t line; /* where the last command began */
  /* For a rehearsal, the offsets up to which a jump may skip lines, and loops have been repeated.
   */
  int64_t doubtful_until, repeated_until;
} pt_source;

/* Collective. With NULL, reads rank 0's standard input. */
pt_status pt_source_load(pt_context *ctx, pt_source *source, const char *path);

/* Collective. */
pt_status pt_source_from_text(pt_context *ctx, pt_source *source, const char *text,
                              const char *name);

/* The others are local. */

static inline bool pt_source_has_more(const pt_source *source) {
  return source->offset < source->text.count;
}

/* The copy is at its start. */
pt_status pt_source_copy(pt_source *copy, const pt_source *source);

/* Sets `command` to the next line as a string, joined with those that continue it. */
pt_status pt_source_next(pt_source *source, pt_list *command);

void pt_source_destroy(pt_source *source);
