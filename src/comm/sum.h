/* The exact sums' further uses: other parts than the context's, and overlap. */
#pragma once

#include "comm/context.h"
#include <partita/exact.h>
#include <partita/sums.h>

/* Local. Gives each of this rank's parts `capacity` accumulators, at zero. */
pt_status pt_sums_create_for_parts(pt_context *ctx, int parts, int capacity, pt_sums **out);

/* Local. The same for one part that is on the host, whatever devices there are. */
pt_status pt_sums_create_on_host(pt_context *ctx, int capacity, pt_sums **out);

/* Collective. pt_sums_finish in two steps, with other work between them while the ranks' shares
 * travel.
 */
void pt_sums_start(pt_sums *sums, int count);
void pt_sums_wait(pt_sums *sums, double *totals);
