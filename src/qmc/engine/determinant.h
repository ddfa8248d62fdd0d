/* The inverse of a Slater matrix. Its row i, times the orbitals at a point, is the factor by which
 * the determinant changes if electron i moves there. */
#pragma once

#include "qmc/engine/orbitals.h"

typedef struct {
  int spin;
  int64_t n;
  int32_t first; /* electron */
  slot *inverse;
  slot *slopes; /* or NULL */
} determinant;

PT_INLINE determinant determinant_of(const walker *w, int spin) {
  const int64_t slopes = w->plan->slopes[spin];
  return (determinant){spin, w->system->orbitals[spin].count, w->system->first[spin],
                       w->state + w->plan->inverses[spin], slopes ? w->state + slopes : NULL};
}

/* The products of one row with `count` rows that follow each other. */
PT_INLINE record row_products(const slot *one, const slot *others, int64_t n, int count) {
  record sums = {0};
  for (int64_t j = 0; j < n; j++) {
    PT_UNROLLED for (int k = 0; k < count; k++) sums.at[k] =
        mad(one[j].v, others[k * n + j].v, sums.at[k]);
  }
  return sums;
}

/* Four rows: the gradients and Laplacians of the orbitals, where electron k of this spin is. */
PT_INLINE const slot *slopes_of(const walker *w, const determinant *d, int64_t k) {
  if (d->slopes) return d->slopes + 4 * k * d->n;
  return orbital_derivatives(w, d->spin, get_point(w->positions, d->first + k), w->is_present) +
         d->n;
}

enum { ROWS_TOGETHER = 4, MOVES_TOGETHER = 4 };

/* For `rows` rows at `targets`: target -= sum over the moves of (orbitals . target) source. */
PT_INLINE void project_tile(slot *targets, int rows, const slot *orbitals, const slot *sources,
                            int moves, int64_t n) {
  real overlaps[ROWS_TOGETHER * MOVES_TOGETHER] = {0};
  for (int64_t j = 0; j < n; j++) {
    PT_UNROLLED for (int k = 0; k < rows * moves; k++) overlaps[k] =
        mad(orbitals[k / rows * n + j].v, targets[k % rows * n + j].v, overlaps[k]);
  }
  for (int64_t j = 0; j < n; j++) {
    real entries[ROWS_TOGETHER];
    PT_UNROLLED for (int i = 0; i < rows; i++) entries[i] = targets[i * n + j].v;
    PT_UNROLLED for (int k = 0; k < rows * moves; k++) entries[k % rows] =
        mad(-overlaps[k], sources[k / rows * n + j].v, entries[k % rows]);
    PT_UNROLLED for (int i = 0; i < rows; i++) targets[i * n + j].v = entries[i];
  }
}

/* Makes the rows from `first` up to `end` orthogonal to the new orbitals of some moved electrons,
 * whose own new rows are the sources. The orbitals of a rejected move are zero. */
PT_INLINE void project_rows(const determinant *d, int64_t first, int64_t end, int together,
                            const slot *orbitals, const slot *sources, int64_t moves) {
  const int64_t n = d->n;
  for (int64_t i = first; i < end;) {
    const bool is_full = i + together <= end;
    slot *targets = d->inverse + i * n;
    int64_t k = 0;
    for (; k + MOVES_TOGETHER <= moves; k += MOVES_TOGETHER) {
      if (is_full)
        project_tile(targets, together, orbitals + k * n, sources + k * n, MOVES_TOGETHER, n);
      else project_tile(targets, 1, orbitals + k * n, sources + k * n, MOVES_TOGETHER, n);
    }
    for (; k < moves; k++) {
      if (is_full) project_tile(targets, together, orbitals + k * n, sources + k * n, 1, n);
      else project_tile(targets, 1, orbitals + k * n, sources + k * n, 1, n);
    }
    i += is_full ? together : 1;
  }
}

/* The electrons of a group move in turn, and only the group's rows follow each move. The other rows
 * catch up after the last, which takes one pass over the matrix in place of many. */
typedef struct {
  int64_t first, end;
} group;

PT_INLINE group group_from(const determinant *d, int64_t first) {
  const bool is_small = d->n <= QMC_DELAY + QMC_DELAY / 2;
  return (group){first, is_small || first + QMC_DELAY > d->n ? d->n : first + QMC_DELAY};
}

/* Sherman and Morrison's update, for electron k's move to the trial orbitals. */
static void replace_row(const walker *w, const determinant *d, group g, int64_t k, real ratio,
                        truth lanes) {
  const int64_t n = d->n;
  const slot *trial = w->scratch + w->plan->trial;
  slot *orbitals = w->scratch + w->plan->delayed + k % QMC_DELAY * n;
  slot *scaled = w->scratch + w->plan->scaled, *own = d->inverse + k * n;
  for (int64_t j = 0; j < n; j++) orbitals[j].v = pick(lanes, trial[j].v, real_of(0));
  if (!pt_any_lane(lanes)) return;
  const real scale = pick(lanes, 1 / ratio, real_of(1));
  for (int64_t j = 0; j < n; j++) scaled[j].v = scale * own[j].v;
  project_rows(d, g.first, g.end, ROWS_TOGETHER, orbitals, scaled, 1);
  for (int64_t j = 0; j < n; j++) own[j].v = scaled[j].v;
  if (!d->slopes) return;
  slot *slopes = d->slopes + 4 * k * n;
  for (int64_t j = 0; j < 4 * n; j++) slopes[j].v = pick(lanes, trial[n + j].v, slopes[j].v);
}

