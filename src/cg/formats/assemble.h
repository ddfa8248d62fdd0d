/* What the readers share: the check of a declared size, and entries' way to their rows' owners. */
#pragma once

#include "cg/formats/formats.h"

/* As a header declares it. */
typedef struct {
  int64_t rows, columns, entries;
  int64_t line; /* where it does so; 0 in a binary file */
} pt_cg_shape;

/* Collective. Refuses a shape that cannot be the matrix or vector wanted, before anything of that
 * size is allocated. Makes a matrix's layout. */
pt_status pt_cg_accept_shape(pt_context *ctx, const pt_cg_shape *shape, pt_cg_input *input);

/* From 0, and within the shape. */
typedef struct {
  int64_t row, column;
  double value;
} pt_cg_entry;

typedef struct {
  /* Local. Gives this rank's next entry, or sets `*finished`. */
  pt_status (*next)(void *state, pt_cg_entry *entry, bool *finished);
  void *state;
  int64_t symmetric_at; /* the line that declares the file symmetric, or 0 */
  int64_t expected;     /* entries of all ranks, if the file is surely long enough for them; or 0 */
} pt_cg_entry_source;

/* Collective. Reads and routes entries in rounds of bounded size, and makes input->rows. Where
 * several ranks' sources fail, the lowest rank's fault is the one reported. */
pt_status pt_cg_assemble(pt_context *ctx, const pt_cg_entry_source *source, pt_cg_input *input);

/* Local. For a format that is read at several places at once, which a pipe cannot be. */
pt_status pt_cg_need_regular_file(const pt_reader *reader, const char *format);
