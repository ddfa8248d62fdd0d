#include "neuro/mechanisms/catalog.h"

#include <string.h>

#include "base/dictionary.h"
#include "base/log.h"
#include "comm/collective.h"
#include "neuro/mechanisms/builtin.h"
#include "neuro/mechanisms/folder.h"
#include "neuro/mechanisms/object.h"
#include "neuro/nmodl/translate.h"

#define BUILT_IN "pas hh ExpSyn Exp2Syn"

typedef struct entry {
  const pt_mod_file *file;
  const char *name;
  int line;
  const struct entry *rival; /* another file of that name, with another text */
  bool is_copy;              /* of an earlier file */
  bool is_found, is_loaded;
  pt_translation translation;
} entry;

struct pt_catalog {
  pt_context *ctx;
  pt_conditions conditions;
  const char *folder;
  pt_arena arena;
  pt_dictionary files, built_in; /* by name */
  entry *entries;
  int count;
};

/* As in NEURON, a file that gives no name lends its own. */
static pt_status name_entry(pt_catalog *catalog, entry *e) {
  pt_span name = pt_nmodl_name(e->file->text, &e->line);
  if (!name.begin) name = (pt_span){strrchr(e->file->path, '/') + 1, strrchr(e->file->path, '.')};
  e->name = pt_arena_text(&catalog->arena, name);
  return e->name ? PT_OK : PT_ERR_MEMORY;
}

static bool is_same_text(pt_span a, pt_span b) {
  return pt_span_length(a) == pt_span_length(b) &&
         memcmp(a.begin, b.begin, (size_t)pt_span_length(a)) == 0;
}

/* A file that names its mechanism comes before one that only has that name itself. */
static pt_status enter(pt_catalog *catalog, entry *e) {
  entry *first = pt_dictionary_find(&catalog->files, e->name);
  if (!first) return pt_dictionary_add(&catalog->files, &catalog->arena, e->name, e);
  e->is_copy = is_same_text(first->file->text, e->file->text);
  if (!e->is_copy && e->line) first->rival = e;
  return PT_OK;
}

static pt_status list_files(pt_catalog *catalog, const pt_mod_file *files, int count) {
  PT_PASS(PT_TAKE(&catalog->arena, catalog->entries, count));
  catalog->count = count;
  for (int k = 0; k < count; k++) {
    entry *e = &catalog->entries[k];
    e->file = &files[k];
    PT_PASS(name_entry(catalog, e));
    if (e->line) PT_PASS(enter(catalog, e));
    if (e->line && strcmp(e->name, "pas") == 0) /* which is never looked for here */
      pt_warn(catalog->ctx->log, "%s:%d: pas is built in, so this file is ignored", e->file->path,
              e->line);
  }
  for (entry *e = catalog->entries; e < catalog->entries + count; e++)
    if (!e->line && !pt_is_one_of(e->name, BUILT_IN)) PT_PASS(enter(catalog, e));
  return PT_OK;
}

pt_status pt_catalog_create(pt_context *ctx, const char *folder, const pt_conditions *conditions,
                            pt_catalog **out) {
  pt_catalog *catalog;
  pt_mod_file *files;
  pt_status status;
  int count;
  PT_TRY(pt_agree(ctx, PT_NEW(catalog, 1)));
  *catalog = (pt_catalog){ctx, *conditions, folder};
  if (!folder) goto done;
  PT_TRY(pt_folder_read(ctx, &catalog->arena, folder, &files, &count));
  status = pt_agree(ctx, list_files(catalog, files, count));
done:
  if (status != PT_OK) pt_catalog_destroy(catalog);
  *out = status == PT_OK ? catalog : NULL;
  return status;
}

const char *pt_catalog_folder(const pt_catalog *catalog) { return catalog->folder; }

void pt_catalog_destroy(pt_catalog *catalog) {
  if (!catalog) return;
  for (int k = 0; k < catalog->count; k++) pt_arena_free(&catalog->entries[k].translation.arena);
  pt_dictionary_free(&catalog->files);
  pt_dictionary_free(&catalog->built_in);
  pt_arena_free(&catalog->arena);
  pt_free(catalog);
}

static pt_status translate(const pt_catalog *catalog, entry *e) {
  const char *path = e->file->path;
  if (e->translation.code) return PT_OK;
  if (e->file->fault) return PT_FAIL(PT_ERR_INPUT, "%s", e->file->fault);
  if (e->line && pt_is_one_of(e->name, BUILT_IN))
    return PT_REFUSE(path, e->line, "%s is built in; remove this file, or rename its mechanism",
                     e->name);
  if (e->rival)
    return PT_REFUSE(e->rival->file->path, e->rival->line,
                     "%s is also defined in %s:%d; remove one of the two files", e->name, path,
                     e->line);
  PT_PASS(pt_nmodl_translate(path, e->file->text, &catalog->conditions, &e->translation));
  e->translation.mechanism.name = e->name;
  return PT_OK;
}

