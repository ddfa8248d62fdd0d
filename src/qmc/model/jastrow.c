#include "qmc/model/jastrow.h"

#include <math.h>

static pt_status allocate(pt_arena *arena, qmc_form form, int32_t count, int32_t parameter_count,
                          qmc_term *term) {
  term->form = form, term->count = count, term->parameter_count = parameter_count;
  PT_PASS(PT_TAKE(arena, term->coefficients, count));
  PT_PASS(PT_TAKE(arena, term->offsets, count));
  PT_PASS(PT_TAKE(arena, term->parameters, parameter_count));
  return PT_TAKE(arena, term->map, (int64_t)parameter_count * count);
}

pt_status pt_qmc_term_bspline(pt_arena *arena, int32_t size, double cutoff, double cusp,
                              qmc_term *term) {
  PT_PASS(allocate(arena, QMC_BSPLINE, size + 4, size, term));
  for (int32_t p = 0; p < size; p++) term->map[p * term->count + p + 1] = 1;
  if (size > 1) term->map[term->count] = 1;
  term->offsets[0] = -2 * cusp * cutoff / (size + 1);
  term->reach = cutoff;
  return pt_qmc_cubic_create(arena, size + 1, cutoff, &term->spline);
}

pt_status pt_qmc_term_pade(pt_arena *arena, qmc_term *term) {
  PT_PASS(allocate(arena, QMC_PADE, 2, 2, term));
  term->map[0] = term->map[3] = 1;
  term->reach = INFINITY;
  return PT_OK;
}

/* The equations that keep a polynomial from changing the cusps. */
typedef struct {
  int32_t rows, columns;
  double *entries;
  int32_t *row_of; /* the row whose pivot is in this column, or -1 */
} constraints;

static double *entry(const constraints *c, int32_t row, int32_t column) {
  return &c->entries[row * c->columns + column];
}

/* Unknowns are numbered with m outermost, then l >= m, then n. */
static int32_t unknown(const qmc_term *term, int32_t l, int32_t m, int32_t n) {
  const int32_t low = l < m ? l : m, high = l + m - low;
  return (low * term->ion_powers - low * (low - 1) / 2 + high - low) * term->pair_powers + n;
}

static void write_constraints(const qmc_term *term, const constraints *c) {
  const int32_t second_kind = 2 * term->ion_powers - 1;
  for (int32_t l = 0; l < term->ion_powers; l++) {
    for (int32_t m = 0; m < term->ion_powers; m++) *entry(c, l + m, unknown(term, l, m, 1)) += 1;
    for (int32_t n = 0; n < term->pair_powers; n++) {
      *entry(c, second_kind + l + n, unknown(term, l, 0, n)) += 3;
      *entry(c, second_kind + l + n, unknown(term, l, 1, n)) -= term->reach;
    }
  }
}

static bool has_pivot(const constraints *c, int32_t row, int32_t before) {
  for (int32_t column = 0; column < before; column++)
    if (c->row_of[column] == row) return true;
  return false;
}

/* To reduced row echelon form, without exchanging rows. Gives the columns without a pivot. */
static int32_t eliminate(const constraints *c) {
  int32_t free_columns = 0;
  for (int32_t column = 0; column < c->columns; column++) {
    int32_t best = -1;
    double largest = 1e-9;
    for (int32_t row = 0; row < c->rows; row++)
      if (fabs(*entry(c, row, column)) > largest && !has_pivot(c, row, column))
        best = row, largest = fabs(*entry(c, row, column));
    c->row_of[column] = best;
    free_columns += best < 0;
    if (best < 0) continue;
    const double pivot = *entry(c, best, column);
    for (int32_t k = 0; k < c->columns; k++) *entry(c, best, k) /= pivot;
    for (int32_t row = 0; row < c->rows; row++) {
      const double factor = row == best ? 0 : *entry(c, row, column);
      for (int32_t k = 0; k < c->columns; k++) *entry(c, row, k) -= factor * *entry(c, best, k);
    }
  }
  return free_columns;
}

pt_status pt_qmc_term_polynomial(pt_arena *arena, int32_t ion_size, int32_t pair_size,
                                 double cutoff, qmc_term *term) {
  const int32_t ions = term->ion_powers = ion_size + 1, pairs = term->pair_powers = pair_size + 1;
  term->reach = cutoff / 2;
  constraints c = {3 * ion_size + pair_size + 2, ions * (ions + 1) / 2 * pairs};
  PT_PASS(PT_TAKE(arena, c.entries, (int64_t)c.rows * c.columns));
  PT_PASS(PT_TAKE(arena, c.row_of, c.columns));
  write_constraints(term, &c);
  PT_PASS(allocate(arena, QMC_POLYNOMIAL, ions * ions * pairs, eliminate(&c), term));
  double *map = term->map;
  for (int32_t column = 0; column < c.columns; column++) {
    for (int32_t k = 0; k < term->count && c.row_of[column] < 0; k++) {
      const int32_t other = unknown(term, k / pairs / ions, k / pairs % ions, k % pairs);
      *map++ = c.row_of[other] < 0 ? other == column : -*entry(&c, c.row_of[other], column);
    }
  }
  return PT_OK;
}

void pt_qmc_term_update(qmc_term *term) {
  for (int32_t k = 0; k < term->count; k++) {
    term->coefficients[k] = term->offsets[k];
    for (int32_t p = 0; p < term->parameter_count; p++)
      term->coefficients[k] += term->parameters[p] * term->map[p * term->count + k];
  }
  if (term->form == QMC_BSPLINE) pt_qmc_cubic_set(&term->spline, term->coefficients);
}

bool pt_qmc_term_is_sound(const qmc_term *term) {
  for (int32_t p = 0; p < term->parameter_count; p++)
    if (!isfinite(term->parameters[p])) return false;
  return term->form != QMC_PADE || term->parameters[1] > 0;
}
