/* Stores each block's rows outside the band, as slices and loose rows. */
#include <string.h>

#include "cg/engine/lanes.h"

/* The first pass lists what there will be; the second fills arrays of the right size. */
typedef struct {
  pt_cg_builder *builder;
  pt_cg_arranger arranger;
  pt_list slices, lane_rows, loose_rows;
  int64_t values, near_columns, far_columns, loose_values;
} plan;

static pt_status plan_slice(plan *p, int64_t block, const pt_cg_lane *first) {
  const int64_t begin = block * p->builder->block_rows, lanes = p->arranger.lanes;
  int64_t lowest = INT32_MAX, highest = INT32_MIN;
  uint8_t *rows = pt_list_extend(&p->lane_rows, p->arranger.max_height * lanes, sizeof *rows);
  if (!rows) return PT_ERR_MEMORY;
  memset(rows, 0, (size_t)(p->arranger.max_height * lanes));
  for (int level = 0; level < first->height; level++)
    for (int k = 0; k < lanes; k++) {
      const uint8_t i = *rows++ = first[pt_min(k, first->slice_size - 1)].rows[level];
      const pt_cg_row row = pt_cg_row_at(p->builder->recipe->rows, begin + i);
      if (row.length == 0) continue;
      lowest = pt_min(lowest, row.columns[0]);
      highest = pt_max(highest, row.columns[row.length - 1]);
    }
  const bool far = highest - lowest > UINT16_MAX;
  int64_t *columns = far ? &p->far_columns : &p->near_columns;
  const pt_cg_slice slice = {.values_at = p->values,
                             .columns_at = *columns,
                             .base = first->width ? (int32_t)lowest : 0,
                             .width = first->width,
                             .height = first->height,
                             .far = far};
  const int64_t places = slice.width * lanes;
  *columns += places;
  p->values += places * slice.height;
  p->builder->block_bytes[block] +=
      places * (8 * slice.height + (far ? 4 : 2)) + lanes * slice.height + (int64_t)sizeof slice;
  return PT_APPEND(&p->slices, slice);
}

static pt_status plan_loose(plan *p, int64_t block, const pt_cg_lane *lane) {
  const pt_cg_lane_walk walk = pt_cg_walk_lane(p->builder, block, lane);
  for (int level = 0; level < lane->height; level++) {
    PT_PASS(PT_APPEND(&p->loose_rows, lane->rows[level]));
    p->loose_values += walk.rest[level].length;
    p->builder->block_bytes[block] += 12 * (int64_t)walk.rest[level].length + 5;
  }
  return PT_OK;
}

static pt_status plan_block(plan *p, int64_t block) {
  pt_cg_arrangement chosen;
  pt_cg_arrange(&p->arranger, block, &chosen);
  pt_cg_block *about = &p->builder->blocks[block];
  about->first_slice = (int32_t)p->slices.count;
  about->first_loose = (int32_t)p->loose_rows.count;
  for (int at = 0; at < chosen.count;) {
    const pt_cg_lane *first = &chosen.lanes[at];
    PT_PASS(first->slice_size ? plan_slice(p, block, first) : plan_loose(p, block, first));
    at += first->slice_size ? first->slice_size : 1;
  }
  about->slices = (int32_t)p->slices.count - about->first_slice;
  about->loose = (int32_t)p->loose_rows.count - about->first_loose;
  return PT_OK;
}

typedef struct {
  double *values;
  uint16_t *near_columns;
  int32_t *far_columns;
} slice_arrays;

static void fill_lone_lane(const pt_cg_slice *slice, pt_cg_row row, double scale, int64_t lanes,
                           int k, const slice_arrays *to) {
  for (int64_t step = 0; step < row.length; step++) {
    const int64_t at = slice->columns_at + step * lanes + k;
    if (slice->far) to->far_columns[at] = row.columns[step] - slice->base;
    else to->near_columns[at] = (uint16_t)(row.columns[step] - slice->base);
    to->values[slice->values_at + step * lanes + k] = scale * row.values[step];
  }
}

