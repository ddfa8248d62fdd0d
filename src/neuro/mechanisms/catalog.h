/* All mechanisms that a run can use: the built-in ones, and a folder's .mod files. */
#pragma once

#include "comm/context.h"
#include "neuro/mechanisms/mechanism.h"

typedef struct pt_catalog pt_catalog;

/* Collective. Takes the .mod files in `folder` and in its subfolder modfiles, without judging them
 * yet. `folder` may be NULL, and must outlive the catalog. */
pt_status pt_catalog_create(pt_context *ctx, const char *folder, const pt_conditions *conditions,
                            pt_catalog **out);

/* Local. Accepts NULL. */
void pt_catalog_destroy(pt_catalog *catalog);

/* Local. */
const char *pt_catalog_folder(const pt_catalog *catalog);

/* Local. Translates a file on its first use, which may refuse it. `*out` is NULL for a name that is
 * unknown. A translated mechanism has no kernels until the catalog is loaded. */
pt_status pt_catalog_find(pt_catalog *catalog, const char *name, const pt_mechanism **out);

/* Collective. Gives kernels to all that any rank has found, compiling what the cache lacks. */
pt_status pt_catalog_load(pt_catalog *catalog);

/* Collective. Fills the cache with all of the folder's files, for every vector unit and for the
 * devices. A file that is not supported gets a warning. Gives how many there are of each kind. */
pt_status pt_catalog_compile_all(pt_catalog *catalog, int64_t *compiled, int64_t *refused);
