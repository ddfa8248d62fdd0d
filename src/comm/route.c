#include "comm/route.h"

#include <string.h>

#include "base/integers.h"
#include "comm/collective.h"

void pt_route_add(pt_route *route, int rank, const void *record) {
  if (route->status == PT_OK)
    route->status = pt_list_append(&route->records, record, route->record_size);
  if (route->status == PT_OK) route->status = PT_APPEND(&route->ranks, rank);
}

/* A rank that records go to, or come from. Nothing here grows with the others. */
typedef struct {
  int64_t rank, count;
  int64_t end; /* of its outgoing records */
} peer;

typedef struct {
  pt_list to, from; /* of peer, by rank */
  char *sorted;
} plan;

static peer *find_peer(const pt_list *peers, int rank) {
  return (peer *)peers->items +
         pt_count_records_below(peers->items, sizeof(peer), peers->count, rank);
}

static pt_status count_record(pt_list *peers, int rank) {
  peer *at = peers->count ? find_peer(peers, rank) : NULL;
  if (at && at < (peer *)peers->items + peers->count && at->rank == rank) {
    at->count++;
    return PT_OK;
  }
  at = pt_list_extend(peers, 1, sizeof *at);
  if (!at) return PT_ERR_MEMORY;
  for (; at > (peer *)peers->items && at[-1].rank > rank; at--) *at = at[-1];
  *at = (peer){rank, 1};
  return PT_OK;
}

static pt_status sort_by_rank(const pt_route *route, plan *p) {
  const int *ranks = route->ranks.items;
  const size_t size = route->record_size;
  PT_PASS(PT_NEW(p->sorted, route->ranks.count * (int64_t)size));
  for (int64_t k = 0; k < route->ranks.count; k++) PT_PASS(count_record(&p->to, ranks[k]));
  peer *to = p->to.items;
  for (int64_t k = 1; k < p->to.count; k++) to[k].end = to[k - 1].end + to[k - 1].count;
  for (int64_t k = 0; k < route->ranks.count; k++)
    memcpy(p->sorted + (size_t)find_peer(&p->to, ranks[k])->end++ * size,
           (const char *)route->records.items + (size_t)k * size, size);
  return PT_OK;
}

/* Only ranks with something to say exchange messages. A rank enters a non-blocking barrier once its
 * own counts have been received, and listens until the barrier completes. */
static pt_status exchange_counts(pt_context *ctx, plan *p) {
  const int sends = (int)p->to.count;
  pt_status status = PT_OK;
  for (int k = 0; k < sends; k++) {
    const peer *to = (const peer *)p->to.items + k;
    MPI_Issend(&to->count, 1, MPI_INT64_T, (int)to->rank, PT_TAG_ROUTE_COUNT, ctx->comm,
               &ctx->requests[k]);
    pt_count_sent(ctx, sizeof to->count);
  }
  MPI_Request *barrier = &ctx->requests[sends];
  for (int all_received = 0, finished = 0; !finished;) {
    int arrived = 0;
    MPI_Status sender;
    MPI_Iprobe(MPI_ANY_SOURCE, PT_TAG_ROUTE_COUNT, ctx->comm, &arrived, &sender);
    if (arrived) {
      peer from = {sender.MPI_SOURCE};
      MPI_Recv(&from.count, 1, MPI_INT64_T, sender.MPI_SOURCE, PT_TAG_ROUTE_COUNT, ctx->comm,
               MPI_STATUS_IGNORE);
      if (status == PT_OK) status = PT_APPEND(&p->from, from);
    }
    if (all_received) {
      MPI_Test(barrier, &finished, MPI_STATUS_IGNORE);
    } else {
      MPI_Testall(sends, ctx->requests, &all_received, MPI_STATUSES_IGNORE);
      if (all_received) MPI_Ibarrier(ctx->comm, barrier);
    }
  }
  pt_list_sort(&p->from, sizeof(peer), pt_compare_int64);
  return status;
}

