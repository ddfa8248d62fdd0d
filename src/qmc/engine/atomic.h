/* Orbitals that are sums of Gaussians or Slater functions on the ions. The radial parts are exact.
 */
#pragma once

#include "qmc/engine/walker.h"

/* A primitive counts as zero once it has fallen by e to this power, which is 1e20. */
#define NEGLIGIBLE_DECAY 46.0

/* Leaves f, f'/r and the Laplacian of f. */
PT_INLINE void evaluate_primitive(const qmc_primitive *p, real square, bool with_derivatives,
                                  slot *to) {
  const real r = p->is_slater ? root(square) : square, decay = p->exponent * r;
  const truth matters = decay < NEGLIGIBLE_DECAY;
  real f = real_of(0);
  if (pt_any_lane(matters)) f = pick(matters, pt_real_exp(-decay), f);
  for (int32_t k = 0; k < p->power; k++) f *= r;
  for (int32_t k = 0; k > p->power; k--) f /= r;
  to[0].v = f;
  if (!with_derivatives) return;
  if (p->is_slater) {
    const real inverse = 1 / r, bend = (double)p->power * inverse, rate = bend - p->exponent;
    to[1].v = f * rate * inverse;
    to[2].v = f * mad(rate, rate, (rate + rate - bend) * inverse);
  } else {
    to[1].v = -2 * p->exponent * f;
    to[2].v = to[1].v * mad(decay, real_of(-2), real_of(3));
  }
}

/* Those of degree l are x times all of degree l - 1, y times those without x, and z times the last.
 */
PT_INLINE void evaluate_monomials(point d, int32_t highest_l, bool with_derivatives, slot *all) {
  const int64_t width = with_derivatives ? 5 : 1;
  put_field(all, (field){real_of(1)}, with_derivatives);
  slot *to = all + width;
  for (int32_t l = 1; l <= highest_l; l++) {
    const slot *end = to;
    PT_UNROLLED for (int axis = 0; axis < 3; axis++) {
      const real factor = axis == 0 ? d.x : axis == 1 ? d.y : d.z;
      const int32_t count = axis == 0 ? qmc_monomials_of(l - 1) : axis == 1 ? l : 1;
      for (const slot *from = end - count * width; from < end; from += width, to += width) {
        const field m = get_field(from, with_derivatives);
        put_field(to, (field){factor * m.value, times(factor, m.gradient), factor * m.laplacian},
                  with_derivatives);
        if (with_derivatives) to[1 + axis].v += m.value, to[4].v += 2 * from[1 + axis].v;
      }
    }
  }
}

/* Gives the end of what it wrote. */
PT_INLINE slot *evaluate_shell(const qmc_atomic *set, const qmc_shell *shell, point d,
                               const slot *primitives, const slot *monomials, bool with_derivatives,
                               slot *to) {
  const int64_t width = with_derivatives ? 5 : 1;
  const int parts = with_derivatives ? 3 : 1;
  real radial[3] = {0};
  for (int32_t k = shell->first; k < shell->end; k++) {
    const qmc_contraction *c = &set->contractions[k];
    PT_UNROLLED for (int part = 0; part < parts; part++) radial[part] =
        mad(real_of(c->factor), primitives[3 * c->primitive + part].v, radial[part]);
  }
  const real bend = mad(real_of(2.0 * shell->l), radial[1], radial[2]);
  const slot *from = monomials + width * qmc_monomials_below(shell->l);
  for (int32_t k = qmc_monomials_of(shell->l); k > 0; k--, from += width, to += width) {
    const field m = get_field(from, with_derivatives);
    put_field(to,
              (field){radial[0] * m.value,
                      along(times(radial[0], m.gradient), radial[1] * m.value, d),
                      mad(bend, m.value, radial[0] * m.laplacian)},
              with_derivatives);
  }
  return to;
}

/* Gives the basis functions: a value each, or five numbers each. */
PT_INLINE const slot *evaluate_basis(const walker *w, const qmc_atomic *set, point at,
                                     bool with_derivatives) {
  const qmc_system *s = w->system;
  slot *primitives = w->scratch + w->plan->orbital_work;
  slot *monomials = primitives + 3L * set->primitive_count;
  slot *basis = monomials + 5L * qmc_monomials_below(QMC_HIGHEST_L + 1), *to = basis;
  for (int32_t species = 0; species < s->species_count; species++) {
    const qmc_element element = set->elements[species];
    for (int64_t ion = s->species[species].first; ion < s->species[species].end; ion++) {
      const point d = minus(at, point_of(&s->ion_positions[3 * ion]));
      const real square = dot(d, d);
      for (int64_t k = 0; k < element.primitives; k++)
        evaluate_primitive(&set->primitives[element.first_primitive + k], square, with_derivatives,
                           &primitives[3 * k]);
      evaluate_monomials(d, element.highest_l, with_derivatives, monomials);
      for (int32_t k = 0; k < element.shells; k++)
        to = evaluate_shell(set, &set->shells[element.first_shell + k], d, primitives, monomials,
                            with_derivatives, to);
    }
  }
  return basis;
}

PT_INLINE void atomic_orbitals(const walker *w, const qmc_orbitals *orbitals, point at,
                               bool with_derivatives, slot *out) {
  const qmc_atomic *set = &orbitals->atomic;
  const slot *basis = evaluate_basis(w, set, at, with_derivatives);
  /* Several orbitals at a time, for enough independent sums. The last may be done twice. */
  const int width = with_derivatives ? 5 : 1, together = with_derivatives ? 2 : 4;
  const int64_t n = orbitals->count;
  for (int64_t first = 0; first < n; first += together) {
    real sums[10] = {0};
    int64_t which[4];
    PT_UNROLLED for (int o = 0; o < together; o++) which[o] = first + o < n ? first + o : first;
    for (int64_t f = 0; f < set->functions; f++) {
      PT_UNROLLED for (int k = 0; k < together * width; k++) sums[k] =
          mad(real_of(set->coefficients[which[k / width] * set->functions + f]),
              basis[f * width + k % width].v, sums[k]);
    }
    PT_UNROLLED for (int k = 0; k < together * width; k++) out[k % width * n + which[k / width]].v =
        sums[k];
  }
}
