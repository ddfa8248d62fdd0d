/* Builds a part's matrix where the part lives. All calls are local. */
#pragma once

#include "cg/engine/matrix.h"
#include "cg/model/rows.h"

enum { PT_CG_MAX_BUFFERS = 16 };

/* Starts as {0}. */
typedef struct {
  pt_cg_matrix matrix;       /* its pointers are for kernels */
  const pt_cg_matrix *there; /* a copy for kernels, so that a launch passes one pointer */
  int64_t margin;            /* how far the band reads beyond the part's blocks, on either side */
  int64_t band_nonzeros, sent_blocks;
  pt_work interior, boundary; /* of one product, for the matrix alone */
  int buffer_count;
  pt_buffer buffers[PT_CG_MAX_BUFFERS];
} pt_cg_storage;

typedef struct {
  pt_place place;
  const pt_cg_part_rows *rows;
  const pt_cg_options *options;
  double scale; /* multiplies every value */
  const pt_cg_numbering *columns;
  bool has_lone_rows;  /* no two are expected to have like columns */
  bool is_square;      /* its columns are cut as its rows are */
  const int32_t *sent; /* rows that the halo sends, if it is square */
  int64_t sent_count;
} pt_cg_recipe;

pt_status pt_cg_storage_create(const pt_cg_recipe *recipe, pt_cg_storage *storage);
void pt_cg_storage_destroy(pt_cg_storage *storage);
