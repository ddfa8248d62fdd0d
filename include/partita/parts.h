/* A part is one of a rank's devices or, without any, one of its threads. It has its own items and
 * memory. Each rank numbers its parts from 0. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Local. How many parts this rank has. */
PT_API int pt_part_count(const pt_context *ctx);

/** Work on one part. It may launch kernels there, makes no collective call, and waits for no other
 * part. It fails through pt_fail. */
typedef pt_status pt_part_task(void *user, int part);

/** Collective. Runs `task` on all parts, at once as far as OpenMP grants threads. Gives the status
 * and message of the lowest part that failed, on any rank. */
PT_API pt_status pt_parts_run(pt_context *ctx, pt_part_task *task, void *user);

/** Collective. Gives every rank the status and message of the lowest rank that failed. Local work
 * that can fail ends here, so that no rank goes on alone. It costs one small reduction. */
PT_API pt_status pt_agree(pt_context *ctx, pt_status status);

#ifdef __cplusplus
}
#endif
