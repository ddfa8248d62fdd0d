/* The stages that make the next level from one level's matrix. All are collective. Free what they
 * give after a failure too. */
#pragma once

#include "cg/engine/operator.h"
#include "cg/multigrid/sparse.h"

/* A level, as the stages see it. */
typedef struct {
  pt_cg_sparse matrix;
  double scale;            /* multiplies every value */
  pt_cg_numbering columns; /* of its own rows */
  int64_t block_size;
  int64_t null_count;      /* or 0 for a constant in each unknown of a node */
  const double *near_null; /* [row][vector] */
  double greatest;         /* no eigenvalue of D^-1 A should be above it */
} pt_cg_fine;

/* Sets `greatest`. `stored` is the same matrix. */
pt_status pt_cg_bound_spectrum(const pt_cg_operator *stored, pt_cg_fine *fine);

/* Starts as {0}. */
typedef struct {
  int64_t total;
  int64_t *of_node; /* or -1 for a node that the smoother can solve alone */
  bool *is_weak;    /* for each entry of a matrix that is coarsened for one constant; else NULL */
} pt_cg_aggregates;

pt_status pt_cg_aggregate(const pt_cg_fine *fine, pt_cg_aggregates *aggregates);

/* Unknowns that an aggregate has on the next level. */
static inline int64_t pt_cg_coarse_block_size(const pt_cg_fine *fine) {
  return fine->null_count ? fine->null_count : fine->block_size;
}

/* Gives the prolongation P, and the coarse near-null vectors if there are fine ones. */
pt_status pt_cg_prolongation(const pt_cg_fine *fine, const pt_cg_aggregates *aggregates,
                             const pt_layout *coarse, bool smooths, pt_cg_csr *p,
                             double **near_null);

/* Gives R A P; or leaves it {0} if a sample shows that it would have over `most` entries. */
pt_status pt_cg_galerkin(const pt_cg_fine *fine, const pt_cg_sparse *r, const pt_cg_sparse *p,
                         double most, pt_cg_csr *product);

/* Gives the rows of a small matrix's inverse; of a singular one, those of a definite stand-in. */
pt_status pt_cg_invert(const pt_cg_fine *fine, pt_cg_csr *inverse);

/* Gives a row for each node, with the sum of the magnitudes in each block. */
pt_status pt_cg_condense(const pt_cg_fine *fine, pt_cg_csr *nodes);
