#include "io/inputs.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/hash.h"
#include "comm/collective.h"
#include "comm/route.h"
#include "io/stream.h"
#include "numeric/bits.h"

static _Thread_local struct {
  bool is_on;
  pt_status status;
  pt_arena texts;
  pt_list paths;
} noted;

void pt_inputs_begin(const pt_context *ctx) { noted.is_on = ctx->checkpoints != NULL; }

void pt_inputs_note(const char *path) {
  const char *copy = NULL;
  if (!noted.is_on || noted.status != PT_OK) return;
  noted.status = PT_PRINT(&noted.texts, copy, "%s", path);
  if (copy) noted.status = pt_list_append(&noted.paths, (const void *)&copy, sizeof copy);
}

static int compare_paths(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static int compare_texts(const void *a, const void *b) { return strcmp(a, b); }

/* Each file goes to one rank. */
static void share_out(const pt_context *ctx, pt_route *route) {
  const char *const *paths = (const char *const *)noted.paths.items;
  pt_list_sort(&noted.paths, sizeof *paths, compare_paths);
  for (int64_t k = 0; k < noted.paths.count; k++) {
    if (k > 0 && strcmp(paths[k - 1], paths[k]) == 0) continue;
    char path[PATH_MAX] = "";
    snprintf(path, sizeof path, "%s", paths[k]);
    pt_route_add(route, (int)(pt_hash_word(0, pt_span_of(path)) % (uint64_t)ctx->ranks), path);
  }
}

/* A pipe cannot be read again. */
static pt_status add_file(const char *path, uint64_t *sum) {
  struct stat about;
  uint64_t checksum = 0;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode)) return PT_OK;
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const pt_status status =
      file >= 0 && pt_checksum_at(file, 0, about.st_size, &checksum) ? PT_OK : pt_unreadable(path);
  if (file >= 0) close(file);
  *sum += pt_mix(pt_mix(checksum) + (uint64_t)about.st_size);
  return status;
}

pt_status pt_inputs_end(pt_context *ctx, pt_status status, uint64_t *hash) {
  if (!noted.is_on) return pt_agree(ctx, status);
  pt_route route = {PATH_MAX};
  uint64_t sum = 0;
  share_out(ctx, &route);
  status = pt_route_exchange(ctx, &route, status == PT_OK ? noted.status : status);
  pt_list_sort(&route.received, PATH_MAX, compare_texts);
  for (int64_t k = 0; k < route.received.count && status == PT_OK; k++) {
    const char *path = (const char *)route.received.items + k * PATH_MAX;
    if (k == 0 || strcmp(path - PATH_MAX, path) != 0) status = add_file(path, &sum);
  }
  *hash += (uint64_t)pt_total(ctx, (int64_t)sum);
  pt_route_destroy(&route);
  pt_arena_free(&noted.texts);
  pt_list_free(&noted.paths);
  noted.is_on = false, noted.status = PT_OK;
  return pt_agree(ctx, status);
}
