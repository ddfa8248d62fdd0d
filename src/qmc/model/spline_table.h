/* Fills a table of tricubic B-splines from plane-wave coefficients. All calls are local. */
#pragma once

#include "qmc/model/orbitals.h"

#define QMC_LONGEST_MESH 8192.0

/* The plane waves that all states share: three whole numbers each. */
typedef struct {
  int64_t count;
  const double *indices;
} qmc_wave_list;

/* QMCPACK's mesh for those. */
pt_status pt_qmc_choose_mesh(qmc_wave_list waves, double factor, double mesh[3]);

/* Derives the rest of the geometry from `mesh` and `duals`. */
void pt_qmc_splines_measure(qmc_splines *set);

/* A periodic function u, which exp(2 pi i k.s) turns into a state at the reduced position s. */
typedef struct {
  double k[3];
  bool is_real;    /* up to a phase, which is then removed */
  int32_t column;  /* of u's real part */
  int32_t columns; /* 1 leaves out the imaginary part */
} qmc_bloch_state;

typedef struct qmc_spline_fitter qmc_spline_fitter;

/* `set` and `waves` must outlive it. Destroy it after a failure too. */
pt_status pt_qmc_fitter_create(const qmc_splines *set, qmc_wave_list waves,
                               qmc_spline_fitter **fitter);
void pt_qmc_fitter_destroy(qmc_spline_fitter *fitter);

/* Fills the state's columns. `coefficients` has a real and an imaginary part for each wave. */
void pt_qmc_fit(const qmc_spline_fitter *fitter, const qmc_bloch_state *state,
                const double *coefficients);
