/* The kernels for one B-spline Jastrow function. Each makes the rows that it needs, in pieces. */
#pragma once

#include "qmc/batch/scalars.h"

typedef struct {
  points all;
  int32_t first, end, self;
} partners;

PT_INLINE partners partners_of(const qmc_launch *b, int64_t walker, int32_t i) {
  const qmc_pairing *p = &b->pairing;
  partners found = {electrons_of(b, walker), 0, 0, i};
  if (p->partners_are_ions) found = (partners){{b->ion_positions, b->ions}, 0, 0, -1};
  if (i >= p->first && i < p->end) found.first = p->first_partner, found.end = p->end_partner;
  else if (found.self >= p->first_partner && found.self < p->end_partner)
    found.first = p->first, found.end = p->end;
  return found;
}

/* Gives its length. */
PT_INLINE int32_t fill_piece(const qmc_launch *b, partners p, int32_t first, point from, row piece,
                             bool with_displacements) {
  const int32_t count = piece_from(first, p.end);
  fill_row(&b->cell, from, points_from(p.all, first), count, piece, with_displacements);
  if (p.self >= first && p.self < first + count) piece.distances[p.self - first].v = FAR_AWAY;
  return count;
}

/* The part of U that depends on electron i, were it at `at`. */
PT_INLINE field field_at(const qmc_launch *b, int64_t walker, int32_t i, point at, depth wanted) {
  slot room[4 * QMC_ROW_PIECE];
  const row piece = row_at(room, QMC_ROW_PIECE);
  const partners p = partners_of(b, walker, i);
  field sum = {0};
  for (int32_t first = p.first; first < p.end; first += QMC_ROW_PIECE)
    add_spline(&b->pairing.spline, piece, 0, fill_piece(b, p, first, at, piece, wanted != VALUE),
               wanted, &sum);
  return sum;
}

static inline real value_at(const qmc_launch *b, int64_t walker, int32_t i, point at) {
  return field_at(b, walker, i, at, VALUE).value;
}

static inline real present_value(const qmc_launch *b, int64_t walker, int32_t i) {
  return value_at(b, walker, i, get_point(electrons_of(b, walker), i));
}

/* A pair of electrons is met from both sides. */
PT_INLINE number share_of(const qmc_launch *b) {
  return (number)(b->pairing.partners_are_ions ? 1 : 0.5);
}

static inline void trace_curve(const qmc_launch *b, int64_t k) {
  const real scale = (real)b->pairing.spline.inverse_step;
  const curve u = piece_at(&b->pairing.spline, lesser((real)b->in[k], FAR_AWAY));
  give_point(&b->out[3 * k], (point){u.value, scale * u.slope, 2 * scale * scale * u.curvature});
}
KERNEL(trace_curve, b.items)

static inline void sum_pairs(const qmc_launch *b, int64_t walker) {
  real sum = 0;
  for (int32_t i = 0; i < b->electrons; i++) sum += present_value(b, walker, i);
  b->out[walker] = (double)(share_of(b) * sum);
}
KERNEL(sum_pairs, b.walkers)

static inline void probe(const qmc_launch *b, int64_t k) {
  const int64_t walker = k / b->count;
  const int32_t i = b->first + (int32_t)(k % b->count);
  const point at = b->in ? point_of(&b->in[3 * k]) : get_point(electrons_of(b, walker), i);
  const field f =
      b->variant == 1 ? (field){value_at(b, walker, i, at)} : field_at(b, walker, i, at, LAPLACIAN);
  double *out = &b->out[k * b->variant];
  out[0] = (double)(b->in ? f.value - present_value(b, walker, i) : f.value);
  if (b->variant > 1) give_point(&out[1], f.gradient);
  if (b->variant > 4) out[4] = (double)f.laplacian;
}
KERNEL(probe, b.walkers *b.count)

static inline void probe_listed(const qmc_launch *b, int64_t k) {
  const double *in = &b->in[5 * k];
  const int64_t walker = (int64_t)in[0];
  const int32_t i = (int32_t)in[1];
  const real change = value_at(b, walker, i, point_of(&in[2])) - present_value(b, walker, i);
  b->out[k] = PT_LANE(pt_real_exp(pt_real_of((double)-change)), 0);
}
KERNEL(probe_listed, b.items)

static inline void differentiate(const qmc_launch *b, int64_t walker) {
  const int64_t count = b->pairing.spline.intervals + 3;
  slot room[4 * QMC_ROW_PIECE], *sums = (slot *)b->work + 2 * count * walker;
  const row piece = row_at(room, QMC_ROW_PIECE);
  for (int64_t c = 0; c < 2 * count; c++) sums[c].v = 0;
  for (int32_t i = 0; i < b->electrons; i++) {
    const partners p = partners_of(b, walker, i);
    const point at = get_point(electrons_of(b, walker), i);
    const ledger to = {sums,      sums + count,
                       true,      share_of(b),
                       (real)0.5, point_of(&b->in[3 * (walker * b->electrons + i)])};
    for (int32_t first = p.first; first < p.end; first += QMC_ROW_PIECE)
      differentiate_spline(&b->pairing.spline, piece, 0, fill_piece(b, p, first, at, piece, true),
                           &to);
  }
  for (int64_t c = 0; c < 2 * count; c++) b->out[2 * count * walker + c] = (double)sums[c].v;
}
KERNEL(differentiate, b.walkers)
