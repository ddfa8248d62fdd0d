#include <partita/digest.h>

#include "comm/context.h"
#include "numeric/bits.h"

void pt_digest_add(pt_digest *digest, uint64_t field, int64_t first_id, const double *values,
                   int64_t count) {
  const uint64_t first_key = pt_mix(field + 1) + (uint64_t)first_id;
  for (int64_t k = 0; k < count; k++) {
    const uint64_t key = pt_mix(first_key + (uint64_t)k), bits = pt_bits_of(values[k]);
    digest->halves[0] += pt_mix(key ^ bits);
    digest->halves[1] += pt_mix(~key + pt_mix(bits));
  }
}

void pt_digest_finish(pt_context *ctx, pt_digest digest, char text[PT_DIGEST_TEXT_SIZE]) {
  MPI_Allreduce(MPI_IN_PLACE, digest.halves, 2, MPI_UINT64_T, MPI_SUM, ctx->comm);
  pt_count_sent(ctx, sizeof digest);
  snprintf(text, PT_DIGEST_TEXT_SIZE, "%016" PRIx64 "%016" PRIx64, digest.halves[0],
           digest.halves[1]);
}
