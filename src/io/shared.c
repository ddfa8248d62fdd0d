#include "io/shared.h"

#include <string.h>

#include "base/hash.h"
#include "comm/collective.h"

enum { PIECE_BYTES = 1 << 20 };

pt_status pt_shared_open(pt_context *ctx, pt_shared_file *file, const char *path) {
  *file =
      (pt_shared_file){.ctx = ctx, .path = path, .progress = pt_progress_begin(ctx->log, pt_now())};
  return pt_agree(ctx, ctx->rank == 0 ? pt_reader_open(&file->reader, path) : PT_OK);
}

static pt_status read_piece(pt_shared_file *file) {
  file->piece.count = 0;
  while (file->piece.count < PIECE_BYTES) {
    pt_span line;
    PT_PASS(pt_reader_line(&file->reader, &line));
    if (!line.begin) break;
    const int64_t length = pt_span_length(line);
    char *copy = pt_list_extend(&file->piece, length + 1, 1);
    if (!copy) return PT_ERR_MEMORY;
    memcpy(copy, line.begin, (size_t)length);
    copy[length] = '\n';
  }
  return PT_OK;
}

static pt_status share_piece(pt_shared_file *file) {
  pt_context *ctx = file->ctx;
  pt_list *piece = &file->piece;
  if (piece->count >= PIECE_BYTES)
    pt_progress_tick(&file->progress, pt_reader_position(&file->reader), file->reader.stream.bytes,
                     "reading", file->path);
  PT_PASS(pt_agree(ctx, ctx->rank == 0 ? read_piece(file) : PT_OK));
  pt_broadcast(ctx, &piece->count, sizeof piece->count);
  PT_PASS(pt_agree(ctx, pt_list_reserve(piece, piece->count + 1, 1)));
  pt_broadcast(ctx, piece->items, (size_t)piece->count);
  file->rest = (pt_span){piece->items, (const char *)piece->items + piece->count};
  if (ctx->checkpoints) file->hash = pt_hash_word(file->hash, file->rest);
  return PT_OK;
}

pt_status pt_shared_line(pt_shared_file *file, pt_span *line) {
  *line = file->last = (pt_span){0};
  if (file->rest.begin == file->rest.end) PT_PASS(share_piece(file));
  if (file->rest.begin == file->rest.end) return PT_OK;
  *line = file->last = pt_take_line(&file->rest);
  file->line++;
  return PT_OK;
}

void pt_shared_close(pt_shared_file *file) {
  pt_progress_end(&file->progress);
  pt_reader_close(&file->reader);
  pt_list_free(&file->piece);
}
