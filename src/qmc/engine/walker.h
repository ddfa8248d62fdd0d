/* A tile of walkers, or on a device one walker, as the kernel sees it. */
#pragma once

#include "qmc/engine/lanes.h"

#include "qmc/engine/pairs.h"

typedef struct {
  truth is_present; /* the last tile may have idle lanes, which compute nonsense */
  const qmc_system *system;
  const qmc_plan *plan;
  const qmc_order *order;
  slot *state, *scratch;
  points positions;
  row pair_row, ion_row;
  const uint64_t *ids;
  int64_t step;
} walker;

/* An electron for each lane. All have the same spin. */
typedef struct {
  int32_t spin;
  indices index;
} electron;

PT_INLINE electron electron_of(const walker *w, int32_t index) {
  return (electron){index >= w->system->first[1], index + (indices){0}};
}

/* Four numbers, uniform on (0, 1). */
PT_INLINE record draw(const walker *w, qmc_purpose purpose, indices which) {
  record drawn = {0};
  EACH_LANE(k) {
    const pt_noise noise = qmc_noise(w->order->key, purpose, w->ids[k], w->step, LANE(which, k));
    PT_UNROLLED for (int n = 0; n < 4; n++) LANE(drawn.at[n], k) = noise.at[n] + 0.5;
  }
  return drawn;
}

PT_INLINE record draw_alike(const walker *w, qmc_purpose purpose, int32_t which) {
  return draw(w, purpose, which + (indices){0});
}

PT_INLINE void clear_slots(slot *slots, int64_t count) {
  for (int64_t k = 0; k < count; k++) slots[k].v = real_of(0);
}

/* A field in one slot, or with its derivatives in five. */

PT_INLINE field get_field(const slot *from, bool with_derivatives) {
  if (!with_derivatives) return (field){from[0].v};
  return (field){from[0].v, {from[1].v, from[2].v, from[3].v}, from[4].v};
}

/* Into column k of rows of n. */
PT_INLINE void put_orbital(slot *rows, int64_t n, int64_t k, field f, bool with_derivatives) {
  rows[k].v = f.value;
  if (!with_derivatives) return;
  put_point((points){rows + n, n}, k, f.gradient);
  rows[4 * n + k].v = f.laplacian;
}

PT_INLINE void put_field(slot *to, field f, bool with_derivatives) {
  put_orbital(to, 1, 0, f, with_derivatives);
}

PT_INLINE void fill_ion_row(const walker *w, point from, int32_t first, int32_t end,
                            bool with_displacements) {
  const qmc_cell *cell = &w->system->cell;
  const double *ions = w->system->ion_positions;
  const row out = w->ion_row;
  FOR_THE_KIND_OF(cell, {
    for (int64_t k = first; k < end; k++)
      put_entry(out, k, shortest_image(cell, kind, minus(point_of(&ions[3 * k]), from)),
                with_displacements);
  })
}

PT_INLINE void fill_pair_row(const walker *w, electron self, point from, bool with_displacements) {
  fill_row(&w->system->cell, from, w->positions, w->system->electrons, w->pair_row,
           with_displacements);
  EACH_LANE(k) LANE(w->pair_row.distances[LANE(self.index, k)].v, k) = FAR_AWAY;
}
