/* pair_style sw, after Stillinger and Weber, Phys. Rev. B 31, 5262 (1985). With s = r / sigma,
 *
 *     a bond has       epsilon A (B s^-p - s^-q) exp(1 / (s - a)), and
 *     a triplet has    epsilon lambda (cos - cos0)^2 exp(gamma / (s - a) + gamma / (s' - a)). */
#include <partita/maths.h>

#include "md/triplets/shell.h"

enum { CUTOFF2, SIGMA, END, GAMMA, REPULSION, ATTRACTION, P, Q, STIFFNESS, COSINE, VALUES };
enum { FADE, FADE_RATE }; /* an arm's factor in its triplets, and the slope of its logarithm */

/* Most files have the first paper's powers, 4 and 0. */
PT_INLINE pt_real power_of(pt_real ratio, pt_real exponent) {
  const pt_truth is_odd = (exponent != 4) & (exponent != 0);
  const pt_real usual = pt_select(exponent == 4, (ratio * ratio) * (ratio * ratio), pt_real_of(1));
  if (!pt_any_lane(is_odd)) return usual;
  return pt_select(is_odd, pt_real_exp(exponent * pt_real_log(ratio)), usual);
}

/* Each end of a bond takes half of it. */
PT_INLINE void add_bond(pt_triplets in, pt_shell *shell, pt_arm *j) {
  const pt_triple own = pt_triple_of(in, shell, j, j);
  const pt_real sigma = pt_value_in(in, &own, SIGMA), gamma = pt_value_in(in, &own, GAMMA);
  const pt_real p = pt_value_in(in, &own, P), q = pt_value_in(in, &own, Q), zero = pt_real_of(0);
  const pt_real gap = j->r - pt_value_in(in, &own, END);
  const pt_truth acts = (j->r2 < pt_value_in(in, &own, CUTOFF2)) & (gap < 0);
  const pt_real per_gap = 1 / pt_select(acts, gap, pt_real_of(-1)), exponent = sigma * per_gap;
  /* Below e^-200 a term is lost anyway, and products of such would be subnormal, which is slow. */
  const pt_real fade = pt_select(acts & (exponent > -200), pt_real_exp(exponent), zero);
  const pt_real push = pt_value_in(in, &own, REPULSION) * power_of(sigma * j->inverse, p);
  const pt_real pull = pt_value_in(in, &own, ATTRACTION) * power_of(sigma * j->inverse, q);
  const pt_real rate = -exponent * per_gap, energy = (push - pull) * fade;
  pt_add_bond(in, shell, j, energy, (q * pull - p * push) * j->inverse * fade + energy * rate);
  j->notes[FADE] = pt_select(acts & (gamma * exponent > -200), pt_real_exp(gamma * exponent), zero);
  j->notes[FADE_RATE] = gamma * rate;
}

PT_INLINE void interact(pt_triplets in, pt_shell *shell) {
  pt_arm *const end = shell->arms + shell->count;
  for (pt_arm *j = shell->arms; j < end; j++) add_bond(in, shell, j);
  for (pt_arm *j = shell->arms; j < end; j++)
    for (pt_arm *k = j + 1; k < end; k++) {
      const pt_triple own = pt_triple_of(in, shell, j, k);
      const pt_real cosine = pt_cosine_between(j, k), off = cosine - pt_value_in(in, &own, COSINE);
      const pt_real half_slope =
          pt_value_in(in, &own, STIFFNESS) * j->notes[FADE] * k->notes[FADE] * off;
      const pt_real energy = half_slope * off;
      pt_add_triplet(in, shell, j, k, energy,
                     pt_bend_of(j, k, cosine, energy * j->notes[FADE_RATE],
                                energy * k->notes[FADE_RATE], 2 * half_slope));
    }
}

#define KERNEL pt_sw_forces
#include "md/triplets/loops.h"

#if PT_REAL_LANES == 1
/* The file has epsilon, sigma, a, lambda, gamma, cos0, A, B, p, q and a tolerance. */
static bool derive(const double *numbers, double energy_unit, double *values) {
  const double epsilon = numbers[0] * energy_unit, sigma = numbers[1], gamma = numbers[4];
  double cutoff = values[END] = numbers[2] * sigma;
  /* The tolerance ends the list where the slower of the two exponentials has fallen to it. */
  const double tolerance = numbers[10] < 0.01 ? numbers[10] : 0.01;
  if (tolerance > 1e-300) cutoff += (gamma < 1 ? gamma : 1) * sigma / pt_log(tolerance);
  values[CUTOFF2] = cutoff * cutoff;
  values[SIGMA] = sigma, values[GAMMA] = gamma, values[P] = numbers[8], values[Q] = numbers[9];
  values[ATTRACTION] = 0.5 * epsilon * numbers[6];
  values[REPULSION] = values[ATTRACTION] * numbers[7];
  values[STIFFNESS] = epsilon * numbers[3], values[COSINE] = numbers[5];
  for (int k = 0; k < 11; k++)
    if (numbers[k] < 0 && k != 5) return false;
  return true;
}

const pt_pair_style PT_PAIR_SW = PT_TRIPLET_STYLE(
    "sw", 11, derive, 1 << SIGMA | 1 << END | 1 << REPULSION | 1 << ATTRACTION | 1 << P | 1 << Q,
    1 << STIFFNESS | 1 << COSINE);
#endif
