/* All kernels of a batch, in the precision that scalars.h has chosen. */
#pragma once

#include "qmc/batch/jastrow_items.h"
#include "qmc/batch/table_items.h"

#define ALL_KERNELS                                                                                \
  {                                                                                                \
    sizeof(number), {                                                                              \
      [QMC_SET_POSITIONS] = IN_PRECISION(set_position),                                            \
      [QMC_GET_POSITIONS] = IN_PRECISION(get_position), [QMC_SET_IONS] = IN_PRECISION(set_ion),    \
      [QMC_FILL_TABLE] = IN_PRECISION(fill_table_row),                                             \
      [QMC_PROPOSE] = IN_PRECISION(propose_piece), [QMC_ACCEPT] = IN_PRECISION(accept_entry),      \
      [QMC_FOLD] = IN_PRECISION(fold_entry), [QMC_FIND_NEAREST] = IN_PRECISION(find_nearest),      \
      [QMC_TRACE_CURVE] = IN_PRECISION(trace_curve), [QMC_SUM_PAIRS] = IN_PRECISION(sum_pairs),    \
      [QMC_PROBE] = IN_PRECISION(probe), [QMC_PROBE_LISTED] = IN_PRECISION(probe_listed),          \
      [QMC_DIFFERENTIATE] = IN_PRECISION(differentiate)                                            \
    }                                                                                              \
  }
