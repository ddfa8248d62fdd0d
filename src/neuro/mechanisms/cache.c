/* A file in the cache is an object followed by its hash. It appears whole, by renaming. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/log.h"
#include "io/reader.h"
#include "io/writer.h"
#include "neuro/mechanisms/object.h"

bool pt_write_fully(int descriptor, pt_span bytes) {
  while (bytes.begin < bytes.end) {
    const ssize_t written = write(descriptor, bytes.begin, (size_t)pt_span_length(bytes));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.begin += written;
  }
  return true;
}

/* NULL if the environment names none. */
static pt_status find_folder(pt_arena *arena, char **folder) {
  static const char *const PLACES[][2] = {
      {"PARTITA_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/partita"}, {"HOME", "/.cache/partita"}};
  *folder = NULL;
  for (int k = 0; k < 3; k++) {
    const char *base = getenv(PLACES[k][0]);
    if (base && *base) return PT_PRINT(arena, *folder, "%s%s", base, PLACES[k][1]);
  }
  return PT_OK;
}

/* The key is part of it, so that an entry under another's name does not pass. */
static pt_hash hash_entry(const char *key, pt_span bytes) {
  pt_hash hash = {0};
  pt_hash_add(&hash, pt_span_of(key));
  pt_hash_add(&hash, bytes);
  return hash;
}

static pt_status look_up(pt_arena *arena, const char *folder, pt_object *object) {
  pt_span bytes;
  struct stat about;
  char *path;
  PT_PASS(PT_PRINT(arena, path, "%s/%s.so", folder, object->key));
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return PT_OK;
  const pt_status status = pt_read_whole(arena, path, &bytes);
  if (status != PT_OK) return status == PT_ERR_MEMORY ? status : PT_OK;
  if (pt_span_length(bytes) <= (int64_t)sizeof(pt_hash)) return PT_OK;
  bytes.end -= sizeof(pt_hash);
  const pt_hash hash = hash_entry(object->key, bytes);
  if (memcmp(&hash, bytes.end, sizeof hash) == 0) object->bytes = bytes;
  return PT_OK;
}

static bool write_entry(int descriptor, const pt_object *object) {
  const pt_hash hash = hash_entry(object->key, object->bytes);
  const bool is_written =
      pt_write_fully(descriptor, object->bytes) &&
      pt_write_fully(descriptor, (pt_span){(const char *)&hash, (const char *)(&hash + 1)});
  fchmod(descriptor, 0644); /* so that a group can share a cache */
  return close(descriptor) == 0 && is_written;
}

static pt_status keep(pt_arena *arena, const char *folder, const pt_object *object) {
  char *path, *draft;
  if (!folder)
    return PT_FAIL(PT_ERR_OUTPUT, "compiled mechanisms have no cache; set PARTITA_CACHE_DIR");
  PT_PASS(PT_PRINT(arena, path, "%s/%s.so", folder, object->key));
  PT_PASS(PT_PRINT(arena, draft, "%s.XXXXXX", path));
  pt_make_folder_of(draft); /* a failure shows next */
  const int descriptor = mkostemp(draft, O_CLOEXEC);
  if (descriptor >= 0 && write_entry(descriptor, object) && rename(draft, path) == 0) return PT_OK;
  const int cause = errno;
  if (descriptor >= 0) unlink(draft);
  return PT_FAIL(PT_ERR_OUTPUT,
                 "compiled mechanisms cannot be kept in %s: %s; set PARTITA_CACHE_DIR to another "
                 "folder",
                 folder, strerror(cause));
}

pt_status pt_objects_obtain(pt_arena *arena, pt_object *objects, int count, bool must_keep,
                            FILE *log) {
  char *folder;
  bool *is_new;
  PT_PASS(find_folder(arena, &folder));
  PT_PASS(PT_TAKE(arena, is_new, count));
  for (int k = 0; k < count; k++) {
    pt_object_name(&objects[k]);
    if (folder) PT_PASS(look_up(arena, folder, &objects[k]));
    is_new[k] = !objects[k].bytes.begin;
  }
  PT_PASS(pt_objects_compile(arena, objects, count));
  pt_status status = PT_OK;
  for (int k = 0; k < count && status == PT_OK; k++)
    if (is_new[k]) status = keep(arena, folder, &objects[k]);
  if (status != PT_ERR_OUTPUT || must_keep) return status;
  pt_warn(log, "%s", pt_error_message());
  return PT_OK;
}
