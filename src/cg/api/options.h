#pragma once

#include <partita/cg.h>

/* Collective. Checks the options of a solver, and fills in the defaults. */
pt_status pt_cg_read_options(pt_context *ctx, const pt_cg_options *given, pt_cg_options *options);
