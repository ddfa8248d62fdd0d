/* Open space, or a periodic cell in a reduced basis. All calls are local. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

typedef enum { QMC_OPEN, QMC_BOX, QMC_SKEWED } qmc_cell_kind; /* a box lies along the axes */

enum { QMC_MOST_SHIFTS = 13 };

/* Starts as {0}, which is open space. */
typedef struct {
  qmc_cell_kind kind;
  double vectors[3][3];
  double duals[3][3]; /* duals[a] . r is r's share of vectors[a] */
  double volume;
  double radius; /* Wigner and Seitz's: half the shortest vector */
  /* Wrapping into the cell need not give the shortest image. One of these lattice vectors, or its
   * opposite, then leads there. The fourth number is half its squared length. */
  int32_t shift_count;
  double shifts[QMC_MOST_SHIFTS][4];
} qmc_cell;

/* `lattice` has any basis in its rows. Shortest images are exact at any distance. */
pt_status pt_qmc_cell_create(const double lattice[9], qmc_cell *cell);

/* Drops the shifts that cannot bring a point nearer than `reach`. */
void pt_qmc_cell_limit(qmc_cell *cell, double reach);

/* The length of the shortest image of b - a. */
double pt_qmc_cell_distance(const qmc_cell *cell, const double a[3], const double b[3]);

/* The wave vector with these indices. */
void pt_qmc_cell_wave(const qmc_cell *cell, const int32_t indices[3], double wave[3]);

/* The largest index along `axis` of a wave vector that is no longer than `length`. */
double pt_qmc_cell_highest_index(const qmc_cell *cell, int axis, double length);

/* The rows of the inverse's transpose. Gives the determinant. */
double pt_qmc_duals_of(const double rows[9], double duals[3][3]);

static inline double qmc_dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}
