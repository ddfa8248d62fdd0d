#include "comm/collective.h"

pt_status(pt_agree)(pt_context *ctx, pt_status status) {
  int first = status == PT_OK ? ctx->ranks : ctx->rank;
  MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ctx->comm);
  pt_count_sent(ctx, sizeof first);
  if (first == ctx->ranks) return PT_OK;

  struct {
    pt_status status;
    char message[PT_MESSAGE_SIZE];
  } failure = {.status = status};
  snprintf(failure.message, sizeof failure.message, "%s", pt_error_message());
  MPI_Bcast(&failure, sizeof failure, MPI_BYTE, first, ctx->comm);
  return PT_FAIL(failure.status, "%s", failure.message);
}

void pt_broadcast(pt_context *ctx, void *data, size_t bytes) {
  MPI_Bcast(data, (int)bytes, MPI_BYTE, 0, ctx->comm);
  if (ctx->rank == 0) pt_count_sent(ctx, bytes);
}

int64_t pt_total(pt_context *ctx, int64_t mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_UINT64_T, MPI_SUM, ctx->comm);
  pt_count_sent(ctx, sizeof mine);
  return mine;
}

int64_t pt_total_before(pt_context *ctx, int64_t mine) {
  int64_t up_to_mine = 0;
  MPI_Scan(&mine, &up_to_mine, 1, MPI_INT64_T, MPI_SUM, ctx->comm);
  pt_count_sent(ctx, sizeof mine);
  return up_to_mine - mine;
}

bool pt_any(pt_context *ctx, bool mine) { return pt_total(ctx, mine) > 0; }

double pt_largest(pt_context *ctx, double mine) {
  MPI_Allreduce(MPI_IN_PLACE, &mine, 1, MPI_DOUBLE, MPI_MAX, ctx->comm);
  pt_count_sent(ctx, sizeof mine);
  return mine;
}

static void reduce(pt_context *ctx, int64_t *items, int count, MPI_Op operation) {
  if (ctx->ranks > 1) MPI_Allreduce(MPI_IN_PLACE, items, count, MPI_INT64_T, operation, ctx->comm);
  pt_count_sent(ctx, (size_t)count * sizeof *items);
}

void pt_totals(pt_context *ctx, int64_t *items, int count) { reduce(ctx, items, count, MPI_SUM); }
void pt_maxima(pt_context *ctx, int64_t *items, int count) { reduce(ctx, items, count, MPI_MAX); }

bool pt_all_same(pt_context *ctx, uint64_t mine) {
  uint64_t ones_and_zeros[] = {mine, ~mine};
  MPI_Allreduce(MPI_IN_PLACE, ones_and_zeros, 2, MPI_UINT64_T, MPI_BOR, ctx->comm);
  pt_count_sent(ctx, sizeof ones_and_zeros);
  return (ones_and_zeros[0] & ones_and_zeros[1]) == 0;
}
