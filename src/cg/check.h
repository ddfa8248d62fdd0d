/* What a matrix must be before CG takes it. Each call is collective, and names the first fault in
 * row order, whatever the number of ranks. */
#pragma once

#include <partita/cg.h>

#include "comm/layout.h"

/* Row starts that rise, columns in range, and finite values. Finds whether columns rise too. */
pt_status pt_cg_check_entries(pt_context *ctx, const pt_layout *layout, const pt_csr *matrix,
                              bool *sorted);

/* For sorted rows: symmetry to rounding, then a positive diagonal. Gives the power of two that
 * lies midway between the least and the greatest diagonal entry. */
pt_status pt_cg_check_symmetric_positive(pt_context *ctx, const pt_layout *layout,
                                         const pt_csr *matrix, int *exponent);
