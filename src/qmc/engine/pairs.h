/* Rows of distances, and sums of B-splines over them. This one text serves the runs and the public
 * batches, in any precision: include it after lanes.h or batch/scalars.h, which say what a `real`
 * is.
 */
#pragma once

#include "qmc/model/cell.h"
#include "qmc/model/cubic.h"

/* A particle's distance from itself: past any cutoff, yet its square is no trouble in a double. */
#define FAR_AWAY ((number)1e30)

typedef struct {
  real x, y, z;
} point;

PT_INLINE point point_of(const double at[3]) {
  return (point){real_of((number)at[0]), real_of((number)at[1]), real_of((number)at[2])};
}
PT_INLINE point plus(point a, point b) { return (point){a.x + b.x, a.y + b.y, a.z + b.z}; }
PT_INLINE point minus(point a, point b) { return (point){a.x - b.x, a.y - b.y, a.z - b.z}; }
PT_INLINE point times(real s, point a) { return (point){s * a.x, s * a.y, s * a.z}; }
PT_INLINE point along(point from, real s, point a) {
  return (point){mad(s, a.x, from.x), mad(s, a.y, from.y), mad(s, a.z, from.z)};
}
PT_INLINE real dot(point a, point b) { return mad(a.z, b.z, mad(a.y, b.y, a.x * b.x)); }
PT_INLINE point pick_point(truth which, point yes, point no) {
  return (point){pick(which, yes.x, no.x), pick(which, yes.y, no.y), pick(which, yes.z, no.z)};
}
PT_INLINE real lesser(real a, real b) { return pick(a < b, a, b); }
PT_INLINE real greater(real a, real b) { return pick(a > b, a, b); }
PT_INLINE real nearest_whole(real x) { return (x + ROUNDER) - ROUNDER; }

/* Arrays of x, y and z, which lie `stride` slots apart. */
typedef struct {
  slot *x;
  int64_t stride;
} points;

PT_INLINE point get_point(points all, int64_t k) {
  return (point){all.x[k].v, all.x[all.stride + k].v, all.x[2 * all.stride + k].v};
}
PT_INLINE void put_point(points all, int64_t k, point p) {
  all.x[k].v = p.x, all.x[all.stride + k].v = p.y, all.x[2 * all.stride + k].v = p.z;
}

/* From one position to each particle. */
typedef struct {
  slot *distances;
  points displacements;
} row;

PT_INLINE row row_at(slot *start, int64_t stride) { return (row){start, {start + stride, stride}}; }

PT_INLINE real wrapped(real d, double length, double inverse) {
  const real cells = mad(d, real_of((number)inverse), real_of(ROUNDER)) - ROUNDER;
  return mad(-cells, real_of((number)length), d);
}

PT_INLINE point shortest_image(const qmc_cell *cell, qmc_cell_kind kind, point d) {
  if (kind == QMC_OPEN) return d;
  if (kind == QMC_BOX)
    return (point){wrapped(d.x, cell->vectors[0][0], cell->duals[0][0]),
                   wrapped(d.y, cell->vectors[1][1], cell->duals[1][1]),
                   wrapped(d.z, cell->vectors[2][2], cell->duals[2][2])};
  point inside = d, best = {0};
  PT_UNROLLED for (int a = 0; a < 3; a++) inside =
      along(inside, -nearest_whole(dot(d, point_of(cell->duals[a]))), point_of(cell->vectors[a]));
  real best_gain = real_of(0), side = real_of(0);
  for (int32_t k = 0; k < cell->shift_count; k++) {
    const point shift = point_of(cell->shifts[k]);
    const real overlap = dot(inside, shift), gain = magnitude(overlap) - (number)cell->shifts[k][3];
    const truth is_better = gain > best_gain;
    best = pick_point(is_better, shift, best);
    side = pick(is_better, overlap, side);
    best_gain = pick(is_better, gain, best_gain);
  }
  return along(inside, pick(side > 0, real_of(-1), real_of(1)), best);
}

PT_INLINE void put_entry(row out, int64_t k, point d, bool with_displacement) {
  out.distances[k].v = root(dot(d, d));
  if (with_displacement) put_point(out.displacements, k, d);
}

/* Runs its body with the cell's kind as the constant `kind`. */
#define FOR_THE_KIND_OF(cell, ...)                                                                 \
  switch ((cell)->kind) {                                                                          \
    AS_KIND_(QMC_OPEN, __VA_ARGS__)                                                                \
    AS_KIND_(QMC_BOX, __VA_ARGS__)                                                                 \
    AS_KIND_(QMC_SKEWED, __VA_ARGS__)                                                              \
  }
#define AS_KIND_(which, ...)                                                                       \
  case which: {                                                                                    \
    const qmc_cell_kind kind = which;                                                              \
    __VA_ARGS__                                                                                    \
  } break;