static pt_status find_built_in(pt_catalog *catalog, const char *name, const pt_mechanism **out) {
  *out = pt_dictionary_find(&catalog->built_in, name);
  if (*out) return PT_OK;
  PT_PASS(pt_builtin_find(&catalog->arena, name, &catalog->conditions, catalog->ctx->unit, out));
  return *out ? pt_dictionary_add(&catalog->built_in, &catalog->arena, name, (void *)*out) : PT_OK;
}

pt_status pt_catalog_find(pt_catalog *catalog, const char *name, const pt_mechanism **out) {
  entry *e = pt_dictionary_find(&catalog->files, name);
  PT_PASS(find_built_in(catalog, name, out));
  if (!e || (*out && !e->line)) return PT_OK;
  *out = NULL;
  PT_PASS(translate(catalog, e));
  e->is_found = true;
  *out = &e->translation.mechanism;
  return PT_OK;
}

/* Objects that are to be had, in the order of their entries and targets. */
typedef struct {
  pt_arena arena;
  int64_t *is_wanted; /* by entry and target */
  pt_object *objects;
  int count;
} order;

static pt_status begin_order(const pt_catalog *catalog, order *o) {
  PT_PASS(PT_TAKE(&o->arena, o->is_wanted, (int64_t)catalog->count * PT_TARGETS));
  return PT_TAKE(&o->arena, o->objects, (int64_t)catalog->count * PT_TARGETS);
}

/* On rank 0, which need not have found the mechanisms itself. */
static pt_status fill_order(pt_catalog *catalog, order *o, bool must_keep) {
  for (int k = 0; k < catalog->count * PT_TARGETS; k++) {
    entry *e = &catalog->entries[k / PT_TARGETS];
    if (!o->is_wanted[k]) continue;
    PT_PASS(translate(catalog, e));
    o->objects[o->count++] = (pt_object){e->file->path, e->translation.code, k % PT_TARGETS};
  }
  return pt_objects_obtain(&o->arena, o->objects, o->count, must_keep, catalog->ctx->log);
}

static bool needs(const pt_context *ctx, const entry *e, int target) {
  return e->is_found && !e->is_loaded &&
         (target == (int)ctx->unit || (target == PT_FOR_DEVICES && ctx->devices > 0));
}

static pt_status deliver(pt_context *ctx, pt_arena *arena, entry *e, int target,
                         pt_object *object) {
  pt_mechanism *m = &e->translation.mechanism;
  object->path = e->file->path;
  pt_broadcast(ctx, object->key, sizeof object->key);
  PT_PASS(pt_share_bytes(ctx, arena, &object->bytes));
  pt_mechanism_kernels *kernels = target == PT_FOR_DEVICES ? &m->device : &m->host;
  return pt_agree(ctx, needs(ctx, e, target) ? pt_object_load(object, kernels) : PT_OK);
}

pt_status pt_catalog_load(pt_catalog *catalog) {
  pt_context *ctx = catalog->ctx;
  const int count = catalog->count * PT_TARGETS;
  order o = {0};
  pt_status status;
  if (!count) return PT_OK;
  PT_TRY(pt_agree(ctx, begin_order(catalog, &o)));
  for (int k = 0; k < count; k++)
    o.is_wanted[k] = needs(ctx, &catalog->entries[k / PT_TARGETS], k % PT_TARGETS);
  pt_maxima(ctx, o.is_wanted, count);
  PT_TRY(pt_agree(ctx, ctx->rank == 0 ? fill_order(catalog, &o, false) : PT_OK));
  for (int k = 0, next = 0; k < count; k++)
    if (o.is_wanted[k])
      PT_TRY(deliver(ctx, &o.arena, &catalog->entries[k / PT_TARGETS], k % PT_TARGETS,
                     &o.objects[next++]));
  for (int k = 0; k < catalog->count; k++)
    catalog->entries[k].is_loaded = catalog->entries[k].is_found;
done:
  pt_arena_free(&o.arena);
  return status;
}

enum { COMPILED, REFUSED, TALLIES };

static pt_status compile_all(pt_catalog *catalog, order *o, int64_t *tallies) {
  PT_PASS(begin_order(catalog, o));
  for (int k = 0; k < catalog->count; k++) {
    if (catalog->entries[k].is_copy) continue;
    const pt_status status = translate(catalog, &catalog->entries[k]);
    if (status != PT_OK && status != PT_ERR_INPUT) return status;
    if (status != PT_OK) pt_warn(catalog->ctx->log, "%s", pt_error_message());
    tallies[status == PT_OK ? COMPILED : REFUSED]++;
    for (int target = 0; target < PT_TARGETS; target++)
      o->is_wanted[k * PT_TARGETS + target] = status == PT_OK;
  }
  return fill_order(catalog, o, true);
}

pt_status pt_catalog_compile_all(pt_catalog *catalog, int64_t *compiled, int64_t *refused) {
  pt_context *ctx = catalog->ctx;
  int64_t tallies[TALLIES] = {0};
  order o = {0};
  const pt_status status =
      pt_agree(ctx, ctx->rank == 0 ? compile_all(catalog, &o, tallies) : PT_OK);
  pt_arena_free(&o.arena);
  pt_broadcast(ctx, tallies, sizeof tallies);
  *compiled = tallies[COMPILED];
  *refused = tallies[REFUSED];
  return status;
}
