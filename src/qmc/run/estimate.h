/* The mean of a correlated series of blocks, and its error. */
#pragma once

#include <partita/qmc.h>

typedef struct {
  double energy, square, weight;
} qmc_block;

/* Local. Sets the energy, the error, the variance and what goes with them, from `series->blocks`
 * blocks. The first `warmup` are dropped, and more if they stand out. */
void pt_qmc_estimate(const qmc_block *blocks, int64_t warmup, pt_qmc_series *series);
