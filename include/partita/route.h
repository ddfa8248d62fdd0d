/* Sends records to ranks that need not know what is coming. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct pt_route pt_route;

/** Collective. For records of `record_size` bytes, in the host's memory. On failure `*out` is NULL.
 */
PT_API pt_status pt_route_create(pt_context *ctx, size_t record_size, pt_route **out);

/** Local. Accepts NULL. */
PT_API void pt_route_destroy(pt_route *route);

/** Local, and from one thread at a time. Copies a record for `rank`, which may be this one. A
 * failure shows at the delivery. */
PT_API void pt_route_add(pt_route *route, int rank, const void *record);

/** Collective. Gives the records for this rank that were added since the last delivery, by sender
 * and then in the order of adding. They last until the next. After a failure, destroy the route. */
PT_API pt_status pt_route_deliver(pt_context *ctx, pt_route *route, const void **records,
                                  int64_t *count);

#ifdef __cplusplus
}
#endif
