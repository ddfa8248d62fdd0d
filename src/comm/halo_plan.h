/* What halo_plan.c or halo_offer.c works out, and halo.c carries out. */
#pragma once

#include "base/memory.h"
#include "comm/halo.h"
#include "comm/route.h"

/* One message between a local part and another part. */
typedef struct pt_link {
  int part, peer, peer_rank; /* `part` is local, `peer` global */
  int count;
  int64_t at;                   /* in the part's outbox, or among its ghosts */
  const struct pt_link *source; /* of a receipt from a part on this rank: that part's send */
} pt_link;

/* What a part sends to itself. It follows the ghosts that others send. */
typedef struct {
  int64_t count, from; /* in the outbox */
} pt_kept;

typedef struct {
  pt_place place;
  int64_t owned, ghosts, lower_ghosts;
  int64_t first_receipt, receipts;
  pt_kept kept;
  pt_list sent; /* of int32_t */
  pt_buffer sent_there, outbox;
  double *inbox; /* pinned, for a device; the host receives in place */
  int64_t inbox_capacity;
} pt_halo_part;

struct pt_halo {
  pt_context *ctx;
  int parts, widest;
  pt_halo_part *part;
  /* Of pt_link. Both ends list them by receiving part, then sending part, so one tag is enough. */
  pt_list sends, receipts;
  pt_list requests; /* of MPI_Request */
  pt_route notices;
  pt_timer *timer;
};

/* Local. Gives the planned links their buffers. */
pt_status pt_halo_equip(pt_halo *halo);
