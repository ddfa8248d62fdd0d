/* The kernels for positions and for the table of distances. */
#pragma once

#include "qmc/batch/scalars.h"

static inline void set_position(const qmc_launch *b, int64_t k) {
  put_point(electrons_of(b, k / b->electrons), k % b->electrons, point_of(&b->in[3 * k]));
}
KERNEL(set_position, b.walkers *b.electrons)

static inline void get_position(const qmc_launch *b, int64_t k) {
  give_point(&b->out[3 * k], get_point(electrons_of(b, k / b->electrons), k % b->electrons));
}
KERNEL(get_position, b.walkers *b.electrons)

static inline void set_ion(const qmc_launch *b, int64_t k) {
  put_point((points){b->ion_positions, b->ions}, k, point_of(&b->in[3 * k]));
}
KERNEL(set_ion, b.ions)

PT_INLINE row table_row(const qmc_launch *b, int64_t walker, int64_t i) {
  const int64_t size = qmc_row_start(b->electrons);
  return row_at((slot *)b->table + 4 * walker * size + qmc_row_start(i), size);
}

PT_INLINE row proposal_row(const qmc_launch *b, int64_t walker, bool is_old, int64_t first) {
  const int64_t length = qmc_row_length(b->electrons);
  return row_at((slot *)b->rows + 4 * (is_old * b->walkers + walker) * length + first, length);
}

static inline void fill_table_row(const qmc_launch *b, int64_t k) {
  const int64_t walker = k / b->electrons, i = k % b->electrons;
  const points all = electrons_of(b, walker);
  fill_row(&b->cell, get_point(all, i), all, (int32_t)i, table_row(b, walker, i), true);
}
KERNEL(fill_table_row, b.walkers *b.electrons)

PT_INLINE int64_t pieces_of(const qmc_launch *b) { return (b->electrons - 1) / QMC_ROW_PIECE + 1; }

static inline void propose_piece(const qmc_launch *b, int64_t k) {
  const int64_t walker = k / pieces_of(b), first = k % pieces_of(b) * QMC_ROW_PIECE;
  const int32_t count = piece_from(first, b->electrons);
  const points all = electrons_of(b, walker);
  const point to = point_of(&b->in[3 * walker]);
  if (first == 0) put_point((points){(slot *)b->proposed + 3 * walker, 1}, 0, to);
  fill_row(&b->cell, to, points_from(all, first), count, proposal_row(b, walker, false, first),
           true);
  if (!b->variant) return;
  const row old = proposal_row(b, walker, true, first);
  fill_row(&b->cell, get_point(all, b->first), points_from(all, first), count, old, true);
  if (b->first >= first && b->first < first + count) old.distances[b->first - first].v = FAR_AWAY;
}
KERNEL(propose_piece, b.walkers *pieces_of(&b))

static inline void accept_entry(const qmc_launch *b, int64_t k) {
  const int64_t walker = k / b->electrons, j = k % b->electrons, i = b->first;
  const bool is_accepted = b->in[walker] != 0;
  if (j == i && is_accepted)
    put_point(electrons_of(b, walker), i,
              get_point((points){(slot *)b->proposed + 3 * walker, 1}, 0));
  if (!(b->variant == PT_QMC_UPDATE_ROW
            ? j < i
            : b->variant == PT_QMC_UPDATE_WHOLE && is_accepted && j != i))
    return;
  const row from = proposal_row(b, walker, !is_accepted, 0),
            to = table_row(b, walker, j < i ? i : j);
  to.distances[j < i ? j : i].v = from.distances[j].v;
  put_point(to.displacements, j < i ? j : i,
            times(j < i ? 1 : -1, get_point(from.displacements, j)));
}
KERNEL(accept_entry, b.walkers *b.electrons)

PT_INLINE point displacement(const qmc_launch *b, point from, point to) {
  return shortest_image(&b->cell, b->cell.kind, minus(to, from));
}

static inline void fold_entry(const qmc_launch *b, int64_t k) {
  const int64_t last = b->electrons - 1, j = k % b->electrons,
                i = b->first + k / b->electrons % b->count;
  const points all = electrons_of(b, k / b->electrons / b->count);
  const point d =
      displacement(b, get_point(all, j < i ? i : last - i), get_point(all, j < i ? j : last - j));
  b->out[k] = j == i ? FAR_AWAY : root(dot(d, d));
}
KERNEL(fold_entry, b.walkers *b.count *b.electrons)

static inline void find_nearest(const qmc_launch *b, int64_t walker) {
  const points all = electrons_of(b, walker);
  const point from = b->in ? point_of(&b->in[3 * walker]) : get_point(all, b->first);
  double *out = &b->out[5 * walker];
  out[0] = -1, out[1] = (double)FAR_AWAY, give_point(&out[2], (point){0});
  for (int32_t j = 0; j < b->electrons; j++) {
    const point d = displacement(b, from, get_point(all, j));
    const double r = root(dot(d, d));
    if (j != b->first && r < out[1]) out[0] = j, out[1] = r, give_point(&out[2], d);
  }
}
KERNEL(find_nearest, b.walkers)
