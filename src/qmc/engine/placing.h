/* Where the first walkers start. */
#pragma once

#include "qmc/model/ensemble.h"
#include "qmc/model/input.h"

/* Collective. At the input's positions, or else at random: about the ions, or evenly in the cell.
 */
pt_status pt_qmc_place_walkers(pt_context *ctx, const qmc_input *input, uint64_t key, int64_t count,
                               qmc_ensemble *ensemble);
