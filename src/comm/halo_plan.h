/* What halo_plan.c works out and halo.c carries out. */
#pragma once

#include "base/memory.h"
#include "comm/halo.h"

/* One message between a local part and another part. */
typedef struct {
  int part, peer, peer_rank; /* `part` is local, `peer` global */
  int count;
  int64_t at;           /* in the part's outbox, or among its ghosts */
  const double *source; /* of a receipt from a part on this rank: in that part's outbox */
} pt_link;

typedef struct {
  pt_place place;
  int64_t owned, ghosts, lower_ghosts;
  int64_t first_receipt, receipts;
  pt_list sent; /* of int32_t */
  pt_buffer sent_there, outbox;
  double *inbox; /* pinned, for a device; the host receives in place */
} pt_halo_part;

struct pt_halo {
  pt_context *ctx;
  int parts;
  pt_halo_part *part;
  /* Of pt_link. Both ends list them by receiving part, then sending part, so one tag is enough. */
  pt_list sends, receipts;
  MPI_Request *requests;
  pt_timer *timer;
};
