/* Metropolis moves of one electron after the other. */
#pragma once

#include "qmc/engine/determinant.h"
#include "qmc/engine/jastrow.h"

/* Box and Muller's two normal numbers. */
PT_INLINE phase normal_pair(real size, real angle) {
  const real radius = root(-2 * pt_real_log(size));
  const phase p = phase_of(angle);
  return (phase){radius * p.cos, radius * p.sin};
}

/* Leaves three normal numbers and a uniform one for each electron. */
static void draw_moves(const walker *w, int32_t sweep) {
  slot *to = w->scratch + w->plan->noise;
  for (int32_t i = 0; i < w->system->electrons; i += 2, to += 8) {
    const record a = draw_alike(w, QMC_FOR_MOVES, sweep * QMC_MOST_PARTICLES + i);
    const record b = draw_alike(w, QMC_FOR_MOVES, sweep * QMC_MOST_PARTICLES + i + 1);
    const phase shared = normal_pair(a.at[2], b.at[2]);
    put_phase(to, 0, normal_pair(a.at[0], a.at[1]));
    put_phase(to, 2, normal_pair(b.at[0], b.at[1]));
    to[2].v = shared.cos, to[3].v = a.at[3], to[6].v = shared.sin, to[7].v = b.at[3];
  }
}

/* Umrigar's drift, which stays finite at a node. */
PT_INLINE point drift_of(point gradient, double tau) {
  return times(2 * tau / (1 + root(mad(real_of(2 * tau), dot(gradient, gradient), real_of(1)))),
               gradient);
}

/* Whether its reduced coordinates are all within a half of `middle`. */
PT_INLINE truth is_within(const double duals[3][3], point at, double middle) {
  real furthest = real_of(0);
  for (int a = 0; a < 3; a++)
    furthest = greater(furthest, magnitude(dot(at, point_of(duals[a])) - middle));
  return furthest < 0.5;
}

/* The trial orbitals and the ion row are those at `to`. */
PT_INLINE void accept_move(const walker *w, const determinant *d, group g, int64_t k, point to,
                           real ratio, truth lanes) {
  const int32_t index = d->first + (int32_t)k;
  replace_row(w, d, g, k, ratio, lanes);
  put_point(w->positions, index, pick_point(lanes, to, get_point(w->positions, index)));
  if (w->system->has_bodies[QMC_THREE_BODY]) keep_ion_distances(w, index, lanes);
}

typedef struct {
  point to;
  real ratio;    /* of the determinant */
  real exponent; /* of the rest of the chance to be accepted */
} proposal;

PT_INLINE proposal propose_plainly(const walker *w, const determinant *d, int64_t k, point step) {
  const electron self = electron_of(w, d->first + (int32_t)k);
  const point from = get_point(w->positions, d->first + k), to = plus(from, step);
  const real before = jastrow_value(w, self, from), after = jastrow_value(w, self, to);
  const slot *trial = orbital_values(w, d->spin, to, w->is_present);
  return (proposal){to, row_products(d->inverse + k * d->n, trial, d->n, 1).at[0],
                    2 * (before - after)};
}

PT_INLINE proposal propose_with_drift(const walker *w, const determinant *d, int64_t k, point step,
                                      double tau) {
  const electron self = electron_of(w, d->first + (int32_t)k);
  const point from = get_point(w->positions, d->first + k);
  const slot *own = d->inverse + k * d->n;
  const record here = row_products(own, slopes_of(w, d, k), d->n, 3);
  const field before = jastrow_gradient(w, self, from);
  const point forth = plus(
      step, drift_of(minus((point){here.at[0], here.at[1], here.at[2]}, before.gradient), tau));
  const point to = plus(from, forth);
  const record there =
      row_products(own, orbital_derivatives(w, d->spin, to, w->is_present), d->n, 4);
  const field after = jastrow_gradient(w, self, to);
  const point slope = times(1 / there.at[0], (point){there.at[1], there.at[2], there.at[3]});
  const point back = plus(forth, drift_of(minus(slope, after.gradient), tau));
  const real asymmetry = (dot(step, step) - dot(back, back)) * (tau > 0 ? 0.5 / tau : 0);
  return (proposal){to, there.at[0], 2 * (before.value - after.value) + asymmetry};
}

static void sweep_spin(const walker *w, int spin, real tally[QMC_TALLIES]) {
  const determinant d = determinant_of(w, spin);
  const double tau = w->order->tau * w->system->inverse_masses[spin], spread = sqrt(tau);
  for (group g = group_from(&d, 0); g.first < d.n; g = group_from(&d, g.end)) {
    for (int64_t k = g.first; k < g.end; k++) {
      const slot *noise = w->scratch + w->plan->noise + 4 * (d.first + k);
      const point normal = {noise[0].v, noise[1].v, noise[2].v},
                  step = times(real_of(spread), normal);
      const proposal p = w->order->drifts ? propose_with_drift(w, &d, k, step, tau)
                                          : propose_plainly(w, &d, k, step);
      truth accepted = w->is_present & (noise[3].v < p.ratio * p.ratio * pt_real_exp(p.exponent));
      if (w->order->keeps_sign) accepted &= p.ratio > 0;
      if (w->system->has_walls) accepted &= is_within(w->system->walls, p.to, 0.5);
      if (w->order->limits_moves)
        accepted &=
            is_within(w->system->cell.duals, minus(p.to, get_point(w->positions, d.first + k)), 0);
      accept_move(w, &d, g, k, p.to, p.ratio, accepted);
      tally[QMC_ACCEPTED] += pick(accepted, real_of(1), real_of(0));
      tally[QMC_DIFFUSED] += pick(accepted, dot(normal, normal), real_of(0));
      tally[QMC_PROPOSED] += dot(normal, normal);
    }
    finish_group(w, &d, g);
    if (g.end == d.n) break;
  }
}
