/* The kernels of an iteration on one part, in a version for devices and one per vector unit.
 *
 *   direction   x += alpha p, with the last iteration's alpha; then p = z + beta p
 *   product     w = A p, and p.w
 *   update      r -= alpha w; then z = M r, kept in w; r.z and r.r
 *
 * Moving x late and keeping z in w leave two passes over memory, since the host runs the direction
 * just ahead of the product, while p is in the cache. */
#pragma once

#include "cg/matrix.h"
#include "numeric/exact.h"

/* Each reaches to the end of the last block; p also has its ghosts, and a margin for the band. */
typedef struct {
  double *x, *r, *p, *w;
  const double *b, *preconditioner;
} pt_cg_vectors;

typedef struct {
  int device;
  const pt_cg_matrix *matrix, *there; /* for the host to read, and for the device */
  pt_cg_vectors vectors;
  double alpha, beta;
  pt_exact *sums;
} pt_cg_arguments;

typedef void pt_cg_kernel(const pt_cg_arguments *arguments);

typedef struct {
  bool fuses_direction; /* `direction` covers only the sent blocks, and `interior` the rest */
  pt_cg_kernel *direction;
  pt_cg_kernel *interior, *boundary; /* the product; both add to sums[0] */
  pt_cg_kernel *update;              /* adds r.z to sums[0], and r.r to sums[1] */
  pt_cg_kernel *residual;            /* r = b - A p */
} pt_cg_kernels;

extern const pt_cg_kernels pt_cg_device_kernels;
