#include "io/slices.h"

#include "base/integers.h"
#include "comm/collective.h"

typedef struct {
  int64_t begin, end, header_lines;
} body;

/* A slice holds the lines that start in its share of the bytes. */
static pt_status enter_slice(const pt_context *ctx, pt_reader *reader, const char *path,
                             const body *all) {
  const int64_t bytes = all->end - all->begin;
  if (ctx->rank > 0) {
    pt_span rest_of_line;
    PT_PASS(pt_reader_open(reader, path));
    if (reader->stream.bytes != all->end)
      return PT_REFUSE(path, 0, "is another file on rank %d; give all ranks the same", ctx->rank);
    PT_PASS(pt_reader_seek(reader, all->begin + pt_share_start(bytes, ctx->rank, ctx->ranks) - 1));
    PT_PASS(pt_reader_line(reader, &rest_of_line));
  }
  if (ctx->rank < ctx->ranks - 1)
    reader->stop = all->begin + pt_share_start(bytes, ctx->rank + 1, ctx->ranks);
  reader->line = 0;
  return PT_OK;
}

static pt_status count_lines(pt_reader *reader, bool (*is_record)(pt_span line), int64_t *records) {
  const int64_t start = pt_reader_position(reader);
  for (;;) {
    pt_span line;
    PT_PASS(pt_reader_line(reader, &line));
    if (!line.begin) return pt_reader_seek(reader, start);
    *records += is_record(line);
  }
}

pt_status pt_reader_take_slice(pt_context *ctx, pt_reader *reader, const char *path,
                               bool (*is_record)(pt_span line), pt_slice *slice) {
  body all = {pt_reader_position(reader), reader->stream.bytes, reader->line};
  pt_broadcast(ctx, &all, sizeof all);
  const bool can_cut = all.end >= 0;
  *slice = (pt_slice){.is_last = ctx->rank == (can_cut ? ctx->ranks - 1 : 0)};
  if (!can_cut) return PT_OK;

  int64_t records = 0;
  pt_status status = enter_slice(ctx, reader, path, &all);
  if (status == PT_OK && !slice->is_last) status = count_lines(reader, is_record, &records);
  PT_PASS(pt_agree(ctx, status));
  reader->line = all.header_lines + pt_total_before(ctx, reader->line);
  slice->records_before = pt_total_before(ctx, records);
  return PT_OK;
}
