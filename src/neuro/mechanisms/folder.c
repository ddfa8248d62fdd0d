#include "neuro/mechanisms/folder.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "comm/collective.h"
#include "io/reader.h"

enum { LARGEST_FILE = 1 << 22, LARGEST_FOLDER = 1 << 28 };

/* In a bundle, this is followed by the path with its NUL, and by the text or the fault. */
typedef struct {
  int64_t path_size, text_size, is_fault;
} heading;

pt_status pt_share_bytes(pt_context *ctx, pt_arena *arena, pt_span *bytes) {
  int64_t size = ctx->rank == 0 ? pt_span_length(*bytes) : 0;
  char *copy;
  pt_broadcast(ctx, &size, sizeof size);
  PT_PASS(pt_agree(ctx, PT_TAKE(arena, copy, size + 1)));
  if (ctx->rank == 0 && bytes->begin) memcpy(copy, bytes->begin, (size_t)size);
  pt_broadcast(ctx, copy, (size_t)size);
  *bytes = (pt_span){copy, copy + size};
  return PT_OK;
}

static pt_status pack(pt_list *bundle, const void *bytes, int64_t size) {
  char *place = pt_list_extend(bundle, size, 1);
  if (place && size) memcpy(place, bytes, (size_t)size);
  return place ? PT_OK : PT_ERR_MEMORY;
}

static pt_status read_text(pt_arena *arena, const char *path, pt_span *text) {
  struct stat about;
  if (stat(path, &about) == 0 && (!S_ISREG(about.st_mode) || about.st_size > LARGEST_FILE))
    return PT_REFUSE(path, 0, "this is no plain file of at most 4 MiB; give a file of NMODL");
  PT_PASS(pt_read_whole(arena, path, text));
  if (pt_span_length(*text) <= LARGEST_FILE) return PT_OK;
  return PT_REFUSE(path, 0, "this unpacks to more than 4 MiB; give a file of NMODL");
}

static pt_status pack_file(pt_list *bundle, const char *folder, const char *name) {
  pt_arena scratch = {0};
  pt_span text = {0};
  pt_status status;
  char *path;
  PT_TRY(PT_PRINT(&scratch, path, "%s/%s", folder, name));
  status = read_text(&scratch, path, &text);
  if (status == PT_ERR_MEMORY) goto done;
  if (status != PT_OK) text = pt_span_of(pt_error_message());
  const heading head = {(int64_t)strlen(path) + 1, pt_span_length(text), status != PT_OK};
  PT_TRY(pack(bundle, &head, sizeof head));
  PT_TRY(pack(bundle, path, head.path_size));
  PT_TRY(pack(bundle, text.begin, head.text_size));
  if (bundle->count > LARGEST_FOLDER)
    status = PT_REFUSE(folder, 0, "the .mod files have more than 256 MiB; remove some");
done:
  pt_arena_free(&scratch);
  return status;
}

static int is_mod_file(const struct dirent *entry) {
  const char *ending = strrchr(entry->d_name, '.');
  return entry->d_name[0] != '.' && ending && strcmp(ending, ".mod") == 0;
}

static int compare_names(const struct dirent **a, const struct dirent **b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

static pt_status pack_folder(pt_list *bundle, const char *folder, bool may_be_absent) {
  struct dirent **entries;
  const int count = scandir(folder, &entries, is_mod_file, compare_names);
  if (count < 0 && may_be_absent && (errno == ENOENT || errno == ENOTDIR)) return PT_OK;
  if (count < 0)
    return PT_REFUSE(folder, 0, "%s; give the folder that holds the .mod files", strerror(errno));
  pt_status status = PT_OK;
  for (int k = 0; k < count; k++) {
    if (status == PT_OK) status = pack_file(bundle, folder, entries[k]->d_name);
    free(entries[k]);
  }
  free((void *)entries);
  return status;
}

static pt_status pack_both(pt_list *bundle, pt_arena *arena, const char *folder) {
  char *inner;
  PT_PASS(pack_folder(bundle, folder, false));
  PT_PASS(PT_PRINT(arena, inner, "%s/modfiles", folder));
  return pack_folder(bundle, inner, true);
}

static pt_mod_file unpack_file(pt_span *bundle, bool *is_fault) {
  heading head;
  memcpy(&head, bundle->begin, sizeof head);
  const char *path = bundle->begin + sizeof head, *text = path + head.path_size;
  bundle->begin = text + head.text_size;
  *is_fault = head.is_fault;
  return (pt_mod_file){path, {text, bundle->begin}};
}

static pt_status unpack(pt_arena *arena, pt_span bundle, pt_mod_file **files, int *count) {
  bool is_fault;
  for (pt_span rest = bundle; rest.begin < rest.end; ++*count) unpack_file(&rest, &is_fault);
  PT_PASS(PT_TAKE(arena, *files, *count));
  for (pt_mod_file *file = *files; file < *files + *count; file++) {
    *file = unpack_file(&bundle, &is_fault);
    if (!is_fault) continue;
    file->fault = pt_arena_text(arena, file->text);
    if (!file->fault) return PT_ERR_MEMORY;
    file->text.end = file->text.begin;
  }
  return PT_OK;
}

pt_status pt_folder_read(pt_context *ctx, pt_arena *arena, const char *folder, pt_mod_file **files,
                         int *count) {
  pt_list bundle = {0};
  pt_span bytes = {0};
  *count = 0;
  pt_status status = pt_agree(ctx, ctx->rank == 0 ? pack_both(&bundle, arena, folder) : PT_OK);
  if (bundle.items) bytes = (pt_span){bundle.items, (const char *)bundle.items + bundle.count};
  if (status == PT_OK) status = pt_share_bytes(ctx, arena, &bytes);
  if (status == PT_OK) status = pt_agree(ctx, unpack(arena, bytes, files, count));
  pt_list_free(&bundle);
  return status;
}
