#include "comm/route.h"

#include <string.h>

#include "comm/collective.h"

void pt_route_add(pt_route *route, int rank, const void *record) {
  if (route->status == PT_OK)
    route->status = pt_list_append(&route->records, record, route->record_size);
  if (route->status == PT_OK) route->status = PT_APPEND(&route->ranks, rank);
}

/* For each rank: how many records go to it and come from it, and where the outgoing ones end. */
typedef struct {
  int64_t to, from, end;
} peer;

static void sort_by_rank(const pt_context *ctx, const pt_route *route, peer *peers, char *sorted) {
  const int *ranks = route->ranks.items;
  const size_t size = route->record_size;
  for (int64_t k = 0; k < route->ranks.count; k++) peers[ranks[k]].to++;
  for (int rank = 1; rank < ctx->ranks; rank++)
    peers[rank].end = peers[rank - 1].end + peers[rank - 1].to;
  for (int64_t k = 0; k < route->ranks.count; k++)
    memcpy(sorted + (size_t)peers[ranks[k]].end++ * size,
           (const char *)route->records.items + (size_t)k * size, size);
}

/* Only ranks with something to say exchange messages. A rank enters a non-blocking barrier once its
 * own counts have been received, and listens until the barrier completes. */
static void exchange_counts(pt_context *ctx, peer *peers) {
  int sends = 0;
  for (int rank = 0; rank < ctx->ranks; rank++) {
    if (peers[rank].to == 0) continue;
    MPI_Issend(&peers[rank].to, 1, MPI_INT64_T, rank, PT_TAG_ROUTE_COUNT, ctx->comm,
               &ctx->requests[sends++]);
    pt_count_sent(ctx, sizeof peers[rank].to);
  }
  MPI_Request *barrier = &ctx->requests[sends];
  for (int all_received = 0, finished = 0; !finished;) {
    int arrived = 0;
    MPI_Status sender;
    MPI_Iprobe(MPI_ANY_SOURCE, PT_TAG_ROUTE_COUNT, ctx->comm, &arrived, &sender);
    if (arrived)
      MPI_Recv(&peers[sender.MPI_SOURCE].from, 1, MPI_INT64_T, sender.MPI_SOURCE,
               PT_TAG_ROUTE_COUNT, ctx->comm, MPI_STATUS_IGNORE);
    if (all_received) {
      MPI_Test(barrier, &finished, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(sends, ctx->requests, &all_received, MPI_STATUSES_IGNORE);
      if (all_received) MPI_Ibarrier(ctx->comm, barrier);
    }
  }
}

static pt_status make_room(const pt_context *ctx, pt_route *route, const peer *peers) {
  int64_t count = 0;
  for (int rank = 0; rank < ctx->ranks; rank++) count += peers[rank].from;
  if (count > INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT, "rank %d would receive %" PRId64 " records; use more ranks",
                   ctx->rank, count);
  return pt_list_extend(&route->received, count, route->record_size) ? PT_OK : PT_ERR_MEMORY;
}

static void exchange_records(pt_context *ctx, pt_route *route, const peer *peers,
                             const char *sorted) {
  const size_t size = route->record_size;
  MPI_Datatype record = pt_item_type(size);
  MPI_Request *request = ctx->requests;
  char *inbox = route->received.items;
  for (int rank = 0; rank < ctx->ranks; rank++) {
    const peer other = peers[rank];
    if (other.from)
      MPI_Irecv(inbox, (int)other.from, record, rank, PT_TAG_ROUTE, ctx->comm, request++);
    if (other.to)
      MPI_Isend(sorted + (size_t)(other.end - other.to) * size, (int)other.to, record, rank,
                PT_TAG_ROUTE, ctx->comm, request++);
    if (rank != ctx->rank) pt_count_sent(ctx, (size_t)other.to * size);
    inbox += (size_t)other.from * size;
  }
  MPI_Waitall((int)(request - ctx->requests), ctx->requests, MPI_STATUSES_IGNORE);
  MPI_Type_free(&record);
}

pt_status pt_route_exchange(pt_context *ctx, pt_route *route, pt_status status) {
  peer *peers = NULL;
  char *sorted = NULL;
  route->received.count = 0;
  if (status == PT_OK) status = route->status;
  if (status == PT_OK) status = PT_NEW(peers, ctx->ranks);
  if (status == PT_OK) status = PT_NEW(sorted, route->ranks.count * (int64_t)route->record_size);
  /* The agreements also keep one exchange's counts from being taken for the next one's. */
  PT_TRY(pt_agree(ctx, status));
  sort_by_rank(ctx, route, peers, sorted);
  exchange_counts(ctx, peers);
  PT_TRY(pt_agree(ctx, make_room(ctx, route, peers)));
  exchange_records(ctx, route, peers, sorted);
done:
  route->records.count = route->ranks.count = 0;
  pt_free(peers);
  pt_free(sorted);
  return status;
}

void pt_route_destroy(pt_route *route) {
  pt_list_free(&route->received);
  pt_list_free(&route->records);
  pt_list_free(&route->ranks);
}
