/* Takes a caller's vectors to the parts and back. */
#pragma once

#include "cg/api/solver.h"

/* Local. Refuses NULL on a rank that has rows. */
pt_status pt_cg_check_present(const pt_cg *cg, const double *values, const char *name);

/* Local. The same, and raises `largest` to the greatest magnitude. */
pt_status pt_cg_check_finite(const pt_cg *cg, const double *values, const char *name,
                             double *largest);

/* Collective. Each multiplies by 2^exponent. The second says whether every digit survived on this
 * rank. */
void pt_cg_take_in(pt_cg *cg, const double *values, int exponent, const pt_cg_vector *vector);
bool pt_cg_hand_out(pt_cg *cg, const pt_cg_vector *vector, int exponent, double *values);

/* Collective. The same for what is in cg->transit already. */
bool pt_cg_hand_out_transit(pt_cg *cg, int exponent, double *values);

/* Local. Ends any iteration, and returns to the solver's own preconditioner. */
void pt_cg_reset(pt_cg *cg);

/* Local. Also clears all vectors. */
void pt_cg_clear(pt_cg *cg);
