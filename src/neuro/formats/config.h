/* A SONATA config, with the configs that it points to, and with its manifests put in. Local. */
#pragma once

#include "io/tree.h"

/* `path` must live as long as the arena. */
pt_status pt_read_config(pt_arena *arena, const char *path, pt_tree **root);

/* A text node as a path, which is relative to the file that it stands in. */
pt_status pt_config_path(pt_arena *arena, const pt_tree *node, const char **path);

/* The same for a member that must be there. */
pt_status pt_config_need_path(pt_arena *arena, const pt_tree *object, const char *name,
                              const char **path);

/* `name` within `folder`, unless it is absolute. */
pt_status pt_join_path(pt_arena *arena, const char *folder, const char *name, const char **path);

/* Whether an entry is an object without `"enabled": false`. */
pt_status pt_config_is_enabled(const pt_tree *entry, bool *is_enabled);
