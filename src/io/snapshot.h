/* A solver's state, in memory, on its way to or from a checkpoint. */
#pragma once

#include "base/tape.h"
#include "comm/context.h"

/* Rows of 64-bit words. Each rank has a run of them, in rank order; after reading, an even share.
 */
typedef struct {
  char name[32];
  bool is_real; /* all words are doubles, which matters only to other readers of the file */
  int64_t width, count;
  void *words;
} pt_rows_saved;

/* Starts as {solver}. */
typedef struct {
  char solver[16];
  pt_tape tape;   /* what all ranks hold alike */
  pt_list arrays; /* of pt_rows_saved */
} pt_snapshot;

/* Local. Makes room for this rank's rows. All ranks add the same arrays, in the same order. */
pt_status pt_snapshot_add(pt_snapshot *shot, const char *name, bool is_real, int64_t count,
                          int64_t width, void **words);

/* Local. The same for a copy of a list, whose items are whole words. */
pt_status pt_snapshot_add_copy(pt_snapshot *shot, const char *name, const pt_list *list,
                               size_t item_size);

/* Local. NULL if there is none. */
pt_rows_saved *pt_snapshot_find(const pt_snapshot *shot, const char *name);

/* Local. The same, but it spoils the tape unless the array is there with this width. */
pt_status pt_snapshot_need(pt_snapshot *shot, const char *name, int64_t width,
                           const pt_rows_saved **rows);

/* Collective. Gives each rank as many rows as it asks for, which must add up to all. */
pt_status pt_snapshot_deal(pt_context *ctx, pt_snapshot *shot, const char *name, int64_t count,
                           int64_t width, void *words);

/* Local. */
void pt_snapshot_destroy(pt_snapshot *shot);

/* Collective. The file appears whole or not at all, and an older one is kept until then. */
pt_status pt_snapshot_write(pt_context *ctx, const char *path, const pt_snapshot *shot);

/* Collective. Destroy the snapshot after a failure too. */
pt_status pt_snapshot_read(pt_context *ctx, const char *path, pt_snapshot *shot);
