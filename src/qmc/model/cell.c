#include "qmc/model/cell.h"

#include <math.h>
#include <string.h>

/* A gain in squared length below this share is rounding. */
static const double NO_GAIN = 1e-12;

double pt_qmc_duals_of(const double rows[9], double duals[3][3]) {
  for (ptrdiff_t a = 0; a < 3; a++) {
    const double *u = &rows[3 * ((a + 1) % 3)], *v = &rows[3 * ((a + 2) % 3)];
    for (int c = 0; c < 3; c++)
      duals[a][c] = u[(c + 1) % 3] * v[(c + 2) % 3] - u[(c + 2) % 3] * v[(c + 1) % 3];
  }
  const double determinant = qmc_dot(rows, duals[0]);
  for (int k = 0; k < 9; k++) duals[k / 3][k % 3] /= determinant;
  return determinant;
}

/* Replaces w by w - i u - j v if that is shorter. */
static bool shorten_by(double w[3], double i, const double u[3], double j, const double v[3]) {
  double other[3];
  for (int c = 0; c < 3; c++) other[c] = w[c] - i * u[c] - j * v[c];
  if (qmc_dot(other, other) >= (1 - NO_GAIN) * qmc_dot(w, w)) return false;
  memcpy(w, other, sizeof other);
  return true;
}

static bool shorten(double w[3], const double u[3], const double v[3]) {
  const double uu = qmc_dot(u, u), uv = qmc_dot(u, v), vv = qmc_dot(v, v);
  const double wu = qmc_dot(w, u), wv = qmc_dot(w, v), area = uu * vv - uv * uv;
  if (shorten_by(w, round(wu / uu), u, 0, v) || shorten_by(w, 0, u, round(wv / vv), v)) return true;
  if (area > NO_GAIN * uu * vv &&
      shorten_by(w, round((wu * vv - wv * uv) / area), u, round((wv * uu - wu * uv) / area), v))
    return true;
  for (int signs = 0; signs < 4; signs++)
    if (shorten_by(w, signs & 1 ? 1 : -1, u, signs & 2 ? 1 : -1, v)) return true;
  return false;
}

/* Minkowski's reduction. In such a basis a wrapped point's shortest image is in a neighbouring
 * cell, and the shortest lattice vector is one of the three. */
static void reduce(double vectors[3][3]) {
  for (int a = 0, unchanged = 0; unchanged < 3; a = (a + 1) % 3)
    unchanged = shorten(vectors[a], vectors[(a + 1) % 3], vectors[(a + 2) % 3]) ? 0 : unchanged + 1;
}

static void list_shifts(qmc_cell *cell) {
  for (int code = QMC_MOST_SHIFTS + 1; code < 27; code++) {
    const int steps[] = {code / 9 - 1, code / 3 % 3 - 1, code % 3 - 1};
    double *shift = cell->shifts[cell->shift_count], furthest = 0;
    for (int c = 0; c < 3; c++)
      shift[c] = steps[0] * cell->vectors[0][c] + steps[1] * cell->vectors[1][c] +
                 steps[2] * cell->vectors[2][c];
    shift[3] = qmc_dot(shift, shift) / 2;
    for (int a = 0; a < 3; a++) furthest += fabs(qmc_dot(cell->vectors[a], shift)) / 2;
    cell->shift_count += furthest > (1 + NO_GAIN) * shift[3];
  }
}

pt_status pt_qmc_cell_create(const double lattice[9], qmc_cell *cell) {
  *cell = (qmc_cell){.kind = QMC_BOX, .radius = INFINITY};
  memcpy(cell->vectors, lattice, sizeof cell->vectors);
  double box = 1;
  for (int a = 0; a < 3; a++) box *= sqrt(qmc_dot(cell->vectors[a], cell->vectors[a]));
  cell->volume = fabs(pt_qmc_duals_of(lattice, cell->duals));
  if (!(cell->volume > 1e-12 * box) || !isnormal(cell->volume * cell->volume))
    return PT_FAIL(PT_ERR_INPUT,
                   "the lattice has no usable volume; give three independent vectors");
  reduce(cell->vectors);
  pt_qmc_duals_of((const double *)cell->vectors, cell->duals);
  for (int a = 0; a < 3; a++) {
    const double *vector = cell->vectors[a];
    cell->radius = fmin(cell->radius, sqrt(qmc_dot(vector, vector)) / 2);
    if (vector[(a + 1) % 3] != 0 || vector[(a + 2) % 3] != 0) cell->kind = QMC_SKEWED;
  }
  list_shifts(cell);
  return PT_OK;
}

/* A lower bound on the distance from `point` to the cell around the origin: the gap along the
 * direction from the nearest point that descent finds. */
static double gap_to(const qmc_cell *cell, const double point[3]) {
  double shares[3] = {0}, rest[] = {point[0], point[1], point[2]};
  for (int turn = 0; turn < 300; turn++) {
    const double *vector = cell->vectors[turn % 3], old = shares[turn % 3];
    const double best = old + qmc_dot(rest, vector) / qmc_dot(vector, vector);
    shares[turn % 3] = fmax(-0.5, fmin(best, 0.5));
    for (int c = 0; c < 3; c++) rest[c] -= (shares[turn % 3] - old) * vector[c];
  }
  double gap = qmc_dot(rest, point);
  for (int a = 0; a < 3; a++) gap -= fabs(qmc_dot(rest, cell->vectors[a])) / 2;
  return gap / sqrt(qmc_dot(rest, rest));
}

void pt_qmc_cell_limit(qmc_cell *cell, double reach) {
  int32_t kept = 0;
  for (int32_t k = 0; k < cell->shift_count; k++)
    if (gap_to(cell, cell->shifts[k]) < (1 - NO_GAIN) * reach)
      memmove(cell->shifts[kept++], cell->shifts[k], sizeof *cell->shifts);
  cell->shift_count = kept;
}

double pt_qmc_cell_distance(const qmc_cell *cell, const double a[3], const double b[3]) {
  double d[] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]}, gain = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double cells = round(qmc_dot(cell->duals[axis], d));
    for (int c = 0; c < 3; c++) d[c] -= cells * cell->vectors[axis][c];
  }
  for (int32_t k = 0; k < cell->shift_count; k++)
    gain = fmax(gain, fabs(qmc_dot(d, cell->shifts[k])) - cell->shifts[k][3]);
  return sqrt(fmax(0, qmc_dot(d, d) - 2 * gain));
}

void pt_qmc_cell_wave(const qmc_cell *cell, const int32_t indices[3], double wave[3]) {
  for (int c = 0; c < 3; c++)
    wave[c] = 2 * M_PI *
              (indices[0] * cell->duals[0][c] + indices[1] * cell->duals[1][c] +
               indices[2] * cell->duals[2][c]);
}

double pt_qmc_cell_highest_index(const qmc_cell *cell, int axis, double length) {
  return floor(length * sqrt(qmc_dot(cell->vectors[axis], cell->vectors[axis])) / (2 * M_PI));
}