static void finish_group(const walker *w, const determinant *d, group g) {
  const slot *orbitals = w->scratch + w->plan->delayed, *sources = d->inverse + g.first * d->n;
  for (int side = 0; side < 2; side++)
    project_rows(d, side ? g.end : 0, side ? d->n : g.first, 3, orbitals, sources, g.end - g.first);
}

/* Of two runs of n slots, each lane's own, that have this stride. */
PT_INLINE void swap_in_lane(slot *a, slot *b, int64_t n, int64_t stride, int lane) {
  (void)lane;
  for (int64_t j = 0; j < n * stride && a != b; j += stride) {
    const double kept = LANE(a[j].v, lane);
    LANE(a[j].v, lane) = LANE(b[j].v, lane);
    LANE(b[j].v, lane) = kept;
  }
}

/* Gauss and Jordan's method in place. Each lane chooses its own pivots. */
PT_INLINE void invert(slot *matrix, int64_t n, slot *pivots) {
  for (int64_t c = 0; c < n; c++) {
    real largest = real_of(0), best = real_of((double)c);
    for (int64_t i = c; i < n; i++) {
      const real size = magnitude(matrix[i * n + c].v);
      best = pick(size > largest, real_of((double)i), best);
      largest = greater(size, largest);
    }
    pivots[c].v = best;
    slot *own = matrix + c * n;
    EACH_LANE(k) swap_in_lane(own, matrix + (int64_t)LANE(best, k) * n, n, 1, k);
    const real scale = 1 / own[c].v;
    own[c].v = real_of(1);
    for (int64_t j = 0; j < n; j++) own[j].v *= scale;
    for (slot *other = matrix; other < matrix + n * n; other += n) {
      if (other == own) continue;
      const real factor = -other[c].v;
      other[c].v = real_of(0);
      for (int64_t j = 0; j < n; j++) other[j].v = mad(factor, own[j].v, other[j].v);
    }
  }
  for (int64_t c = n - 1; c >= 0; c--)
    EACH_LANE(k) swap_in_lane(matrix + c, matrix + (int64_t)LANE(pivots[c].v, k), n, n, k);
}

/* With derivatives if the walker keeps them. */
PT_INLINE const slot *trial_orbitals(const walker *w, const determinant *d, point at, truth lanes) {
  return d->slopes ? orbital_derivatives(w, d->spin, at, lanes)
                   : orbital_values(w, d->spin, at, lanes);
}

static void rebuild_determinant(const walker *w, int spin) {
  const determinant d = determinant_of(w, spin);
  const int64_t n = d.n;
  for (int64_t k = 0; k < n; k++) {
    const slot *trial = trial_orbitals(w, &d, get_point(w->positions, d.first + k), w->is_present);
    for (int64_t j = 0; j < n; j++) d.inverse[j * n + k].v = trial[j].v;
    for (int64_t j = 0; j < 4 * n && d.slopes; j++) d.slopes[4 * k * n + j].v = trial[n + j].v;
  }
  invert(d.inverse, n, w->scratch + w->plan->pivots);
}

/* For many ratios of one electron, which may be another in each lane. Atomic orbitals are combined
 * with its row first, which leaves a single sum over the basis for each point. */
static void prepare_ratios(const walker *w, electron self) {
  const determinant d = determinant_of(w, self.spin);
  const qmc_orbitals *orbitals = &w->system->orbitals[self.spin];
  slot *combined = w->scratch + w->plan->ratio_row;
  slot *own = orbitals->kind == QMC_ATOMIC ? w->scratch + w->plan->scaled : combined;
  EACH_LANE(k) {
    const slot *from = d.inverse + (LANE(self.index, k) - d.first) * d.n;
    for (int64_t j = 0; j < d.n; j++) LANE(own[j].v, k) = LANE(from[j].v, k);
  }
  const int64_t functions = orbitals->atomic.functions;
  clear_slots(combined, functions);
  for (int64_t j = 0; j < d.n; j++)
    for (int64_t f = 0; f < functions; f++)
      combined[f].v =
          mad(real_of(orbitals->atomic.coefficients[j * functions + f]), own[j].v, combined[f].v);
}

static real ratio_at(const walker *w, int spin, point at, truth lanes) {
  const qmc_orbitals *orbitals = &w->system->orbitals[spin];
  const slot *combined = w->scratch + w->plan->ratio_row;
  if (orbitals->kind != QMC_ATOMIC)
    return row_products(combined, orbital_values(w, spin, at, lanes), orbitals->count, 1).at[0];
  const slot *basis = evaluate_basis(w, &orbitals->atomic, at, false);
  return row_products(combined, basis, orbitals->atomic.functions, 1).at[0];
}
