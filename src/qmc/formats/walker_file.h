/* QMCPACK's config.h5: the walkers' positions and weights. */
#pragma once

#include "comm/context.h"
#include "qmc/model/ensemble.h"

/* Local. Refuses a file for another number of electrons. */
pt_status pt_qmc_count_stored_walkers(const char *path, int32_t electrons, int64_t *count);

/* Collective. `total` is that count. */
pt_status pt_qmc_read_walkers(pt_context *ctx, const char *path, int64_t total,
                              qmc_ensemble *ensemble);

/* Collective. The file appears whole or not at all. */
pt_status pt_qmc_write_walkers(pt_context *ctx, const char *path, int64_t blocks,
                               const qmc_ensemble *ensemble);
