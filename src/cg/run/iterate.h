/* The CG iteration, and when to stop it. */
#pragma once

#include "cg/api/solver.h"

/* Collective. The parts hold x, and b both as b and as r; their other vectors are zero. `options`
 * has its defaults filled in, and max_iterations is the fixed count if there is one. Leaves the
 * last iterate in x, and sets the iterations and the true residual in cg->info. */
pt_status pt_cg_iterate(pt_cg *cg, const pt_cg_solve_options *options);
