/* Symmetric positive definite test matrices. Every rank makes the whole of each, in test memory. */
#pragma once

#include <partita/cg.h>

#include "support/harness.h"

/* Random couplings along the given diagonals above the main one, each present with a chance of
 * `fill`, plus `strays` anywhere, plus `dense` rows that couple to every other row. Each of the
 * `nodes` has `unknowns` rows with the same columns; 0 gives a node 1 to 4. */
typedef struct {
  int64_t nodes, unknowns;
  int64_t offsets[16]; /* ended by 0 */
  double fill;
  int64_t strays, dense;
  bool thinned; /* a quarter of the entries are left out, so a node's rows differ a little */
  bool rounded; /* mirror entries differ in their last bit */
} matrix_recipe;

pt_csr make_matrix(const matrix_recipe *recipe);

/* This rank's rows under an uneven cut, in which the last of several ranks has none. */
pt_csr rows_of_rank(const pt_context *ctx, const pt_csr *whole, int64_t *first);

/* One fma chain for each row. */
void multiply_plainly(const pt_csr *whole, const double *x, double *y);

double *random_vector(int64_t count);
