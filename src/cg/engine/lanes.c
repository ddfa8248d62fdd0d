#include "cg/engine/lanes.h"

#include <string.h>

enum {
  SEARCHED_ROWS = 8, /* for partners, which are unknowns of the same node */
  LONGEST_PAUSE = 32,
  CACHED_ENTRIES = 1 << 20,
};

pt_cg_arranger pt_cg_arranger_for(const pt_cg_builder *builder) {
  /* A device has threads to spare, so each takes one row, and a warp takes a slice. */
  const bool on_device = pt_is_device(&builder->recipe->place);
  /* From the cache, gathering x costs more than loading a value; from memory, bytes count. */
  const bool cached = pt_cg_part_nonzeros(builder->recipe->rows) < CACHED_ENTRIES;
  return (pt_cg_arranger){.builder = builder,
                          .lanes = on_device ? PT_CG_DEVICE_LANES : PT_CG_HOST_LANES,
                          .max_height = on_device ? 1 : PT_CG_MAX_HEIGHT,
                          .gather_cost = cached ? 5 : 2,
                          .value_cost = cached ? 2 : 4};
}

static int64_t cost_of(const pt_cg_arranger *arranger, const pt_cg_lane *lane) {
  return (int64_t)lane->width * (arranger->gather_cost + lane->height * arranger->value_cost);
}

static pt_cg_lane lone_lane(const pt_cg_builder *builder, int64_t block, int row) {
  const int32_t length =
      pt_cg_row_at(builder->recipe->rows, block * builder->block_rows + row).length;
  return (pt_cg_lane){.width = length, .height = 1, .rows = {(uint8_t)row}};
}

static pt_cg_lane with_row(const pt_cg_builder *builder, int64_t block, pt_cg_lane lane, int row) {
  lane.rows[lane.height++] = (uint8_t)row;
  pt_cg_lane_walk walk = pt_cg_walk_lane(builder, block, &lane);
  double values[PT_CG_MAX_HEIGHT];
  lane.width = 0;
  for (int32_t column; pt_cg_walk_on(&walk, &column, values);) lane.width++;
  return lane;
}

/* Adds the free row nearby that saves the most, and says whether any saves. */
static bool add_partner(const pt_cg_arranger *arranger, int64_t block, bool *taken,
                        pt_cg_lane *lane) {
  const pt_cg_builder *builder = arranger->builder;
  const int end = (int)pt_min(lane->rows[0] + 1 + SEARCHED_ROWS, builder->block_rows);
  pt_cg_lane best = *lane;
  int64_t most_saved = 0;
  for (int row = lane->rows[0] + 1; row < end; row++) {
    if (taken[row]) continue;
    const pt_cg_lane alone = lone_lane(builder, block, row),
                     both = with_row(builder, block, *lane, row);
    const int64_t saved =
        cost_of(arranger, lane) + cost_of(arranger, &alone) - cost_of(arranger, &both);
    if (saved <= most_saved) continue;
    most_saved = saved;
    best = both;
    if (both.width == lane->width && both.width == alone.width) break;
  }
  *lane = best;
  taken[best.rows[best.height - 1]] = true;
  return most_saved > 0;
}

static void gather_lanes(const pt_cg_arranger *arranger, int64_t block, int max_height,
                         pt_cg_arrangement *into) {
  const pt_cg_builder *builder = arranger->builder;
  bool taken[PT_CG_BLOCK_ROWS] = {0};
  for (int row = 0; row < builder->block_rows; row++)
    taken[row] = builder->in_band[block * builder->block_rows + row];
  into->count = 0;
  for (int row = 0; row < builder->block_rows; row++) {
    if (taken[row]) continue;
    pt_cg_lane lane = lone_lane(builder, block, row);
    while (lane.height < max_height && add_partner(arranger, block, taken, &lane)) continue;
    into->lanes[into->count++] = lane;
  }
}

/* Tall before wide, and else in order: a radix sort, which seldom needs a second digit. */
static void sort_lanes(pt_cg_arrangement *block) {
  enum { DIGIT = 6, BUCKETS = 1 << DIGIT };
  int32_t widest = 0;
  for (int k = 0; k < block->count; k++) widest = (int32_t)pt_max(widest, block->lanes[k].width);
  for (int shift = 0; shift == 0 || (shift < 31 && widest >> shift); shift += DIGIT) {
    const bool is_last = (widest >> shift) < BUCKETS;
    int starts[PT_CG_MAX_HEIGHT * BUCKETS + 1] = {0};
    uint8_t keys[PT_CG_BLOCK_ROWS];
    pt_cg_lane sorted[PT_CG_BLOCK_ROWS];
    for (int k = 0; k < block->count; k++) {
      const pt_cg_lane *lane = &block->lanes[k];
      keys[k] = (uint8_t)((is_last ? PT_CG_MAX_HEIGHT - lane->height : 0) * BUCKETS +
                          (~(lane->width >> shift) & (BUCKETS - 1)));
      starts[keys[k] + 1]++;
    }
    for (int key = 1; key < PT_CG_MAX_HEIGHT * BUCKETS; key++) starts[key] += starts[key - 1];
    for (int k = 0; k < block->count; k++) sorted[starts[keys[k]]++] = block->lanes[k];
    memcpy(block->lanes, sorted, (size_t)block->count * sizeof *sorted);
  }
}

/* A lane goes loose if the slice that it would lead were under a third full. Gives the cost. */
static int64_t cut_into_slices(const pt_cg_arranger *arranger, pt_cg_arrangement *block) {
  enum { LOOSE_COST = 3 }; /* in lanes: a lone chain waits for each fma */
  const int lanes = arranger->lanes;
  int64_t cost = 0;
  if (block->count > 1) sort_lanes(block);
  for (int at = 0; at < block->count;) {
    pt_cg_lane *first = &block->lanes[at];
    int size = 0;
    int64_t filled = 0;
    for (; size < lanes && at + size < block->count && first[size].height == first->height; size++)
      filled += first[size].width;
    first->slice_size = 3 * filled < (int64_t)lanes * first->width ? 0 : (uint8_t)size;
    cost += cost_of(arranger, first) * (first->slice_size ? lanes : LOOSE_COST * first->height);
    at += first->slice_size ? size : 1;
  }
  return cost;
}

void pt_cg_arrange(pt_cg_arranger *arranger, int64_t block, pt_cg_arrangement *arrangement) {
  gather_lanes(arranger, block, 1, arrangement);
  if (arranger->builder->recipe->options->format == PT_CG_FORMAT_CSR) return;
  const int64_t flat_cost = cut_into_slices(arranger, arrangement);
  if (arranger->max_height == 1 || arranger->builder->recipe->has_lone_rows ||
      block < arranger->next_try)
    return;

  pt_cg_arrangement stacked;
  gather_lanes(arranger, block, arranger->max_height, &stacked);
  const bool pays = cut_into_slices(arranger, &stacked) < flat_cost;
  if (pays) *arrangement = stacked;
  arranger->pause = pays ? 0 : pt_min(arranger->pause + 1, LONGEST_PAUSE);
  arranger->next_try = block + arranger->pause;
}
