/* The part of U that depends on one electron. It is computed afresh from two rows of distances, so
 * a walker carries no tables, and an accepted move has none to update. */
#pragma once

#include "qmc/engine/three_body.h"

PT_INLINE void add_pade(const qmc_term *term, row from, int32_t first, int32_t end, depth wanted,
                        field *sum) {
  const double a = term->coefficients[0], b = term->coefficients[1];
  for (int32_t k = first; k < end; k++) {
    const real r = from.distances[k].v, q = 1 / mad(r, real_of(b), real_of(1));
    sum->value = mad(q, real_of(-a / b), sum->value);
    if (wanted == VALUE) continue;
    const real slope = a * q * q / r;
    sum->gradient = along(sum->gradient, -slope, get_point(from.displacements, k));
    if (wanted == LAPLACIAN) sum->laplacian = mad(2 * slope, q, sum->laplacian);
  }
}

static inline void differentiate_pade(const qmc_term *term, row from, int32_t first, int32_t end,
                                      const ledger *to) {
  const double a = term->coefficients[0], b = term->coefficients[1];
  for (int32_t k = first; k < end; k++) {
    const real r = from.distances[k].v, q = 1 / mad(r, real_of(b), real_of(1)), cube = q * q * q;
    const curve by[] = {
        {-q / b, q * q, -2 * b * cube},
        {a / b * q * (1 / b + r * q), -2 * a * r * cube, a * cube * (6 * b * r * q - 2)}};
    for (int c = 0; c < 2; c++) {
      to->energies[c].v += to->weight * (to->is_kinetic ? mad(slope_factor(to, from, k),
                                                              by[c].slope, by[c].curvature)
                                                        : by[c].value);
      if (to->is_kinetic) to->logs[c].v -= to->share * by[c].value;
    }
  }
}

/* The entries that a term of one or two bodies sums for an electron of this spin. */
typedef struct {
  row from;
  int32_t first, end;
} stretch;

PT_INLINE stretch stretch_of(const walker *w, const qmc_term *term, int spin) {
  stretch s = {w->pair_row};
  if (term->bodies == QMC_TWO_BODY) {
    s.first = partners_of(w->system, term, spin, &s.end);
    return s;
  }
  const qmc_species *kind = &w->system->species[term->species];
  return (stretch){w->ion_row, kind->first, term->spins[spin][spin] ? kind->end : kind->first};
}

/* It leaves the rows that its terms need; with LAPLACIAN both rows, for the potential energy. */
PT_INLINE field jastrow_at(const walker *w, electron self, point at, depth wanted) {
  const qmc_system *s = w->system;
  const bool needs_both = wanted == LAPLACIAN || s->has_bodies[QMC_THREE_BODY];
  if (needs_both || s->has_bodies[QMC_TWO_BODY]) fill_pair_row(w, self, at, wanted != VALUE);
  if (needs_both || s->has_bodies[QMC_ONE_BODY]) fill_ion_row(w, at, 0, s->ions, wanted != VALUE);
  field sum = {0};
  for (const qmc_term *term = s->terms; term < s->terms + s->term_count; term++) {
    if (term->form == QMC_POLYNOMIAL) {
      add_polynomial(w, term, self.spin, wanted, &sum);
      continue;
    }
    const stretch part = stretch_of(w, term, self.spin);
    if (part.first == part.end) continue;
    if (term->form == QMC_PADE) add_pade(term, part.from, part.first, part.end, wanted, &sum);
    else add_spline(&term->spline, part.from, part.first, part.end, wanted, &sum);
  }
  return sum;
}

static real jastrow_value(const walker *w, electron self, point at) {
  return jastrow_at(w, self, at, VALUE).value;
}

static field jastrow_gradient(const walker *w, electron self, point at) {
  return jastrow_at(w, self, at, GRADIENT);
}

static field jastrow_laplacian(const walker *w, electron self, point at) {
  return jastrow_at(w, self, at, LAPLACIAN);
}

/* From the rows that the last of the three above has left. It fills in the ledger's first members.
 */
static void differentiate_jastrow(const walker *w, int spin, ledger to) {
  const qmc_system *s = w->system;
  for (const qmc_term *term = s->terms; term < s->terms + s->term_count; term++) {
    to.logs = w->scratch + w->plan->log_derivatives + term->first;
    to.energies = w->scratch + w->plan->energy_derivatives + term->first;
    to.share = term->bodies == QMC_ONE_BODY ? 1 : 0.5; /* a pair is met from both sides */
    if (term->form == QMC_POLYNOMIAL) {
      differentiate_polynomial(w, term, spin, &to);
      continue;
    }
    const stretch part = stretch_of(w, term, spin);
    if (term->form == QMC_PADE) differentiate_pade(term, part.from, part.first, part.end, &to);
    else differentiate_spline(&term->spline, part.from, part.first, part.end, &to);
  }
}
