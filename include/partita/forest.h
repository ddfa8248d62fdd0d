/* Linear systems whose graphs are trees, such as the cable equations of neurons. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** How nodes are dealt out to lanes. All orderings give the same bits. */
typedef enum {
  PT_ORDERING_AUTO = 0, /**< whichever of the two is faster in a trial */
  PT_ORDERING_CELL = 1, /**< a tree for each lane, with trees sorted by size */
  PT_ORDERING_WARP = 2, /**< a balanced group of trees for each 32 lanes */
} pt_ordering;

/** How well an ordering fills warps of 32 lanes. The caller sets `size`, through the macro. */
typedef struct {
  size_t size;
  int64_t nodes, warps;
  int64_t cycles;             /**< in which a warp takes up to 32 nodes at once */
  int64_t idle_lanes;         /**< over all cycles */
  int64_t scattered_reads;    /**< of a parent that does not follow that of the lane before */
  int64_t sibling_collisions; /**< nodes that share a parent with another of their cycle */
  double balance;             /**< the mean warp's cycles over the longest's */
} pt_ordering_figures;
#define PT_ORDERING_FIGURES() ((pt_ordering_figures){.size = sizeof(pt_ordering_figures)})

/** One rank's trees, spread over its devices or threads. */
typedef struct pt_forest pt_forest;

/** Local. A node's parent is an earlier node, or -1 for a root. On failure `*out` is NULL. */
PT_API pt_status pt_forest_create(pt_context *ctx, int64_t nodes, const int64_t *parents,
                                  pt_ordering ordering, pt_forest **out);

/** Local. Solves A x = b without pivoting, which suits a diagonally dominant A. For node i with
 * parent p, `lower[i]` is A[i][p] and `upper[i]` is A[p][i]; those of a root are not read. `x` may
 * be `b`. Fails with PT_ERR_NOT_FINITE if x is not finite. */
PT_API pt_status pt_forest_solve(pt_forest *forest, const double *diagonal, const double *lower,
                                 const double *upper, const double *b, double *x);

/** Local. Accepts NULL. */
PT_API void pt_forest_destroy(pt_forest *forest);

#ifdef __cplusplus
}
#endif
