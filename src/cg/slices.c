/* Arranges each block's rows outside the band as slices and loose rows, and stores them. */
#include <stdlib.h>
#include <string.h>

#include "cg/builder.h"

/* Neighbouring rows with the same columns, which one lane can carry. */
typedef struct {
  int32_t length, height, row; /* the first, within the block */
  int32_t slice_size;          /* of the slice that it leads; 0 if it is loose or leads none */
} lane;

typedef struct {
  int count;
  int64_t cost; /* in loads */
  lane lanes[PT_CG_BLOCK_ROWS];
} arrangement;

typedef struct {
  pt_cg_builder *builder;
  int lanes, max_height;
  pt_list slices, lane_rows, loose_rows;
  int64_t values, near_columns, far_columns, loose_values;
} plan;

static bool same_columns(pt_cg_row a, pt_cg_row b) {
  return a.columns && b.columns && a.length == b.length &&
         memcmp(a.columns, b.columns, (size_t)a.length * sizeof *a.columns) == 0;
}

/* Says whether any lane carries more than one row. */
static bool gather_lanes(const pt_cg_builder *builder, int64_t begin, int max_height,
                         arrangement *into) {
  const pt_cg_part_rows *rows = builder->recipe->rows;
  bool stacked = false;
  into->count = 0;
  for (int32_t i = 0; i < builder->block_rows; i++) {
    if (builder->in_band[begin + i]) continue;
    const pt_cg_row row = pt_cg_row_at(rows, begin + i);
    lane next = {.length = row.length, .height = 1, .row = i};
    for (; next.height < max_height && i + 1 < builder->block_rows &&
           !builder->in_band[begin + i + 1] && same_columns(row, pt_cg_row_at(rows, begin + i + 1));
         i++)
      next.height++;
    stacked |= next.height > 1;
    into->lanes[into->count++] = next;
  }
  return stacked;
}

static int tallest_and_longest_first(const void *left, const void *right) {
  const lane *a = left, *b = right;
  if (a->height != b->height) return b->height - a->height;
  return a->length != b->length ? b->length - a->length : a->row - b->row;
}

/* A row goes loose if the slice that it would lead were under a third full. */
static void cut_into_slices(arrangement *block, int lanes) {
  enum { LOOSE_COST = 6 }; /* a lone chain waits for each fma */
  qsort(block->lanes, (size_t)block->count, sizeof(lane), tallest_and_longest_first);
  block->cost = 0;
  for (int at = 0; at < block->count;) {
    lane *first = &block->lanes[at];
    int size = 0;
    int64_t filled = 0;
    for (; size < lanes && at + size < block->count && first[size].height == first->height; size++)
      filled += first[size].length;
    first->slice_size = 3 * filled < (int64_t)lanes * first->length ? 0 : size;
    block->cost += (int64_t)first->length * (first->slice_size ? lanes + lanes / 2 * first->height
                                                               : LOOSE_COST * first->height);
    at += first->slice_size ? size : 1;
  }
}

static void arrange(const plan *p, int64_t begin, arrangement *best) {
  const bool all_loose = p->builder->recipe->options->format == PT_CG_FORMAT_CSR;
  const bool stacked = gather_lanes(p->builder, begin, all_loose ? 1 : p->max_height, best);
  if (all_loose) return;
  cut_into_slices(best, p->lanes);
  if (!stacked) return;

  /* Stacking saves loads of x, but lanes of each height need slices, and padding, of their own. */
  arrangement flat;
  gather_lanes(p->builder, begin, 1, &flat);
  cut_into_slices(&flat, p->lanes);
  if (flat.cost < best->cost) *best = flat;
}

