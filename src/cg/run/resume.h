/* cg's part in a checkpoint. All calls are collective. */
#pragma once

#include "cg/api/solver.h"
#include "io/checkpoint.h"

/* A hash of the matrix, b, the guess and the options that decide the iterates. */
uint64_t pt_cg_hash_problem(const pt_cg *cg, const double *b, const double *x,
                            const pt_cg_solve_options *options);

/* The recurrence and its vectors, between two iterations. */
pt_status pt_cg_save(pt_cg *cg, pt_snapshot *shot);
pt_status pt_cg_restore(pt_cg *cg, pt_snapshot *shot);
