#include "io/growing.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/log.h"
#include "io/writer.h"

typedef struct {
  char *path;
  FILE *file; /* or NULL */
  bool appends;
} entry;

typedef struct {
  uint64_t key;
  int64_t bytes;
} length;

static entry *entry_at(const pt_growing_files *all, int64_t k) {
  return (entry *)all->files.items + k;
}

static void remove_entry(pt_growing_files *all, int64_t k) {
  pt_free(entry_at(all, k)->path);
  memmove(entry_at(all, k), entry_at(all, k + 1), (size_t)(--all->files.count - k) * sizeof(entry));
}

static entry *find_entry(const pt_growing_files *all, const char *path, bool may_be_open) {
  for (int64_t k = 0; k < all->files.count; k++)
    if ((may_be_open || !entry_at(all, k)->file) && strcmp(entry_at(all, k)->path, path) == 0)
      return entry_at(all, k);
  return NULL;
}

static pt_status add_entry(pt_growing_files *all, const char *path) {
  entry fresh = {0};
  PT_PASS(pt_list_reserve(&all->files, all->files.count + 1, sizeof fresh));
  PT_PASS(pt_copy_text(&fresh.path, path));
  return PT_APPEND(&all->files, fresh);
}

pt_status pt_growing_foresee(pt_growing_files *all, const char *path) {
  return find_entry(all, path, true) ? PT_OK : add_entry(all, path);
}

pt_status pt_growing_open(pt_growing_files *all, const char *path, bool append, bool is_mute,
                          FILE **file) {
  if (is_mute) PT_PASS(pt_try_writing(path));
  if (!find_entry(all, path, false)) PT_PASS(add_entry(all, path));
  entry *e = find_entry(all, path, false);
  e->appends = append;
  *file = e->file = is_mute ? fopen("/dev/null", "w") : pt_open_for_writing(path, append);
  return *file ? PT_OK : pt_unwritable(path, errno);
}

void pt_growing_forget(pt_growing_files *all, FILE *file, bool may_be_continued) {
  for (int64_t k = all->files.count - 1; k >= 0; k--) {
    if (entry_at(all, k)->file != file) continue;
    pt_flush_to_disk(file);
    entry_at(all, k)->file = NULL;
    if (!may_be_continued) remove_entry(all, k);
  }
}

static const char *name_of(const entry *e) {
  const char *slash = strrchr(e->path, '/');
  return slash ? slash + 1 : e->path;
}

/* Without its folder, which may have been moved, or be spelt in another way. */
static uint64_t key_of(const pt_growing_files *all, const entry *e) {
  uint64_t namesakes = 0;
  for (const entry *other = entry_at(all, 0); other < e; other++)
    namesakes += strcmp(name_of(other), name_of(e)) == 0;
  return pt_hash_word(namesakes, pt_span_of(name_of(e)));
}

/* -1 for a pipe or the like. */
static int64_t bytes_in(const char *path) {
  struct stat about;
  if (stat(path, &about) != 0) return 0;
  return S_ISREG(about.st_mode) && !pt_is_standard_output(&about) ? about.st_size : -1;
}

pt_status pt_growing_carry(pt_growing_files *all, pt_tape *tape) {
  all->lengths.count = 0;
  for (int64_t k = 0; k < all->files.count && !tape->is_read; k++) {
    const entry *e = entry_at(all, k);
    if (e->file && !pt_flush_to_disk(e->file)) return pt_unwritable(e->path, errno);
    const length now = {key_of(all, e), bytes_in(e->path)};
    if (now.bytes >= 0) PT_PASS(PT_APPEND(&all->lengths, now));
  }
  pt_carry_list(tape, &all->lengths, sizeof(length));
  return PT_OK;
}

void pt_warn_of_lost_output(FILE *log, const char *path) {
  pt_warn(log, "%s lacks what it had at the checkpoint, and gets only what follows that", path);
}

static pt_status resume(const pt_growing_files *all, const entry *e, FILE *log) {
  const length *lengths = all->lengths.items, *then = NULL;
  const uint64_t key = key_of(all, e);
  for (int64_t k = 0; k < all->lengths.count; k++)
    if (lengths[k].key == key) then = &lengths[k];
  const int64_t bytes = bytes_in(e->path);
  if (then && e->file && bytes >= 0 && bytes < then->bytes) pt_warn_of_lost_output(log, e->path);
  if (then && bytes > then->bytes && truncate(e->path, then->bytes) != 0)
    return pt_unwritable(e->path, errno);
  if (!e->file) return PT_OK;
  fflush(e->file);
  FILE *real = pt_open_for_writing(e->path, then || e->appends);
  const pt_status status =
      real && dup2(fileno(real), fileno(e->file)) >= 0 ? PT_OK : pt_unwritable(e->path, errno);
  if (real) fclose(real);
  return status;
}

pt_status pt_growing_resume(const pt_growing_files *all, FILE *log) {
  for (int64_t k = 0; k < all->files.count; k++) PT_PASS(resume(all, entry_at(all, k), log));
  return PT_OK;
}

void pt_growing_destroy(pt_growing_files *all) {
  while (all->files.count) remove_entry(all, all->files.count - 1);
  pt_list_free(&all->files);
  pt_list_free(&all->lengths);
}
