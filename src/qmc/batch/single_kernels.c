/* Compiled for each vector unit, and once more for the devices. */
#define QMC_IN_SINGLE
#include "qmc/batch/all_items.h"

const qmc_batch_kernels PT_PER_UNIT(pt_qmc_single_kernels) = ALL_KERNELS;
