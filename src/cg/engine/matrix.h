/* A part's matrix as kernels see it, and the arithmetic that all kernels share.
 *
 * Rows come in blocks. Within a block each row is kept in one of three ways:
 *
 *   band    Diagonals that most of the part's rows have. No column is stored, x is read in runs,
 *           and a diagonal that mirrors another bit for bit shares its values.
 *   slice   Rows of like length side by side, one in each lane, padded to the longest. Columns take
 *           16 bits where they can. A lane may carry up to three rows with like columns.
 *   loose   Plain CSR, for a row that would leave its slice mostly empty.
 *
 * The band is computed for all rows of a banded block; slices and loose rows then overwrite theirs.
 *
 * The same bits come from two rules. A row is one fma chain from +0 in global column order, to
 * which padding adds zeros. A block's dot product is PT_CG_DOT_LANES strided fma chains, joined by
 * a fixed tree. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

enum {
  PT_CG_BLOCK_ROWS = 256,
  PT_CG_DOT_LANES = 16,
  PT_CG_HOST_LANES = 8,
  PT_CG_DEVICE_LANES = 32,
  PT_CG_MAX_HEIGHT = 3,
  PT_CG_MAX_DIAGONALS = 64,
};

/* Row i has band_values[values_at + i] in column i + offset. */
typedef struct {
  int64_t values_at, offset;
} pt_cg_diagonal;

/* Values are stored by step, then level, then lane; columns by step, then lane. Spare lanes repeat
 * the last real one. */
typedef struct {
  int64_t values_at, columns_at;
  int32_t base;  /* added to each column */
  int32_t width; /* steps */
  int32_t height;
  bool far; /* its columns are in far_columns */
} pt_cg_slice;

typedef struct {
  int32_t first_slice, slices;
  int32_t first_loose, loose;
  int32_t reach; /* the last block whose x this one reads */
  bool banded;
  bool sent; /* the halo sends some of its values */
} pt_cg_block;

typedef struct {
  int32_t block_rows, block_count, lanes, max_height, diagonal_count;
  int32_t interior_count; /* blocks that read no ghost */
  const pt_cg_block *blocks;
  const int32_t *order; /* the interior blocks, rising, then the others */

  const pt_cg_diagonal *diagonals;
  const double *band_values;

  const pt_cg_slice *slices;
  const uint8_t *lane_rows; /* within the block: by slice, then level up to max_height, then lane */
  const double *slice_values;
  const uint16_t *near_columns;
  const int32_t *far_columns;

  const uint8_t *loose_rows; /* within the block */
  const int32_t *loose_start, *loose_columns;
  const double *loose_values;
} pt_cg_matrix;

/* What a row's sum is for. The residual b - Ax is what is left after heavy cancellation, so it is
 * summed as if in twice the precision; otherwise its own rounding could decide on success. */
typedef struct {
  bool residual;
  const double *x, *b;
  double *result;
  int64_t first; /* the row of result[0] */
} pt_cg_row_job;

typedef struct {
  double sum, error;
} pt_cg_row_sum;

#define PT_CG_INLINE static inline __attribute__((always_inline))

PT_CG_INLINE void pt_cg_add_term(pt_cg_row_sum *row, bool compensated, double a, double x) {
  if (!compensated) {
    row->sum = fma(a, x, row->sum);
    return;
  }
  const double product = a * x, sum = row->sum + product, taken = sum - row->sum;
  row->error += ((row->sum - (sum - taken)) + (product - taken)) + fma(a, x, -product);
  row->sum = sum;
}

PT_CG_INLINE void pt_cg_finish_row(pt_cg_row_job job, int64_t row, pt_cg_row_sum sum) {
  job.result[row - job.first] = job.residual ? (job.b[row] - sum.sum) - sum.error : sum.sum;
}

PT_CG_INLINE void pt_cg_band_row(const pt_cg_matrix *a, pt_cg_row_job job, int64_t row) {
  pt_cg_row_sum sum = {0, 0};
  for (int k = 0; k < a->diagonal_count; k++)
    pt_cg_add_term(&sum, job.residual, a->band_values[a->diagonals[k].values_at + row],
                   job.x[row + a->diagonals[k].offset]);
  pt_cg_finish_row(job, row, sum);
}

PT_CG_INLINE void pt_cg_slice_row(const pt_cg_matrix *a, pt_cg_row_job job, int64_t block_start,
                                  int64_t which, int level, int lane) {
  const pt_cg_slice slice = a->slices[which];
  const int64_t lanes = a->lanes;
  if (level >= slice.height) return;
  pt_cg_row_sum sum = {0, 0};
  for (int64_t step = 0; step < slice.width; step++) {
    const int64_t at = slice.columns_at + step * lanes + lane;
    const int32_t column = slice.base + (slice.far ? a->far_columns[at] : a->near_columns[at]);
    const int64_t value_at = slice.values_at + (step * slice.height + level) * lanes + lane;
    pt_cg_add_term(&sum, job.residual, a->slice_values[value_at], job.x[column]);
  }
  pt_cg_finish_row(job, block_start + a->lane_rows[(which * a->max_height + level) * lanes + lane],
                   sum);
}

PT_CG_INLINE void pt_cg_loose_row(const pt_cg_matrix *a, pt_cg_row_job job, int64_t block_start,
                                  int64_t which) {
  pt_cg_row_sum sum = {0, 0};
  for (int32_t k = a->loose_start[which]; k < a->loose_start[which + 1]; k++)
    pt_cg_add_term(&sum, job.residual, a->loose_values[k], job.x[a->loose_columns[k]]);
  pt_cg_finish_row(job, block_start + a->loose_rows[which], sum);
}

/* A block's slices as independent items. Neighbouring items read neighbouring memory. */
PT_CG_INLINE int pt_cg_slice_items(const pt_cg_matrix *a, int64_t block) {
  return a->blocks[block].slices * a->max_height * a->lanes;
}

PT_CG_INLINE void pt_cg_slice_item(const pt_cg_matrix *a, pt_cg_row_job job, int64_t block,
                                   int item) {
  const int per_slice = a->max_height * a->lanes;
  pt_cg_slice_row(a, job, block * a->block_rows, a->blocks[block].first_slice + item / per_slice,
                  item % per_slice / a->lanes, item % a->lanes);
}

PT_CG_INLINE double pt_cg_join_lanes(const double *lanes) {
  double four[4];
  for (int k = 0; k < 4; k++) four[k] = (lanes[k] + lanes[k + 8]) + (lanes[k + 4] + lanes[k + 12]);
  return (four[0] + four[2]) + (four[1] + four[3]);
}
