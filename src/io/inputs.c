#include "io/inputs.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/arena.h"
#include "base/hash.h"
#include "comm/collective.h"
#include "comm/route.h"
#include "io/stream.h"

static _Thread_local struct {
  bool is_on;
  pt_status status;
  pt_arena texts;
  pt_list paths;
} noted;

enum { REMEMBERED = 4096 };
static _Thread_local struct {
  uint64_t count, identities[REMEMBERED];
} lately;

/* 0 for what is no plain file. */
static uint64_t identity_of(const char *path) {
  struct stat file;
  if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) return 0;
  const uint64_t facts[] = {file.st_dev, file.st_ino, (uint64_t)file.st_ctim.tv_sec,
                            (uint64_t)file.st_ctim.tv_nsec};
  return pt_hash_word(0, (pt_span){(const char *)facts, (const char *)facts + sizeof facts});
}

static bool is_remembered(uint64_t identity) {
  for (uint64_t k = 0; k < lately.count && k < REMEMBERED && identity; k++)
    if (lately.identities[k] == identity) return true;
  return false;
}

bool pt_inputs_include(pt_context *ctx, const char *path) {
  return pt_any(ctx, is_remembered(identity_of(path)));
}

void pt_inputs_begin(const pt_context *ctx) { noted.is_on = ctx->checkpoints != NULL; }

void pt_inputs_note(const char *path) {
  const char *copy = NULL;
  const uint64_t identity = identity_of(path);
  if (!is_remembered(identity)) lately.identities[lately.count++ % REMEMBERED] = identity;
  if (!noted.is_on || noted.status != PT_OK) return;
  noted.status = PT_PRINT(&noted.texts, copy, "%s", path);
  if (copy) noted.status = pt_list_append(&noted.paths, (const void *)&copy, sizeof copy);
}

void pt_inputs_forget(const char *path) {
  const char **paths = (const char **)noted.paths.items;
  for (int64_t k = noted.paths.count - 1; k >= 0; k--)
    if (strcmp(paths[k], path) == 0) paths[k] = paths[--noted.paths.count];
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

static pt_status add_file(const char *path, bool is_chief, uint64_t *sum) {
  const char *slash = strrchr(path, '/');
  uint64_t hash = 0;
  PT_PASS(pt_hash_file(path, &hash));
  *sum += is_chief ? hash : pt_hash_word(hash, pt_span_of(slash ? slash + 1 : path));
  return PT_OK;
}

pt_status pt_inputs_end(pt_context *ctx, pt_status status, const char *chief, uint64_t *hash) {
  if (!noted.is_on) return pt_agree(ctx, status);
  pt_route route = {PATH_MAX};
  uint64_t sum = 0;
  share_out(ctx, &route);
  status = pt_route_exchange(ctx, &route, status == PT_OK ? noted.status : status);
  pt_list_sort(&route.received, PATH_MAX, compare_texts);
  for (int64_t k = 0; k < route.received.count && status == PT_OK; k++) {
    const char *path = (const char *)route.received.items + k * PATH_MAX;
    if (k == 0 || strcmp(path - PATH_MAX, path) != 0)
      status = add_file(path, strcmp(path, chief) == 0, &sum);
  }
  *hash += (uint64_t)pt_total(ctx, (int64_t)sum);
  pt_route_clear(&route);
  pt_arena_free(&noted.texts);
  pt_list_free(&noted.paths);
  noted.is_on = false, noted.status = PT_OK;
  return pt_agree(ctx, status);
}
