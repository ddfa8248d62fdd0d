/* Sends records to their new owners, who need not know what is coming. */
#pragma once

#include "base/memory.h"
#include "comm/context.h"

/* Starts as {.record_size = ...}. */
typedef struct {
  size_t record_size;
  pt_list received; /* by the last exchange: in order of sender, then of adding */
  pt_list records, ranks;
  pt_status status; /* sticky, so that adding needs no check */
} pt_route;

/* Local. `rank` may be this one. */
void pt_route_add(pt_route *route, int rank, const void *record);

/* Collective. Delivers what was added since the last exchange. First it agrees on `status`, that of
 * the local work which led up to it. */
pt_status pt_route_exchange(pt_context *ctx, pt_route *route, pt_status status);

void pt_route_destroy(pt_route *route);
