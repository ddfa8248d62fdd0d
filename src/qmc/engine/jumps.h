/* T-moves: jumps to the points of the non-local pseudopotential whose shares are negative. They
 * start from the offers that the measurement left. */
#pragma once

#include "qmc/engine/nonlocal.h"
#include "qmc/engine/sweep.h"

static void jump(const walker *w, int32_t index, truth lanes) {
  const determinant d = determinant_of(w, electron_of(w, index).spin);
  const int64_t k = index - d.first;
  const point to = pick_point(lanes, get_point((points){offer_of(w, index) + 1, 1}, 0),
                              get_point(w->positions, index));
  if (w->system->has_walls) lanes &= is_within(w->system->walls, to, 0.5);
  const real ratio =
      row_products(d.inverse + k * d.n, trial_orbitals(w, &d, to, lanes), d.n, 1).at[0];
  fill_ion_row(w, to, 0, w->system->ions, false);
  accept_move(w, &d, (group){0, d.n}, k, to, ratio, lanes);
}

PT_INLINE void jump_once(const walker *w) {
  const double tau = w->order->tau;
  real total = real_of(1);
  for (int32_t i = 0; i < w->system->electrons; i++) total += tau * offer_of(w, i)->v;
  real left = total * draw_alike(w, QMC_FOR_JUMPS, 0).at[0];
  for (int32_t i = 0; i < w->system->electrons; i++) {
    const real after = left - tau * offer_of(w, i)->v;
    const truth lanes = w->is_present & (left >= 0) & (after < 0);
    if (pt_any_lane(lanes)) jump(w, i, lanes);
    left = after;
  }
}

/* Marks the spheres that the electron is in as stirred, in `lanes`. Says whether one already was.
 */
static truth stir_spheres(const walker *w, int32_t index, truth lanes) {
  const qmc_system *s = w->system;
  slot *stirred = w->scratch + w->plan->stirred;
  truth found = {0};
  fill_ion_row(w, get_point(w->positions, index), 0, s->ions, false);
  for (const qmc_species *kind = s->species; kind < s->species + s->species_count; kind++) {
    for (int32_t ion = kind->first; ion < kind->end && kind->channel_end; ion++) {
      const truth is_inside = w->ion_row.distances[ion].v < kind->cutoff;
      found |= is_inside & (stirred[ion].v > 0);
      stirred[ion].v = pick(is_inside & lanes, real_of(1), stirred[ion].v);
    }
  }
  return found;
}

/* Until an electron of its walker has jumped, an offer is as good as new. */
PT_INLINE void jump_in_turn(const walker *w) {
  const truth none = {0};
  truth has_jumped = none;
  clear_slots(w->scratch + w->plan->stirred, w->system->ions);
  for (int32_t i = 0; i < w->system->electrons; i++) {
    truth is_stale = has_jumped;
    if (w->order->jumps == QMC_JUMPS_V3 && pt_any_lane(has_jumped))
      is_stale = stir_spheres(w, i, none);
    if (pt_any_lane(is_stale)) nonlocal_energy(w, i, i + 1, is_stale, QMC_FOR_NEW_OFFERS);
    const real weight = w->order->tau * offer_of(w, i)->v;
    const truth lanes =
        w->is_present & (draw_alike(w, QMC_FOR_JUMPS, i).at[0] * (1 + weight) < weight);
    if (!pt_any_lane(lanes)) continue;
    stir_spheres(w, i, lanes);
    jump(w, i, lanes);
    has_jumped |= lanes;
  }
}
