#include "io/snapshot.h"

#include <string.h>

#include "comm/collective.h"
#include "comm/shift.h"

pt_status pt_snapshot_add(pt_snapshot *shot, const char *name, bool is_real, int64_t count,
                          int64_t width, void **words) {
  pt_rows_saved *rows = pt_list_extend(&shot->arrays, 1, sizeof *rows);
  if (!rows) return PT_ERR_MEMORY;
  *rows = (pt_rows_saved){"", is_real, width, count, pt_alloc(count * width, sizeof(uint64_t))};
  snprintf(rows->name, sizeof rows->name, "%s", name);
  *words = rows->words;
  return *words ? PT_OK : PT_ERR_MEMORY;
}

pt_status pt_snapshot_add_copy(pt_snapshot *shot, const char *name, const pt_list *list,
                               size_t item_size) {
  void *words = NULL;
  PT_PASS(pt_snapshot_add(shot, name, false, list->count, (int64_t)(item_size / sizeof(uint64_t)),
                          &words));
  if (list->count) memcpy(words, list->items, (size_t)list->count * item_size);
  return PT_OK;
}

pt_rows_saved *pt_snapshot_find(const pt_snapshot *shot, const char *name) {
  pt_rows_saved *all = shot->arrays.items;
  for (int64_t k = 0; k < shot->arrays.count; k++)
    if (strcmp(all[k].name, name) == 0) return &all[k];
  return NULL;
}

pt_status pt_snapshot_need(pt_snapshot *shot, const char *name, int64_t width,
                           const pt_rows_saved **rows) {
  *rows = pt_snapshot_find(shot, name);
  if (*rows && (*rows)->width == width) return PT_OK;
  return shot->tape.status = PT_ERR_INPUT;
}

pt_status pt_snapshot_deal(pt_context *ctx, pt_snapshot *shot, const char *name, int64_t count,
                           int64_t width, void *words) {
  const pt_rows_saved *rows = NULL;
  pt_layout from = {0}, to = {0};
  pt_status status;
  PT_PASS(pt_snapshot_need(shot, name, width, &rows));
  PT_TRY(pt_layout_from_counts(ctx, rows->count, &from));
  PT_TRY(pt_layout_from_counts(ctx, count, &to));
  if (from.total != to.total) status = shot->tape.status = PT_ERR_INPUT;
  else pt_shift(ctx, &from, &to, (size_t)width * sizeof(uint64_t), rows->words, words);
done:
  pt_layout_clear(&from);
  pt_layout_clear(&to);
  return status;
}

void pt_snapshot_destroy(pt_snapshot *shot) {
  for (int64_t k = 0; k < shot->arrays.count; k++)
    pt_free(((pt_rows_saved *)shot->arrays.items)[k].words);
  pt_list_free(&shot->arrays);
  pt_list_free(&shot->tape.words);
}

#if !PT_HAVE_CHECKPOINTS
pt_status pt_snapshot_write(pt_context *ctx, const char *path, const pt_snapshot *shot) {
  (void)ctx, (void)shot;
  return PT_REFUSE(path, 0,
                   "checkpoints need HDF5 and zlib, which this build lacks; install them and "
                   "rebuild");
}

pt_status pt_snapshot_read(pt_context *ctx, const char *path, pt_snapshot *shot) {
  return pt_snapshot_write(ctx, path, shot);
}
#endif
