/* What a matrix must be before CG takes it. Each call is collective, and names the first fault in
 * row order, whatever the number of ranks. */
#pragma once

#include <partita/cg.h>

#include "comm/layout.h"

/* Row starts that rise, columns in range, and finite values. Finds whether columns rise too. */
pt_status pt_cg_check_entries(pt_context *ctx, const pt_layout *layout, const pt_csr *matrix,
                              bool *sorted);

/* In powers of two: midway between the least and the greatest diagonal entry, and from one to the
 * other. 2^middle and its inverse are both normal numbers. */
typedef struct {
  int middle, spread;
} pt_cg_diagonal_range;

/* For sorted rows: symmetry to rounding, then a positive diagonal. */
pt_status pt_cg_check_symmetric_positive(pt_context *ctx, const pt_layout *layout,
                                         const pt_csr *matrix, pt_cg_diagonal_range *range);

/* For a matrix that is taken as it is: the range of the diagonal's magnitudes other than 0. */
pt_cg_diagonal_range pt_cg_survey_diagonal(pt_context *ctx, const pt_layout *layout,
                                           const pt_csr *matrix);
