/* Exact sums over all parts: kernels add into their part's accumulators, and only the total is
 * rounded. The result does not depend on how the terms were shared out. A sum takes up to
 * 2^31 terms over all parts. */
#pragma once

#include "comm/context.h"
#include "numeric/exact.h"

typedef struct pt_sums pt_sums;

/* Local. Gives each of this rank's parts `capacity` accumulators, at zero. */
pt_status pt_sums_create(pt_context *ctx, int parts, int capacity, pt_sums **out);

/* Local. The same for one part that is on the host, whatever devices there are. */
pt_status pt_sums_create_on_host(pt_context *ctx, int capacity, pt_sums **out);

void pt_sums_destroy(pt_sums *sums);

/* Local. A part's accumulators, where that part lives. */
pt_exact *pt_sums_of(const pt_sums *sums, int part);

/* Collective. Totals the first `count` accumulators, and sets them back to zero. If a transfer has
 * failed anywhere the totals are NaN, so that every rank leaves its loop. */
void pt_sums_finish(pt_sums *sums, int count, double *totals);

/* Collective. The same in two steps, with other work between them while the ranks' shares travel.
 */
void pt_sums_start(pt_sums *sums, int count);
void pt_sums_wait(pt_sums *sums, double *totals);
