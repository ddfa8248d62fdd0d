/* The kernels of an iteration on one part, in a version for devices and one per vector unit.
 *
 *   direction   x += alpha p, with the last iteration's alpha; then p = z + beta p
 *   product     w = A p, and p.w
 *   update      r -= alpha w; then z = M r, kept in w; r.z and r.r
 *
 * Moving x late and keeping z in w leave two passes over memory, since the host runs the direction
 * just ahead of the product, while p is in the cache.
 *
 * Two general kernels serve the preconditioners and the pipelined method: `apply` and `combine`. */
#pragma once

#include "cg/engine/matrix.h"
#include <partita/exact.h>

/* Each reaches to the end of the last block; p also has its ghosts, and a margin for the band. */
typedef struct {
  double *x, *r, *p, *w;
  const double *b, *preconditioner;
} pt_cg_vectors;

/* What becomes of a product A x:
 *
 *   without b         to = A x
 *   without factors   to = b + weight A x
 *   else              to = x + momentum (x - previous) + weight factors (b - A x)
 *
 * `previous` is 0 if it is NULL. `to` may be any of the others but x. */
typedef struct {
  double *to;
  const double *x, *b, *factors, *previous;
  double weight, momentum;
} pt_cg_use;

PT_CG_INLINE double pt_cg_used(const pt_cg_use *use, int64_t i, double product) {
  if (!use->b) return product;
  if (!use->factors) return fma(use->weight, product, use->b[i]);
  const double x = use->x[i], stride = use->previous ? x - use->previous[i] : x;
  return fma(use->weight * use->factors[i], use->b[i] - product, fma(use->momentum, stride, x));
}

/* to = a factors x + y, where `factors` and y may be NULL. */
typedef struct {
  double *to;
  double a;
  const double *x, *y, *factors;
} pt_cg_term;

PT_CG_INLINE double pt_cg_term_at(const pt_cg_term *term, int64_t i) {
  const double x = term->factors ? term->factors[i] * term->x[i] : term->x[i];
  return term->y ? fma(term->a, x, term->y[i]) : term->a * x;
}

enum { PT_CG_MAX_TERMS = 9, PT_CG_MAX_DOTS = 3 };

/* Terms in their order, and then dot products, in one pass over memory. */
typedef struct {
  int term_count, dot_count;
  pt_cg_term terms[PT_CG_MAX_TERMS];
  const double *dots[PT_CG_MAX_DOTS][2];
} pt_cg_combination;

typedef struct {
  int device;
  const pt_cg_matrix *matrix, *there; /* for the host to read, and for the device */
  pt_cg_vectors vectors;
  double alpha, beta;
  bool measures_z; /* the update gives z.z in place of r.r */
  bool backwards;  /* a hint for `interior` */
  const pt_cg_use *use;
  const pt_cg_combination *combination;
  pt_exact *sums;
} pt_cg_arguments;

typedef void pt_cg_kernel(const pt_cg_arguments *arguments);

typedef struct {
  bool fuses_direction; /* `direction` covers only the sent blocks, and `interior` the rest */
  pt_cg_kernel *direction;
  pt_cg_kernel *interior, *boundary; /* the product; both add to sums[0] */
  pt_cg_kernel *update;              /* adds r.z to sums[0], and r.r to sums[1] */
  pt_cg_kernel *residual;            /* r = b - A p */
  pt_cg_kernel *apply_interior, *apply_boundary;
  pt_cg_kernel *combine; /* adds each dot product to its own sum */
} pt_cg_kernels;

extern const pt_cg_kernels pt_cg_device_kernels;
