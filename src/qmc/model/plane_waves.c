#include "qmc/model/plane_waves.h"

#include <math.h>
#include <stdlib.h>

#include "base/integers.h"

static bool share_a_shell(const qmc_wave *a, const qmc_wave *b) {
  return fabs(a->square - b->square) <= 1e-7 * a->square;
}

static int compare_waves(const void *first, const void *second) {
  const qmc_wave *a = first, *b = second;
  int order = PT_COMPARE(a->square, b->square);
  for (int c = 0; c < 3 && order == 0; c++) order = PT_COMPARE(a->indices[c], b->indices[c]);
  return order;
}

/* One of each pair of opposite waves that are no longer than `length`. */
static pt_status list_waves(const qmc_cell *cell, double length, pt_list *waves) {
  int32_t top[3];
  for (int a = 0; a < 3; a++) top[a] = (int32_t)pt_qmc_cell_highest_index(cell, a, length);
  waves->count = 0;
  for (int32_t h = 0; h <= top[0]; h++) {
    for (int32_t k = h ? -top[1] : 0; k <= top[1]; k++) {
      for (int32_t l = h || k ? -top[2] : 1; l <= top[2]; l++) {
        qmc_wave wave = {{h, k, l}};
        pt_qmc_cell_wave(cell, wave.indices, wave.vector);
        wave.square = qmc_dot(wave.vector, wave.vector);
        if (wave.square <= length * length) PT_PASS(PT_APPEND(waves, wave));
      }
    }
  }
  return PT_OK;
}

pt_status pt_qmc_plane_waves(pt_arena *arena, const qmc_cell *cell, int32_t count,
                             qmc_orbitals *orbitals, bool *is_closed) {
  *orbitals = (qmc_orbitals){QMC_PLANE_WAVES, count, {.count = count / 2}};
  qmc_plane_waves *set = &orbitals->plane_waves;
  pt_status status = PT_OK;
  pt_list found = {0};
  /* The longest vector of the cell is at most its volume over the shortest one squared, or so. */
  double length = cell->radius * cell->radius / cell->volume;
  do PT_TRY(list_waves(cell, length *= 1.5, &found));
  while (found.count <= set->count);
  pt_list_sort(&found, sizeof(qmc_wave), compare_waves);
  const qmc_wave *waves = found.items;
  *is_closed =
      count == 0 ||
      (count % 2 && (count == 1 || !share_a_shell(&waves[set->count - 1], &waves[set->count])));
  PT_TRY(PT_TAKE(arena, set->waves, set->count));
  for (int32_t k = 0; k < set->count; k++) {
    set->waves[k] = waves[k];
    for (int a = 0; a < 3; a++)
      set->highest[a] = (int32_t)pt_max(set->highest[a], abs(waves[k].indices[a]));
  }
done:
  pt_list_free(&found);
  return status;
}
