/* Compiled for each vector unit, and once more for the devices. */
#include "qmc/batch/all_items.h"

const qmc_batch_kernels PT_PER_UNIT(pt_qmc_double_kernels) = ALL_KERNELS;
