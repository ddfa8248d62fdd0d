#include "neuro/mechanisms/catalog.h"

#include "base/dictionary.h"
#include "comm/collective.h"
#include "neuro/mechanisms/builtin.h"

struct pt_catalog {
  pt_context *ctx;
  pt_conditions conditions;
  pt_arena arena;
  pt_dictionary found;
};

pt_status pt_catalog_create(pt_context *ctx, const char *folder, const pt_conditions *conditions,
                            pt_catalog **out) {
  pt_catalog *catalog;
  (void)folder;
  const pt_status status = pt_agree(ctx, PT_NEW(catalog, 1));
  if (status == PT_OK) *catalog = (pt_catalog){.ctx = ctx, .conditions = *conditions};
  else pt_free(catalog);
  *out = status == PT_OK ? catalog : NULL;
  return status;
}

void pt_catalog_destroy(pt_catalog *catalog) {
  if (!catalog) return;
  pt_dictionary_free(&catalog->found);
  pt_arena_free(&catalog->arena);
  pt_free(catalog);
}

pt_status pt_catalog_find(pt_catalog *catalog, const char *name, const pt_mechanism **out) {
  *out = pt_dictionary_find(&catalog->found, name);
  if (*out) return PT_OK;
  PT_PASS(pt_builtin_find(&catalog->arena, name, &catalog->conditions, catalog->ctx->unit, out));
  return *out ? pt_dictionary_add(&catalog->found, &catalog->arena, name, (void *)*out) : PT_OK;
}

pt_status pt_catalog_load(pt_catalog *catalog) {
  (void)catalog;
  return PT_OK;
}

pt_status pt_catalog_compile_all(pt_catalog *catalog, int64_t *compiled, int64_t *refused) {
  (void)catalog;
  *compiled = *refused = 0;
  return PT_OK;
}