/* Padding has the value 0 and the column `base`, which is no further out than the real ones. */
static void fill_lane(const plan *p, int64_t block, int64_t which, int k, const slice_arrays *to) {
  const pt_cg_slice slice = ((const pt_cg_slice *)p->slices.items)[which];
  const int64_t lanes = p->arranger.lanes;
  pt_cg_lane lane = {.height = slice.height};
  for (int level = 0; level < slice.height; level++)
    lane.rows[level] =
        ((const uint8_t *)p->lane_rows.items)[(which * p->arranger.max_height + level) * lanes + k];

  pt_cg_lane_walk walk = pt_cg_walk_lane(p->builder, block, &lane);
  if (slice.height == 1) {
    fill_lone_lane(&slice, walk.rest[0], p->builder->recipe->scale, lanes, k, to);
    return;
  }
  double values[PT_CG_MAX_HEIGHT];
  int32_t column = 0;
  for (int64_t step = 0; pt_cg_walk_on(&walk, &column, values); step++) {
    const int64_t at = slice.columns_at + step * lanes + k;
    if (slice.far) to->far_columns[at] = column - slice.base;
    else to->near_columns[at] = (uint16_t)(column - slice.base);
    for (int level = 0; level < slice.height; level++)
      to->values[slice.values_at + (step * slice.height + level) * lanes + k] =
          p->builder->recipe->scale * values[level];
  }
}

static pt_status store_slices(const plan *p) {
  pt_cg_builder *builder = p->builder;
  pt_cg_matrix *matrix = &builder->storage->matrix;
  slice_arrays to;
  matrix->lanes = p->arranger.lanes;
  matrix->max_height = p->arranger.max_height;
  PT_CG_KEEP(builder, matrix->slices, p->slices.items, p->slices.count);
  PT_CG_KEEP(builder, matrix->lane_rows, p->lane_rows.items, p->lane_rows.count);
  PT_CG_RESERVE(builder, matrix->slice_values, to.values, p->values);
  PT_CG_RESERVE(builder, matrix->near_columns, to.near_columns, p->near_columns);
  PT_CG_RESERVE(builder, matrix->far_columns, to.far_columns, p->far_columns);
  for (int64_t block = 0, which = 0; block < builder->block_count; block++)
    for (int slice = 0; slice < builder->blocks[block].slices; slice++, which++)
      for (int k = 0; k < matrix->lanes; k++) fill_lane(p, block, which, k, &to);
  return PT_OK;
}

static pt_status store_loose(const plan *p) {
  pt_cg_builder *builder = p->builder;
  pt_cg_matrix *matrix = &builder->storage->matrix;
  const uint8_t *loose_rows = p->loose_rows.items;
  int32_t *start = NULL, *columns = NULL, at = 0;
  double *values = NULL;
  PT_CG_KEEP(builder, matrix->loose_rows, loose_rows, p->loose_rows.count);
  PT_CG_RESERVE(builder, matrix->loose_start, start, p->loose_rows.count + 1);
  PT_CG_RESERVE(builder, matrix->loose_columns, columns, p->loose_values);
  PT_CG_RESERVE(builder, matrix->loose_values, values, p->loose_values);
  for (int64_t block = 0, which = 0; block < builder->block_count; block++)
    for (int k = 0; k < builder->blocks[block].loose; k++) {
      const pt_cg_row row =
          pt_cg_row_at(builder->recipe->rows, block * builder->block_rows + loose_rows[which]);
      for (int32_t step = 0; step < row.length; step++, at++) {
        columns[at] = row.columns[step];
        values[at] = builder->recipe->scale * row.values[step];
      }
      start[++which] = at;
    }
  return PT_OK;
}

pt_status pt_cg_build_slices(pt_cg_builder *builder) {
  plan p = {.builder = builder, .arranger = pt_cg_arranger_for(builder)};
  pt_status status = PT_OK;
  for (int64_t block = 0; block < builder->block_count; block++) PT_TRY(plan_block(&p, block));
  PT_TRY(store_slices(&p));
  PT_TRY(store_loose(&p));
done:
  pt_list_free(&p.slices);
  pt_list_free(&p.lane_rows);
  pt_list_free(&p.loose_rows);
  return status;
}