static pt_status plan_slice(plan *p, int64_t block, const lane *first) {
  const int64_t begin = block * p->builder->block_rows;
  int64_t lowest = begin, highest = begin;
  for (int k = 0; k < p->lanes; k++) {
    const uint8_t i = (uint8_t)first[pt_min(k, first->slice_size - 1)].row;
    const pt_cg_row row = pt_cg_row_at(p->builder->recipe->rows, begin + i);
    PT_PASS(PT_APPEND(&p->lane_rows, i));
    if (row.length == 0) continue;
    lowest = pt_min(lowest, row.columns[0]);
    highest = pt_max(highest, row.columns[row.length - 1]);
  }
  const bool far = highest - lowest > UINT16_MAX;
  int64_t *columns = far ? &p->far_columns : &p->near_columns;
  const pt_cg_slice slice = {.values_at = p->values,
                             .columns_at = *columns,
                             .base = (int32_t)lowest,
                             .width = first->length,
                             .height = first->height,
                             .far = far};
  const int64_t places = (int64_t)slice.width * p->lanes;
  *columns += places;
  p->values += places * slice.height;
  p->builder->block_bytes[block] +=
      places * (8 * slice.height + (far ? 4 : 2)) + p->lanes + (int64_t)sizeof slice;
  return PT_APPEND(&p->slices, slice);
}

static pt_status plan_loose(plan *p, int64_t block, const lane *rows) {
  for (int level = 0; level < rows->height; level++) {
    const uint8_t i = (uint8_t)(rows->row + level);
    PT_PASS(PT_APPEND(&p->loose_rows, i));
    p->loose_values += rows->length;
    p->builder->block_bytes[block] += 12 * (int64_t)rows->length + 5;
  }
  return PT_OK;
}

static pt_status plan_block(plan *p, int64_t block) {
  arrangement chosen;
  arrange(p, block * p->builder->block_rows, &chosen);
  pt_cg_block *about = &p->builder->blocks[block];
  about->first_slice = (int32_t)p->slices.count;
  about->first_loose = (int32_t)p->loose_rows.count;
  for (int at = 0; at < chosen.count;) {
    const lane *first = &chosen.lanes[at];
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

/* Padding has the value 0 and the column `base`, which the slice reads anyway. */
static void fill_slice(const plan *p, int64_t begin, int64_t which, const slice_arrays *to) {
  const pt_cg_recipe *recipe = p->builder->recipe;
  const pt_cg_slice slice = ((const pt_cg_slice *)p->slices.items)[which];
  const uint8_t *lane_rows = (const uint8_t *)p->lane_rows.items + which * p->lanes;
  for (int k = 0; k < p->lanes; k++)
    for (int level = 0; level < slice.height; level++) {
      const pt_cg_row row = pt_cg_row_at(recipe->rows, begin + lane_rows[k] + level);
      for (int64_t step = 0; step < row.length; step++) {
        const int64_t at = slice.columns_at + step * p->lanes + k;
        if (slice.far) to->far_columns[at] = row.columns[step] - slice.base;
        else to->near_columns[at] = (uint16_t)(row.columns[step] - slice.base);
        to->values[slice.values_at + (step * slice.height + level) * p->lanes + k] =
            recipe->scale * row.values[step];
      }
    }
}

static pt_status store_slices(const plan *p) {
  pt_cg_builder *builder = p->builder;
  pt_cg_matrix *matrix = &builder->storage->matrix;
  slice_arrays to;
  matrix->lanes = p->lanes;
  matrix->max_height = p->max_height;
  PT_CG_KEEP(builder, matrix->slices, p->slices.items, p->slices.count);
  PT_CG_KEEP(builder, matrix->lane_rows, p->lane_rows.items, p->lane_rows.count);
  PT_CG_RESERVE(builder, matrix->slice_values, to.values, p->values);
  PT_CG_RESERVE(builder, matrix->near_columns, to.near_columns, p->near_columns);
  PT_CG_RESERVE(builder, matrix->far_columns, to.far_columns, p->far_columns);
  for (int64_t block = 0, which = 0; block < builder->block_count; block++)
    for (int k = 0; k < builder->blocks[block].slices; k++)
      fill_slice(p, block * builder->block_rows, which++, &to);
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
  /* A device has threads to spare, so each takes one row, and a warp takes a slice. */
  const bool on_device = pt_is_device(&builder->recipe->place);
  plan p = {.builder = builder,
            .lanes = on_device ? PT_CG_DEVICE_LANES : PT_CG_HOST_LANES,
            .max_height = on_device ? 1 : PT_CG_MAX_HEIGHT};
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
