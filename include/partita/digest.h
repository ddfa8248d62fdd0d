/* A hash of values that are spread over ranks. Each is hashed with its global id and the hashes
 * are added, so it depends on the global order and not on who holds what. It finds accidents, and
 * is no defence against intent. */
#pragma once

#include <partita/context.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { PT_DIGEST_TEXT_SIZE = 33 };

/** Starts as {0}. */
typedef struct {
  uint64_t halves[2];
} pt_digest;

/** Local. Adds the host's values with ids first_id, first_id + 1 and so on, of one field of a
 * state. */
PT_API void pt_digest_add(pt_digest *digest, uint64_t field, int64_t first_id, const double *values,
                          int64_t count);

/** Collective. Writes the digest of all ranks' values in hexadecimal. */
PT_API void pt_digest_finish(pt_context *ctx, pt_digest digest, char text[PT_DIGEST_TEXT_SIZE]);

#ifdef __cplusplus
}
#endif
