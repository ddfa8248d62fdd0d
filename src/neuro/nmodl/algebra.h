/* Linear systems and derivatives whose numbers are expressions. */
#pragma once

#include "neuro/nmodl/graph.h"

typedef struct {
  int size;
  pt_value *entries; /* by rows, each with its right side last */
} pt_system;

/* All zero. */
pt_system pt_system_make(pt_graph *g, int size);

static inline pt_value *pt_system_row(const pt_system *system, int row) {
  return system->entries + (int64_t)row * (system->size + 1);
}

/* Both use the system up, and give its solution. The first pivots on the diagonal, in an order that
 * keeps the system sparse. The second takes the largest pivot of each column. */
const pt_value *pt_solve_sparse(pt_graph *g, pt_system *system);
const pt_value *pt_solve_pivoting(pt_graph *g, pt_system *system);

/* The derivatives by `carried`, for all nodes from it up to `last`. Entry k is that of carried + k.
 */
const pt_value *pt_differentiate(pt_graph *g, pt_value carried, pt_value last);

/* Whether the values are affine in those that a loop carries, of which `first` is the first. */
bool pt_is_affine(pt_graph *g, pt_value first, const pt_value *values, int count);
