/* The terms of the Jastrow exponent U, and their parameters. All calls are local.
 *
 * Kernels know a term's coefficients: a B-spline's c, Pade's A and B, or a polynomial's gamma. They
 * follow from the parameters of the input by a linear map. */
#pragma once

#include "qmc/model/cubic.h"

typedef enum { QMC_BSPLINE, QMC_PADE, QMC_POLYNOMIAL } qmc_form;
typedef enum { QMC_ONE_BODY, QMC_TWO_BODY, QMC_THREE_BODY } qmc_bodies;

typedef struct {
  qmc_form form;
  qmc_bodies bodies;
  int32_t species;                 /* of the ion, unless the term has two bodies */
  int32_t spins[2][2];             /* whether it acts on these; a one-body term uses [s][s] */
  int32_t first, count;            /* its coefficients, among those of all terms */
  double *coefficients;            /* gamma is [l][m][n] */
  qmc_cubic spline;                /* of a B-spline */
  double reach;                    /* of the shortest images that it needs */
  int32_t ion_powers, pair_powers; /* of a polynomial: how many l and m, and how many n */

  /* For the host alone. coefficients = offsets + sum over p of parameters[p] map[p]. */
  int32_t parameter_count;
  double *parameters, *offsets, *map;
} qmc_term;

/* Each sets the term's form, with all parameters at zero. */
pt_status pt_qmc_term_bspline(pt_arena *arena, int32_t size, double cutoff, double cusp,
                              qmc_term *term);
pt_status pt_qmc_term_pade(pt_arena *arena, qmc_term *term); /* A, then B */
pt_status pt_qmc_term_polynomial(pt_arena *arena, int32_t ion_size, int32_t pair_size,
                                 double cutoff, qmc_term *term);

/* After a change of the parameters. */
void pt_qmc_term_update(qmc_term *term);

/* Whether the parameters give a finite U everywhere. */
bool pt_qmc_term_is_sound(const qmc_term *term);
