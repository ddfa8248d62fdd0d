/* Sites sorted into the cells of a grid, on any place. Cells are numbered with x fastest, so a run
 * of cells along x holds a run of sites. */
#pragma once

#include "md/lists/sites.h"

/* The outer cells take all that lies beyond them. */
typedef struct {
  pt_xyz origin, per_length;
  int32_t cells[3];
} pt_grid;

/* Cells are wider than the reach, but along x only than 1/`slices` of it. Where `count` sites are
 * few for their space, cells are made larger, to keep their number down. */
pt_grid pt_grid_for(const pt_list_rules *rules, int64_t count, int slices);

static inline int32_t pt_cell_along(const pt_grid *grid, int axis, double coordinate) {
  const double cell = (coordinate - grid->origin.at[axis]) * grid->per_length.at[axis];
  const double last = grid->cells[axis] - 1, not_above = cell < last ? cell : last;
  return (int32_t)(not_above > 0 ? not_above : 0);
}

static inline int32_t pt_cell_number(const pt_grid *grid, int32_t x, int32_t y, int32_t z) {
  return (z * grid->cells[1] + y) * grid->cells[0] + x;
}

static inline int32_t pt_cell_count(const pt_grid *grid) {
  return grid->cells[0] * grid->cells[1] * grid->cells[2];
}

/* Starts as {0}. All hold int32_t. */
typedef struct {
  pt_buffer starts; /* of each cell in `order`, and the end */
  pt_buffer order;  /* numbers of sites */
  pt_buffer tickets, scratch;
} pt_cells;

/* Sorts the sites from `begin` up to `end`. */
pt_status pt_cells_sort(pt_cells *cells, const pt_place *place, const pt_grid *given,
                        const pt_site *sites, int64_t begin, int64_t end);
void pt_cells_destroy(pt_cells *cells);
