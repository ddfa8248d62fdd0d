/* pair_style tersoff, after Tersoff, Phys. Rev. B 37, 6991 (1988) and 39, 5566 (1989). An arm has
 * half of fC(r) (A exp(-lambda1 r) - b B exp(-lambda2 r)), with b = (1 + (beta zeta)^n)^(-1/2n).
 * zeta sums fC(r') g(cos) exp((lambda3 (r - r'))^m) over the other arms. */
#include "md/triplets/shell.h"

enum {
  CUTOFF2,
  MIDDLE,
  HALF_WIDTH,
  M,
  LAMBDA3,
  GAMMA,
  RISE,
  D2,
  COSINE,
  N,
  BETA,
  A,
  LAMBDA1,
  B,
  LAMBDA2,
  VALUES
};
/* An arm's own fC and its slope; and its bend in the zeta that is being summed. */
enum { FADE, FADE_SLOPE, FIRST, SECOND, ACROSS };

typedef struct {
  pt_real value, slope;
} curve;

PT_INLINE curve fade_of(pt_triplets in, const pt_triple *own, pt_real r) {
  const pt_real width = pt_value_in(in, own, HALF_WIDTH), past = r - pt_value_in(in, own, MIDDLE);
  const pt_truth falls = pt_real_abs(past) < width;
  const curve level = {pt_select(past < 0, pt_real_of(1), pt_real_of(0)), pt_real_of(0)};
  if (!pt_any_lane(falls)) return level;
  const pt_real rate = M_PI / 2 / width, angle = pt_select(falls, rate * past, level.slope);
  return (curve){pt_select(falls, 0.5 - 0.5 * pt_real_sin(angle), level.value),
                 pt_select(falls, -0.5 * rate * pt_real_cos(angle), level.slope)};
}

PT_INLINE curve stretch_of(pt_triplets in, const pt_triple *own, pt_real excess) {
  const pt_real lambda = pt_value_in(in, own, LAMBDA3), m = pt_value_in(in, own, M);
  if (in.uniform && in.tables[LAMBDA3] == 0) return (curve){pt_real_of(1), pt_real_of(0)};
  const pt_real x = lambda * excess, lower = pt_select(m == 3, x * x, pt_real_of(1));
  const pt_real value = pt_real_exp(pt_real_clip(lower * x, 69.0776)); /* as in lmp: 1e30 */
  return (curve){value, m * lambda * lower * value};
}

/* Gives arm k's term in the zeta of arm j, and notes its bend. */
PT_INLINE pt_real add_to_zeta(pt_triplets in, const pt_shell *shell, const pt_arm *j, pt_arm *k) {
  const pt_triple own = pt_triple_of(in, shell, j, k);
  const curve fade =
      in.uniform ? (curve){k->notes[FADE], k->notes[FADE_SLOPE]} : fade_of(in, &own, k->r);
  const curve stretch = stretch_of(in, &own, j->r - k->r);
  const pt_real cosine = pt_cosine_between(j, k), off = cosine - pt_value_in(in, &own, COSINE);
  const pt_real d2 = pt_value_in(in, &own, D2), per = 1 / (d2 + off * off);
  const pt_real rise = pt_value_in(in, &own, RISE) * off * per;
  const pt_real g = pt_value_in(in, &own, GAMMA) + rise * off,
                by_first = fade.value * g * stretch.slope;
  const pt_bend bend = pt_bend_of(j, k, cosine, by_first, fade.slope * g * stretch.value - by_first,
                                  fade.value * stretch.value * (2 * rise * d2 * per));
  k->notes[FIRST] = bend.first, k->notes[SECOND] = bend.second, k->notes[ACROSS] = bend.across;
  return fade.value * g * stretch.value;
}

