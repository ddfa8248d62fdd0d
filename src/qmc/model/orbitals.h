/* The orbitals of one determinant, as kernels read them. */
#pragma once

#include "qmc/model/cell.h"

typedef enum { QMC_PLANE_WAVES, QMC_ATOMIC, QMC_SPLINES } qmc_orbital_kind;

/* It gives two orbitals, a cosine and a sine. They follow the constant one. */
typedef struct {
  int32_t indices[3];
  double vector[3], square;
} qmc_wave;

typedef struct {
  int32_t count, highest[3]; /* the largest index along each axis */
  qmc_wave *waves;
} qmc_plane_waves;

/* exp(-exponent r^2), or Slater's r^power exp(-exponent r). */
typedef struct {
  double exponent;
  int32_t is_slater, power;
} qmc_primitive;

typedef struct {
  double factor;
  int32_t primitive; /* among those of the element */
} qmc_contraction;

/* One radial function, times each x^a y^b z^c of degree l, by falling a and then falling b.
 * Spherical harmonics and all norms are part of the coefficients. */
typedef struct {
  int32_t l, first, end; /* of its contractions */
} qmc_shell;

typedef struct {
  int32_t first_primitive, primitives, first_shell, shells, highest_l;
} qmc_element;

enum { QMC_HIGHEST_L = 6 };

static inline int32_t qmc_monomials_of(int32_t l) { return (l + 1) * (l + 2) / 2; }
static inline int32_t qmc_monomials_below(int32_t l) { return l * (l + 1) * (l + 2) / 6; }

typedef struct {
  int32_t functions; /* by ion, then shell, then monomial */
  int32_t primitive_count, contraction_count, shell_count;
  qmc_element *elements; /* one for each species */
  qmc_primitive *primitives;
  qmc_contraction *contractions;
  qmc_shell *shells;
  double *coefficients; /* [orbital][function] */
} qmc_atomic;

/* A column of the table. With a k-point it is the real or imaginary part of exp(i k.r) u, where u
 * has that column and the next. */
typedef struct {
  int32_t column, k_point /* or -1 */, is_imaginary;
} qmc_band;

enum { QMC_TABLE_SLACK = 8 }; /* a vector may read this far past the table's last column */

typedef struct {
  int32_t mesh[3], columns, k_point_count;
  double duals[3][3];  /* of the primitive cell */
  double steps[3][3];  /* those times the mesh: the gradients of the mesh's coordinates */
  double metric[3][3]; /* their products, doubled off the diagonal */
  double *k_points;    /* three numbers each, in turns for each bohr */
  qmc_band *bands;
  double *table; /* [mesh + 3][mesh + 3][mesh + 3][columns] */
} qmc_splines;

static inline int64_t qmc_table_size(const qmc_splines *s) {
  return (s->mesh[0] + 3L) * (s->mesh[1] + 3) * (s->mesh[2] + 3) * s->columns + QMC_TABLE_SLACK;
}

/* Only the member of its kind is set. */
typedef struct {
  qmc_orbital_kind kind;
  int32_t count;
  qmc_plane_waves plane_waves;
  qmc_atomic atomic;
  qmc_splines splines;
} qmc_orbitals;