PT_INLINE void fill_row(const qmc_cell *restrict cell, point from, points to, int32_t count,
                        row out, bool with_displacements) {
  FOR_THE_KIND_OF(cell, {
    for (int32_t k = 0; k < count; k++)
      put_entry(out, k, shortest_image(cell, kind, minus(get_point(to, k), from)),
                with_displacements);
  })
}

/* How much of a function is wanted. */
typedef enum { VALUE, GRADIENT, LAPLACIAN } depth;

/* A function of one electron's position. */
typedef struct {
  real value;
  point gradient;
  real laplacian;
} field;

/* A function of one variable. */
typedef struct {
  real value, slope, curvature;
} curve;

/* Where a distance falls on a cubic. From the cutoff on, that is the piece of zeros. */
typedef struct {
  indices piece;
  real t;
} knot;

PT_INLINE knot locate(const qmc_cubic *cubic, real r) {
  const real x = r * (number)cubic->inverse_step, past = real_of((number)cubic->intervals);
  /* Just below the cutoff, x can round up to the end. */
  const indices piece = indices_of(pick(r < (number)cubic->cutoff, lesser(x, past - 1), past));
  return (knot){piece, x - real_of_indices(piece)};
}

/* The derivatives are by t, and the curvature is halved. */
PT_INLINE curve piece_at(const qmc_cubic *cubic, real r) {
  const knot at = locate(cubic, r);
  const record c = look_up(cubic->pieces, at.piece);
  const real square = mad(c.at[3], at.t, c.at[2]), line = mad(square, at.t, c.at[1]);
  const real steeper = mad(c.at[3], at.t, square);
  return (curve){mad(line, at.t, c.at[0]), mad(steeper, at.t, line), mad(c.at[3], at.t, steeper)};
}

/* Adds the spline of the entries from `first` up to `end`, as a function of the row's origin. */
PT_INLINE void add_spline(const qmc_cubic *restrict spline, row from, int32_t first, int32_t end,
                          depth wanted, field *sum) {
  real values = real_of(0), slopes = real_of(0), curvatures = real_of(0);
  point pull = {0};
  for (int32_t k = first; k < end; k++) {
    const real r = from.distances[k].v;
    const curve u = piece_at(spline, r);
    values += u.value;
    if (wanted == VALUE) continue;
    const real slope = u.slope / r;
    pull = along(pull, slope, get_point(from.displacements, k));
    if (wanted == LAPLACIAN) slopes += slope, curvatures += u.curvature;
  }
  const real scale = real_of((number)spline->inverse_step);
  sum->value += values;
  if (wanted >= GRADIENT) sum->gradient = along(sum->gradient, -scale, pull);
  if (wanted == LAPLACIAN) sum->laplacian += 2 * scale * mad(scale, curvatures, slopes);
}

/* How a change f of U, at one electron, enters the derivatives by a coefficient. */
typedef struct {
  slot *logs, *energies;
  bool is_kinetic;
  /* If so, logs get -share f, and energies weight (lap f + 2 gradient . grad f).
   * If not, energies get weight f. */
  number share;
  real weight;
  point gradient; /* of ln Psi */
} ledger;

/* The factor of f' in lap f + 2 gradient . grad f, for entry k. */
PT_INLINE real slope_factor(const ledger *to, row from, int32_t k) {
  return 2 * (1 - dot(to->gradient, get_point(from.displacements, k))) / from.distances[k].v;
}

PT_INLINE void cubic_basis(real t, curve basis[4]) {
  const real s = 1 - t, sixth = real_of((number)(1.0 / 6)), half = real_of((number)0.5);
  const number two_thirds = (number)(2.0 / 3);
  basis[0] = (curve){sixth * s * s * s, -half * s * s, s};
  basis[1] = (curve){t * t * (half * t - 1) + two_thirds, t * (3 * half * t - 2), 3 * t - 2};
  basis[2] = (curve){s * s * (half * s - 1) + two_thirds, s * (2 - 3 * half * s), 3 * s - 2};
  basis[3] = (curve){sixth * t * t * t, half * t * t, t};
}

static inline void differentiate_spline(const qmc_cubic *spline, row from, int32_t first,
                                        int32_t end, const ledger *to) {
  const number scale = (number)spline->inverse_step;
  for (int32_t entry = first; entry < end; entry++) {
    const knot at = locate(spline, from.distances[entry].v);
    const real of_slope = to->is_kinetic ? scale * slope_factor(to, from, entry) : real_of(0);
    curve basis[4];
    cubic_basis(at.t, basis);
    PT_UNROLLED for (int b = 0; b < 4; b++) {
      const curve f = basis[b];
      const real kinetic = mad(of_slope, f.slope, scale * scale * f.curvature);
      const real energy = to->weight * (to->is_kinetic ? kinetic : f.value),
                 log = to->share * f.value;
      EACH_LANE(k) {
        const int32_t piece = LANE(at.piece, k);
        if (piece == spline->intervals) continue;
        LANE(to->energies[piece + b].v, k) += LANE(energy, k);
        if (to->is_kinetic) LANE(to->logs[piece + b].v, k) -= LANE(log, k);
      }
    }
  }
}
