#include "io/journal.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "comm/collective.h"
#include "io/checkpoint.h"

static pt_status open_here(const pt_context *ctx, pt_journal *journal, const char *path,
                           bool append) {
  PT_PASS(pt_copy_text(&journal->path, path));
  journal->ctx = ctx;
  if (ctx->rank != 0) return PT_OK;
  if (ctx->checkpoints)
    return pt_growing_open(&ctx->checkpoints->files, path, append, pt_restart_of(ctx),
                           &journal->file);
  journal->file = pt_open_for_writing(path, append);
  return journal->file ? PT_OK : pt_unwritable(path, errno);
}

pt_status pt_journal_open(pt_context *ctx, pt_journal *journal, const char *path, bool append) {
  const pt_status status = pt_agree(ctx, open_here(ctx, journal, path, append));
  if (status != PT_OK) pt_journal_close(journal);
  return status;
}

pt_status pt_journal_foresee(pt_context *ctx, const char *path) {
  if (!ctx->checkpoints) return PT_OK;
  return pt_agree(ctx, ctx->rank == 0 ? pt_growing_foresee(&ctx->checkpoints->files, path) : PT_OK);
}

pt_status pt_journal_open_packed(pt_context *ctx, const pt_journal *journal, pt_journal *packed) {
  pt_status status = pt_copy_text(&packed->path, journal->path);
  packed->ctx = ctx;
  if (status == PT_OK && journal->file)
    status = pt_open_packed(journal->file, journal->path, &packed->file);
  status = pt_agree(ctx, status);
  if (status != PT_OK) pt_journal_close(packed);
  return status;
}

void pt_journal_print(const pt_journal *journal, const char *format, ...) {
  if (!journal->file) return;
  va_list arguments;
  va_start(arguments, format);
  locale_t callers = uselocale(pt_c_locale());
  vfprintf(journal->file, format, arguments);
  uselocale(callers);
  va_end(arguments);
}

static pt_status flush_here(const pt_journal *journal, int error) {
  if (!journal->file) return PT_OK;
  if (fflush(journal->file) != 0 && !error) error = errno;
  if (ferror(journal->file) && !error) error = EIO;
  return error ? pt_unwritable(journal->path, error) : PT_OK;
}

pt_status pt_journal_flush(pt_context *ctx, const pt_journal *journal) {
  return journal->path ? pt_agree(ctx, flush_here(journal, 0)) : PT_OK;
}

pt_status pt_journal_gather(pt_context *ctx, const pt_journal *journal, pt_piece_source *next,
                            void *state) {
  int error = 0;
  PT_PASS(pt_gather_pieces(ctx, journal->file, next, state, &error));
  return pt_agree(ctx, flush_here(journal, error));
}

static pt_status close_file(pt_journal *journal) {
  if (!journal->file) return PT_OK;
  const pt_status status = flush_here(journal, 0);
  if (journal->ctx->checkpoints)
    pt_growing_forget(&journal->ctx->checkpoints->files, journal->file, journal->may_be_continued);
  const bool is_closed = fclose(journal->file) == 0;
  journal->file = NULL;
  return is_closed || status != PT_OK ? status : pt_unwritable(journal->path, errno);
}

pt_status pt_journal_finish(pt_context *ctx, pt_journal *journal, pt_status status) {
  if (status == PT_OK && journal->path) status = pt_agree(ctx, close_file(journal));
  pt_journal_close(journal);
  return status;
}

void pt_journal_close(pt_journal *journal) {
  if (journal->file && journal->ctx->checkpoints)
    pt_growing_forget(&journal->ctx->checkpoints->files, journal->file, journal->may_be_continued);
  if (journal->file) fclose(journal->file);
  pt_free(journal->path);
  *journal = (pt_journal){0};
}
