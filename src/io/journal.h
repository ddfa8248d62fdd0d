/* A text file that grows as a run goes, such as a log or a trajectory. Rank 0 writes it. */
#pragma once

#include "io/writer.h"

/* Starts as {0}, which discards what it is given. */
typedef struct {
  FILE *file; /* on rank 0 */
  char *path; /* on all ranks, while it is open */
  const pt_context *ctx;
  bool may_be_continued; /* after it is closed, so that checkpoints go on noting its length */
} pt_journal;

/* Collective. During a restart it is mute, and afterwards goes on from the checkpoint. */
pt_status pt_journal_open(pt_context *ctx, pt_journal *journal, const char *path, bool append);

/* Collective. For a file that may be appended to later: a restart then cuts off what was appended
 * after its checkpoint. */
pt_status pt_journal_foresee(pt_context *ctx, const char *path);

/* Collective. What goes into `packed` is added to the journal as one gzip member, once that is
 * finished. So the file is whole between members. */
pt_status pt_journal_open_packed(pt_context *ctx, const pt_journal *journal, pt_journal *packed);

/* Local. A failure shows at the next flush. */
void pt_journal_print(const pt_journal *journal, const char *format, ...) PT_PRINTF(2, 3);

/* Collective. Says whether all so far has been written. */
pt_status pt_journal_flush(pt_context *ctx, const pt_journal *journal);

/* Collective. Appends the pieces of all ranks in rank order, and flushes. */
pt_status pt_journal_gather(pt_context *ctx, const pt_journal *journal, pt_piece_source *next,
                            void *state);

/* Collective. Closes it. Gives `status`, or else says whether all has been written. */
pt_status pt_journal_finish(pt_context *ctx, pt_journal *journal, pt_status status);

/* Local. For when a failure could no longer be reported. */
void pt_journal_close(pt_journal *journal);
