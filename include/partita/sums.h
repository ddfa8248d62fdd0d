/* Sums over all parts without rounding, and so the same however the terms were shared out. Kernels
 * add with PT_SUM of partita/loops.h. One sum takes under 2^31 terms from each part. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_sums pt_sums;
typedef struct pt_exact pt_exact;

/** Collective. Gives each part `capacity` accumulators, at zero. On failure `*out` is NULL. */
PT_API pt_status pt_sums_create(pt_context *ctx, int capacity, pt_sums **out);

/** Local. Accepts NULL. */
PT_API void pt_sums_destroy(pt_sums *sums);

/** Local. A part's accumulators, in that part's memory. */
PT_API pt_exact *pt_sums_of(const pt_sums *sums, int part);

/** Collective. Totals the first `count` accumulators, rounds each once, and
 * sets them back to zero. A total is NaN past the capacity, if a term was not finite, or if a
 * transfer has failed anywhere. */
PT_API void pt_sums_finish(pt_sums *sums, int count, double *totals);

#ifdef __cplusplus
}
#endif
