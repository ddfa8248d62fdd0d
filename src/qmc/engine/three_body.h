/* Polynomial terms of an electron, another electron and an ion:
 * u = sum of gamma_lmn f_l(r1) f_m(r2) r12^n, where f_l(r) = (r - L)^3 r^l below L. */
#pragma once

#include "qmc/engine/walker.h"

PT_INLINE slot *ion_distances_of(const walker *w, int64_t index) {
  return w->scratch + w->plan->ion_distances + index * w->system->ions;
}

/* The ion row is that of the electron's new position. */
PT_INLINE void keep_ion_distances(const walker *w, int32_t index, truth lanes) {
  slot *kept = ion_distances_of(w, index);
  for (int32_t ion = 0; ion < w->system->ions; ion++)
    kept[ion].v = pick(lanes, w->ion_row.distances[ion].v, kept[ion].v);
}

PT_INLINE curve times_variable(curve f, real r) {
  return (curve){f.value * r, mad(f.slope, r, f.value), mad(f.curvature, r, f.slope + f.slope)};
}

/* `r` is at most `reach`. */
PT_INLINE curve envelope(real r, double reach) {
  const real gap = r - reach;
  return (curve){gap * gap * gap, 3 * gap * gap, 6 * gap};
}

/* The other electron of a triple. Out of reach, and for the electron itself, its weight is 0. */
typedef struct {
  real weight, to_ion, apart;
} partner;

PT_INLINE partner partner_of(const walker *w, const qmc_term *term, int32_t other, int32_t ion) {
  const real apart = w->pair_row.distances[other].v, reach = real_of(term->reach);
  const truth is_other = apart < FAR_AWAY;
  const real to_ion = pick(is_other, lesser(ion_distances_of(w, other)[ion].v, reach), reach);
  return (partner){envelope(to_ion, term->reach).value, to_ion, pick(is_other, apart, reach)};
}

/* Leaves, for each m and n, the sum over l of gamma_lmn f_l(r), and its two derivatives. */
PT_INLINE void contract_own_powers(const qmc_term *term, real r, depth wanted, slot *sums) {
  const int64_t count = (int64_t)term->ion_powers * term->pair_powers;
  curve f = envelope(r, term->reach);
  clear_slots(sums, 3 * count);
  for (int32_t l = 0; l < term->ion_powers; l++, f = times_variable(f, r)) {
    for (int64_t k = 0; k < count; k++) {
      const real gamma = real_of(term->coefficients[l * count + k]);
      slot *sum = &sums[3 * k];
      sum[0].v = mad(gamma, f.value, sum[0].v);
      if (wanted >= GRADIENT) sum[1].v = mad(gamma, f.slope, sum[1].v);
      if (wanted == LAPLACIAN) sum[2].v = mad(gamma, f.curvature, sum[2].v);
    }
  }
}

PT_INLINE void add_triple(const walker *w, const qmc_term *term, int32_t other, int32_t ion,
                          depth wanted, field *sum) {
  const partner p = partner_of(w, term, other, ion);
  if (!pt_any_lane(p.weight < 0)) return;
  const slot *powers = w->scratch + w->plan->powers;
  curve u[3] = {0}; /* in r12: u, and its two derivatives by r1 */
  for (int32_t n = term->pair_powers - 1; n >= 0; n--) {
    PT_UNROLLED for (int order = 0; order <= (int)wanted; order++) {
      real factor = real_of(0);
      for (int64_t m = term->ion_powers - 1; m >= 0; m--)
        factor = mad(factor, p.to_ion, powers[3 * (m * term->pair_powers + n) + order].v);
      u[order] = times_variable(u[order], p.apart);
      u[order].value += factor;
    }
  }
  sum->value = mad(p.weight, u[0].value, sum->value);
  if (wanted == VALUE) return;
  const real r = w->ion_row.distances[ion].v;
  const point to_ion = get_point(w->ion_row.displacements, ion);
  const point to_other = get_point(w->pair_row.displacements, other);
  const real by_ion = p.weight * u[1].value / r, by_other = p.weight * u[0].slope / p.apart;
  sum->gradient = along(along(sum->gradient, -by_ion, to_ion), -by_other, to_other);
  if (wanted == GRADIENT) return;
  const real mixed = u[1].slope * dot(to_ion, to_other) / (r * p.apart);
  sum->laplacian += mad(p.weight, u[2].value + u[0].curvature + 2 * mixed, 2 * (by_ion + by_other));
}

