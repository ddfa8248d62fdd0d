/* Smoothed aggregation multigrid. With one level it is Chebyshev's polynomial preconditioner.
 *
 * It is built on the host, rank by rank, and applied where the parts live. No step depends on the
 * cut: choices go by global ids, and sums run in their order. */
#pragma once

#include "cg/engine/operator.h"

enum { PT_CG_MOST_LEVELS = 24 };

typedef struct {
  const pt_cg_operator *matrix;
  pt_layout layout;   /* below the finest level, like the next */
  pt_cg_operator own; /* the matrix; or on the coarsest level its inverse, if it is small */
  bool is_inverted;
  pt_cg_operator restriction, prolongation; /* to the next level, and from it */
  double low, high;                         /* the eigenvalues of D^-1 A that the smoother damps */
  pt_cg_vector b, x[2], residual;
} pt_cg_level;

typedef struct {
  int level_count, degree;
  int64_t coarse_nonzeros;
  pt_cg_level levels[PT_CG_MOST_LEVELS];
} pt_cg_multigrid;

/* Parts are cut at multiples of this, which splits neither a block nor a node. */
static inline int64_t pt_cg_grain(int64_t block_rows, int64_t block_size) {
  int64_t grain = block_rows;
  while (grain % block_size) grain += block_rows;
  return grain;
}

/* Collective. `matrix` holds `rows` times `scale`, and outlives the result. `near_null` is
 * [row][vector], or NULL. Destroy the result after a failure too. */
pt_status pt_cg_multigrid_create(const pt_cg_operator *matrix, const pt_cg_rank_rows *rows,
                                 double scale, const double *near_null, pt_cg_multigrid **out);
void pt_cg_multigrid_destroy(pt_cg_multigrid *multigrid);

/* Collective. One V-cycle from 0, for two vectors that are not the same. */
void pt_cg_multigrid_cycle(const pt_cg_multigrid *multigrid, const pt_cg_vector *r,
                           const pt_cg_vector *z);

/* Local. */
void pt_cg_multigrid_clear(const pt_cg_multigrid *multigrid);
