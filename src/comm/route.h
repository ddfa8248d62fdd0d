/* Sends records to their new owners, who need not know what is coming. */
#pragma once

#include <partita/route.h>

#include "base/memory.h"
#include "comm/context.h"

/* Starts as {.record_size = ...}. */
struct pt_route {
  size_t record_size;
  pt_list received; /* by the last exchange: in order of sender, then of adding */
  pt_list records, ranks;
  pt_status status; /* sticky, so that adding needs no check */
};

/* Collective. Delivers what was added since the last exchange. First it agrees on `status`, that of
 * the local work which led up to it. */
pt_status pt_route_exchange(pt_context *ctx, pt_route *route, pt_status status);

void pt_route_clear(pt_route *route);
