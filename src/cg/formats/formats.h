/* The readers. Each is collective; rank 0's `reader` is open at the start of the file, and the
 * others' are {0}. */
#pragma once

#include "cg/model/csr.h"
#include "comm/layout.h"
#include "io/reader.h"

/* What is to be read, and where it goes. */
typedef struct {
  const char *path;
  bool is_vector;  /* of layout.total rows; else a square matrix, whose reader makes the layout */
  int64_t columns; /* of vectors: the most that may be read, and then how many were */
  int64_t entries; /* as declared */
  pt_layout layout;
  pt_cg_csr rows; /* vectors' too, as the columns of a matrix */
} pt_cg_input;

bool pt_cg_is_matrix_market(pt_span first_bytes);
pt_status pt_cg_read_matrix_market(pt_context *ctx, pt_reader *reader, pt_cg_input *input);

bool pt_cg_is_petsc_binary(pt_span first_bytes);
pt_status pt_cg_read_petsc_binary(pt_context *ctx, pt_reader *reader, pt_cg_input *input);

bool pt_cg_is_harwell_boeing(pt_span first_bytes);
pt_status pt_cg_read_harwell_boeing(pt_context *ctx, pt_reader *reader, pt_cg_input *input);

/* For "poisson7:N" and "poisson27:N", which are no files. */
bool pt_cg_is_grid(const char *name);
pt_status pt_cg_build_grid(pt_context *ctx, pt_cg_input *input);