static pt_status make_room(const pt_context *ctx, pt_route *route, const pt_list *from) {
  int64_t count = 0;
  for (int64_t k = 0; k < from->count; k++) count += ((const peer *)from->items)[k].count;
  if (count > INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT, "rank %d would receive %" PRId64 " records; use more ranks",
                   ctx->rank, count);
  return pt_list_extend(&route->received, count, route->record_size) ? PT_OK : PT_ERR_MEMORY;
}

static void exchange_records(pt_context *ctx, pt_route *route, const plan *p) {
  const size_t size = route->record_size;
  MPI_Datatype record = pt_item_type(size);
  MPI_Request *request = ctx->requests;
  char *inbox = route->received.items;
  for (int64_t k = 0; k < p->from.count; k++) {
    const peer from = ((const peer *)p->from.items)[k];
    MPI_Irecv(inbox, (int)from.count, record, (int)from.rank, PT_TAG_ROUTE, ctx->comm, request++);
    inbox += (size_t)from.count * size;
  }
  for (int64_t k = 0; k < p->to.count; k++) {
    const peer to = ((const peer *)p->to.items)[k];
    MPI_Isend(p->sorted + (size_t)(to.end - to.count) * size, (int)to.count, record, (int)to.rank,
              PT_TAG_ROUTE, ctx->comm, request++);
    if (to.rank != ctx->rank) pt_count_sent(ctx, (size_t)to.count * size);
  }
  MPI_Waitall((int)(request - ctx->requests), ctx->requests, MPI_STATUSES_IGNORE);
  MPI_Type_free(&record);
}

pt_status pt_route_exchange(pt_context *ctx, pt_route *route, pt_status status) {
  plan p = {0};
  route->received.count = 0;
  if (status == PT_OK) status = route->status;
  if (status == PT_OK) status = sort_by_rank(route, &p);
  /* The agreements also keep one exchange's counts from being taken for the next one's. */
  PT_TRY(pt_agree(ctx, status));
  status = exchange_counts(ctx, &p);
  PT_TRY(pt_agree(ctx, status == PT_OK ? make_room(ctx, route, &p.from) : status));
  exchange_records(ctx, route, &p);
done:
  route->records.count = route->ranks.count = 0;
  pt_list_free(&p.to);
  pt_list_free(&p.from);
  pt_free(p.sorted);
  return status;
}

void pt_route_clear(pt_route *route) {
  pt_list_free(&route->received);
  pt_list_free(&route->records);
  pt_list_free(&route->ranks);
}

pt_status pt_route_create(pt_context *ctx, size_t record_size, pt_route **out) {
  *out = NULL;
  if (!pt_all_same(ctx, record_size) || record_size == 0 || record_size > INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT,
                   "the size of a record is wrong; give all ranks the same, from 1 to %d",
                   INT32_MAX);
  pt_route *route = NULL;
  const pt_status status = pt_agree(ctx, PT_NEW(route, 1));
  if (status == PT_OK) route->record_size = record_size, *out = route;
  else pt_free(route);
  return status;
}

void pt_route_destroy(pt_route *route) {
  if (route) pt_route_clear(route);
  pt_free(route);
}

pt_status pt_route_deliver(pt_context *ctx, pt_route *route, const void **records, int64_t *count) {
  const int *ranks = route->ranks.items;
  pt_status status = PT_OK;
  for (int64_t k = 0; k < route->ranks.count && status == PT_OK; k++)
    if (ranks[k] < 0 || ranks[k] >= ctx->ranks)
      status = PT_FAIL(PT_ERR_INPUT, "a record is for rank %d; give one from 0 to %d", ranks[k],
                       ctx->ranks - 1);
  status = pt_route_exchange(ctx, route, status);
  *records = route->received.items, *count = status == PT_OK ? route->received.count : 0;
  return status;
}
