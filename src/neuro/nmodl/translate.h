/* From the text of a .mod file to a mechanism, and to the C of its kernels. All calls are local. */
#pragma once

#include "base/arena.h"
#include "neuro/mechanisms/mechanism.h"

typedef struct {
  pt_mechanism mechanism; /* without a name or kernels */
  const char *code;       /* the same under all conditions */
  pt_arena arena;         /* holds it all */
} pt_translation;

/* The mechanism's name, and the line that gives it. Empty if there is none. Any text will do. */
pt_span pt_nmodl_name(pt_span text, int *line);

/* On success, the caller frees the arena. */
pt_status pt_nmodl_translate(const char *path, pt_span text, const pt_conditions *conditions,
                             pt_translation *out);