/* Through logarithms, since (beta zeta)^n may overflow. */
PT_INLINE curve bond_order(pt_triplets in, const pt_triple *own, pt_real zeta) {
  const pt_real n = pt_value_in(in, own, N), x = pt_value_in(in, own, BETA) * zeta;
  const pt_real one = pt_real_of(1), zero = pt_real_of(0);
  const pt_truth counts = (x > 1e-200) & (n > 0);
  const pt_real t = n * pt_real_log(pt_select(counts, x, one)),
                small = pt_real_exp(-pt_real_abs(t));
  const pt_real b = pt_real_exp((pt_select(t > 0, t, zero) + pt_real_log(1 + small)) * (-0.5 / n));
  const pt_real slope = -0.5 * b * pt_select(t > 0, one, small) / ((1 + small) * zeta);
  return (curve){pt_select(counts, b, one), pt_select(counts, slope, zero)};
}

PT_INLINE void interact(pt_triplets in, pt_shell *shell) {
  pt_arm *const end = shell->arms + shell->count;
  for (pt_arm *j = shell->arms; j < end; j++) {
    const pt_triple own = pt_triple_of(in, shell, j, j);
    const curve fade = fade_of(in, &own, j->r);
    j->notes[FADE] = fade.value, j->notes[FADE_SLOPE] = fade.slope;
  }
  for (pt_arm *j = shell->arms; j < end; j++) {
    const pt_triple own = pt_triple_of(in, shell, j, j);
    const pt_real lambda1 = pt_value_in(in, &own, LAMBDA1),
                  lambda2 = pt_value_in(in, &own, LAMBDA2);
    const pt_real push = pt_value_in(in, &own, A) * pt_real_exp(-lambda1 * j->r);
    const pt_real pull = pt_value_in(in, &own, B) * pt_real_exp(-lambda2 * j->r);
    pt_real zeta = pt_real_of(0);
    for (pt_arm *k = shell->arms; k < end; k++)
      if (k != j) zeta += add_to_zeta(in, shell, j, k);
    const curve order = bond_order(in, &own, zeta);
    const pt_real fade = j->notes[FADE], bare = push - order.value * pull;
    pt_add_bond(in, shell, j, fade * bare,
                j->notes[FADE_SLOPE] * bare +
                    fade * (order.value * lambda2 * pull - lambda1 * push));
    const pt_real by_zeta = -fade * pull * order.slope;
    for (pt_arm *k = shell->arms; k < end; k++)
      if (k != j)
        pt_add_triplet(in, shell, j, k, pt_real_of(0),
                       (pt_bend){by_zeta * k->notes[FIRST], by_zeta * k->notes[SECOND],
                                 by_zeta * k->notes[ACROSS]});
  }
}

#define KERNEL pt_tersoff_forces
#include "md/triplets/loops.h"

#if PT_REAL_LANES == 1
/* The file has m, gamma, lambda3, c, d, cos0, n, beta, lambda2, B, R, D, lambda1 and A. */
static bool derive(const double *numbers, double energy_unit, double *values) {
  const double c = numbers[3], d = numbers[4], cutoff = numbers[10] + numbers[11];
  values[CUTOFF2] = cutoff * cutoff, values[MIDDLE] = numbers[10], values[HALF_WIDTH] = numbers[11];
  values[M] = numbers[0], values[GAMMA] = numbers[1], values[LAMBDA3] = numbers[2];
  values[D2] = d > 0 ? d * d : 1, values[RISE] = numbers[1] * c * c / values[D2];
  values[COSINE] = numbers[5], values[N] = numbers[6], values[BETA] = numbers[7];
  values[LAMBDA2] = numbers[8], values[B] = 0.5 * energy_unit * numbers[9];
  values[LAMBDA1] = numbers[12], values[A] = 0.5 * energy_unit * numbers[13];
  for (int k = 0; k < 14; k++)
    if (numbers[k] < 0 && k != 2 && k != 5) return false;
  return (values[M] == 1 || values[M] == 3) && numbers[11] <= numbers[10] && (d > 0 || c == 0);
}

const pt_pair_style PT_PAIR_TERSOFF =
    PT_TRIPLET_STYLE("tersoff", 14, derive, 1 << MIDDLE | 1 << HALF_WIDTH | 1 << A | 1 << LAMBDA1);
#endif
