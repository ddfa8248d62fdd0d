/* Chooses which of a block's rows outside the band share a lane, and which lanes share a slice. */
#pragma once

#include "cg/engine/builder.h"

/* Rows that are multiplied over the union of their columns, so that one load of x serves all. */
typedef struct {
  int32_t width, height;
  uint8_t rows[PT_CG_MAX_HEIGHT]; /* within the block */
  uint8_t slice_size;             /* of the slice that it leads; 0 if it is loose or leads none */
} pt_cg_lane;

typedef struct {
  int count;
  pt_cg_lane lanes[PT_CG_BLOCK_ROWS]; /* the tallest first, and of those the widest */
} pt_cg_arrangement;

typedef struct {
  const pt_cg_builder *builder;
  int lanes, max_height;
  int gather_cost, value_cost;
  int64_t next_try, pause; /* in blocks: stacking is tried less often while it does not pay */
} pt_cg_arranger;

pt_cg_arranger pt_cg_arranger_for(const pt_cg_builder *builder);

/* Call it for the blocks in order. */
void pt_cg_arrange(pt_cg_arranger *arranger, int64_t block, pt_cg_arrangement *arrangement);

/* Walks through a lane's columns. */
typedef struct {
  pt_cg_row rest[PT_CG_MAX_HEIGHT];
} pt_cg_lane_walk;

static inline pt_cg_lane_walk pt_cg_walk_lane(const pt_cg_builder *builder, int64_t block,
                                              const pt_cg_lane *lane) {
  pt_cg_lane_walk walk = {0};
  for (int level = 0; level < lane->height; level++)
    walk.rest[level] =
        pt_cg_row_at(builder->recipe->rows, block * builder->block_rows + lane->rows[level]);
  return walk;
}

/* Gives the next column and each level's value in it, or returns false. */
static inline bool pt_cg_walk_on(pt_cg_lane_walk *walk, int32_t *column,
                                 double values[PT_CG_MAX_HEIGHT]) {
  *column = INT32_MAX;
  for (int level = 0; level < PT_CG_MAX_HEIGHT; level++)
    if (walk->rest[level].length && *walk->rest[level].columns < *column)
      *column = *walk->rest[level].columns;
  for (int level = 0; level < PT_CG_MAX_HEIGHT; level++) {
    pt_cg_row *rest = &walk->rest[level];
    values[level] = 0;
    if (!rest->length || *rest->columns != *column) continue;
    values[level] = *rest->values++;
    rest->columns++;
    rest->length--;
  }
  return *column < INT32_MAX;
}
