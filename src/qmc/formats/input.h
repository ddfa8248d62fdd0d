/* QMCPACK's XML input, with the files that it names. */
#pragma once

#include "qmc/model/input.h"

/* Collective. It checks all of the input, and counts walkers as for `ranks`. Destroy it after a
 * failure too. */
pt_status pt_qmc_input_read(pt_context *ctx, const char *path, int ranks, qmc_input *input);

/* Local. */
void pt_qmc_input_destroy(qmc_input *input);

/* Collective. The wave function with its present parameters, fit for <include>. */
pt_status pt_qmc_write_wavefunction(pt_context *ctx, qmc_input *input, const char *path);
