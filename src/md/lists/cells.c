#include "md/lists/cells.h"

#include "device/scan.h"
#include <partita/loops.h>

pt_grid pt_grid_for(const pt_list_rules *rules, int64_t count, int slices) {
  pt_grid grid = {.origin = rules->lowest, .cells = {1, 1, 1}};
  if (count == 0) return grid;
  const pt_xyz size = pt_minus(rules->highest, rules->lowest);
  const double most = fmin(8 * (double)count + 4096, 1 << 30);
  /* A little wider, so that rounding cannot put two cells between neighbours. */
  double width = fmax(rules->reach * (1 + 1e-6), 1e-100), cells[3];
  for (;;) {
    for (int k = 0; k < 3; k++) cells[k] = fmax(floor(size.at[k] / width * (k ? 1 : slices)), 1);
    if (cells[0] * cells[1] * cells[2] <= most) break;
    width *= 1.25;
  }
  for (int k = 0; k < 3; k++) {
    grid.cells[k] = (int32_t)cells[k];
    grid.per_length.at[k] = cells[k] > 1 ? cells[k] / size.at[k] : 0;
  }
  return grid;
}

typedef struct {
  int32_t cell, place;
} ticket;

pt_status pt_cells_sort(pt_cells *cells, const pt_place *place, const pt_grid *given,
                        const pt_site *sites, int64_t begin, int64_t end) {
  const pt_grid grid = *given;
  const int64_t count = end - begin, edges = pt_cell_count(&grid) + 1;
  PT_PASS(pt_buffer_reserve(&cells->starts, place, edges, sizeof(int32_t)));
  PT_PASS(pt_buffer_reserve(&cells->order, place, count, sizeof(int32_t)));
  PT_PASS(pt_buffer_reserve(&cells->tickets, place, count, sizeof(ticket)));
  int32_t *starts = cells->starts.data, *order = cells->order.data;
  ticket *tickets = cells->tickets.data;

  PT_FOR(&place->exec, cell, edges, starts[cell] = 0;);
  PT_FOR(&place->exec, k, count, {
    const double *at = sites[begin + k].xyz.at;
    tickets[k].cell =
        pt_cell_number(&grid, pt_cell_along(&grid, 0, at[0]), pt_cell_along(&grid, 1, at[1]),
                       pt_cell_along(&grid, 2, at[2]));
  });
  PT_EACH(&place->exec, k, count, tickets[k].place = PT_TAKE_TICKET(&starts[tickets[k].cell]););
  PT_PASS(pt_scan(place, starts, edges, &cells->scratch));
  PT_FOR(&place->exec, k, count,
         order[starts[tickets[k].cell] + tickets[k].place] = (int32_t)(begin + k););
  return PT_OK;
}

void pt_cells_destroy(pt_cells *cells) {
  pt_buffer_destroy(&cells->starts);
  pt_buffer_destroy(&cells->order);
  pt_buffer_destroy(&cells->tickets);
  pt_buffer_destroy(&cells->scratch);
}