/* Gives the first of the electrons that the term pairs with this spin. */
PT_INLINE int32_t partners_of(const qmc_system *s, const qmc_term *term, int spin, int32_t *end) {
  *end = s->first[term->spins[spin][1] ? 2 : 1];
  return s->first[term->spins[spin][0] ? 0 : 1];
}

PT_INLINE void add_polynomial(const walker *w, const qmc_term *term, int spin, depth wanted,
                              field *sum) {
  const qmc_species *kind = &w->system->species[term->species];
  int32_t end;
  const int32_t first = partners_of(w->system, term, spin, &end);
  for (int32_t ion = kind->first; ion < kind->end && first < end; ion++) {
    const real r = w->ion_row.distances[ion].v;
    if (!pt_any_lane(r < term->reach)) continue;
    contract_own_powers(term, lesser(r, real_of(term->reach)), wanted,
                        w->scratch + w->plan->powers);
    for (int32_t other = first; other < end; other++) add_triple(w, term, other, ion, wanted, sum);
  }
}

/* Adds, for each m and n, the partner's h = f_m(r2) r12^n; and what the kinetic energy makes of h's
 * derivatives, as factors of f_l and of its slope. */
PT_INLINE void add_partner_powers(const walker *w, const qmc_term *term, int32_t other, int32_t ion,
                                  const ledger *to) {
  const partner p = partner_of(w, term, other, ion);
  slot *sum = w->scratch + w->plan->powers;
  real of_slope = real_of(0), cosine = real_of(0), own = p.weight;
  if (to->is_kinetic) {
    of_slope = slope_factor(to, w->pair_row, other);
    cosine =
        dot(get_point(w->ion_row.displacements, ion), get_point(w->pair_row.displacements, other)) /
        (w->ion_row.distances[ion].v * p.apart);
  }
  for (int32_t m = 0; m < term->ion_powers; m++, own *= p.to_ion) {
    curve h = {own, real_of(0), real_of(0)};
    for (int32_t n = 0; n < term->pair_powers; n++, sum += 3, h = times_variable(h, p.apart)) {
      sum[0].v += h.value;
      sum[1].v += mad(of_slope, h.slope, h.curvature);
      sum[2].v += 2 * cosine * h.slope;
    }
  }
}

static inline void differentiate_polynomial(const walker *w, const qmc_term *term, int spin,
                                            const ledger *to) {
  const qmc_species *kind = &w->system->species[term->species];
  const int64_t count = (int64_t)term->ion_powers * term->pair_powers;
  slot *sums = w->scratch + w->plan->powers;
  int32_t end;
  const int32_t first = partners_of(w->system, term, spin, &end);
  for (int32_t ion = kind->first; ion < kind->end && first < end; ion++) {
    const real r = lesser(w->ion_row.distances[ion].v, real_of(term->reach));
    if (!pt_any_lane(r < term->reach)) continue;
    clear_slots(sums, 3 * count);
    for (int32_t other = first; other < end; other++) add_partner_powers(w, term, other, ion, to);
    const real of_slope = to->is_kinetic ? slope_factor(to, w->ion_row, ion) : real_of(0);
    curve f = envelope(r, term->reach);
    for (int64_t l = 0; l < term->ion_powers; l++, f = times_variable(f, r)) {
      for (int64_t k = 0; k < count; k++) {
        const slot *h = &sums[3 * k];
        const real value = f.value * h[0].v;
        const real kinetic =
            mad(of_slope, f.slope, f.curvature) * h[0].v + f.value * h[1].v + f.slope * h[2].v;
        to->energies[l * count + k].v += to->weight * (to->is_kinetic ? kinetic : value);
        if (to->is_kinetic) to->logs[l * count + k].v -= to->share * value;
      }
    }
  }
}
