/* All orbitals of a determinant at one point: a row of values, and on request four more rows with
 * the gradient and the Laplacian. */
#pragma once

#include "qmc/engine/atomic.h"
#include "qmc/engine/splines.h"

PT_INLINE void plane_waves(const walker *w, const qmc_orbitals *orbitals, point at,
                           bool with_derivatives, slot *out) {
  const qmc_plane_waves *set = &orbitals->plane_waves;
  const int64_t n = orbitals->count;
  const phase_table table = phase_table_at(w->scratch + w->plan->orbital_work, set->highest);
  fill_phase_table(&w->system->cell, set->highest, at, table);
  put_orbital(out, n, 0, (field){real_of(1)}, with_derivatives);
  for (int64_t k = 0; k < set->count; k++) {
    const qmc_wave *wave = &set->waves[k];
    const phase p = turned(turned(get_phase(table.axes[0], wave->indices[0]),
                                  get_phase(table.axes[1], wave->indices[1])),
                           get_phase(table.axes[2], wave->indices[2]));
    const point vector = point_of(wave->vector);
    const real square = real_of(-wave->square);
    put_orbital(out, n, 2 * k + 1, (field){p.cos, times(-p.sin, vector), square * p.cos},
                with_derivatives);
    if (2 * k + 2 < n)
      put_orbital(out, n, 2 * k + 2, (field){p.sin, times(p.cos, vector), square * p.sin},
                  with_derivatives);
  }
}

PT_INLINE slot *orbitals_at(const walker *w, int spin, point at, truth lanes,
                            bool with_derivatives) {
  const qmc_orbitals *orbitals = &w->system->orbitals[spin];
  slot *out = w->scratch + w->plan->trial;
  switch (orbitals->kind) {
  case QMC_PLANE_WAVES: plane_waves(w, orbitals, at, with_derivatives, out); break;
  case QMC_ATOMIC: atomic_orbitals(w, orbitals, at, with_derivatives, out); break;
  case QMC_SPLINES: spline_orbitals(w, orbitals, at, lanes, with_derivatives, out); break;
  }
  return out;
}

/* Each gives its rows, which last until the next call. Other lanes than `lanes` may hold anything.
 */

static slot *orbital_values(const walker *w, int spin, point at, truth lanes) {
  return orbitals_at(w, spin, at, lanes, false);
}

static slot *orbital_derivatives(const walker *w, int spin, point at, truth lanes) {
  return orbitals_at(w, spin, at, lanes, true);
}
