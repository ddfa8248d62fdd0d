#include "neuro/formats/config.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SUBSTITUTIONS = 100, MOST_NESTING = 8 };

static const char NAME_CHARACTERS[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";

pt_status pt_join_path(pt_arena *arena, const char *folder, const char *name, const char **path) {
  while (name[0] == '.' && name[1] == '/') name += 1 + strspn(name + 1, "/");
  if (*name == '/' || strcmp(folder, ".") == 0)
    return PT_PRINT(arena, *path, "%s", *name ? name : ".");
  return PT_PRINT(arena, *path, "%s/%s", folder, name);
}

static pt_status folder_of(pt_arena *arena, const char *path, const char **folder) {
  const char *slash = strrchr(path, '/');
  return slash ? PT_PRINT(arena, *folder, "%.*s", (int)(slash - path), path)
               : PT_PRINT(arena, *folder, ".");
}

pt_status pt_config_path(pt_arena *arena, const pt_tree *node, const char **path) {
  const char *folder;
  PT_PASS(pt_tree_check(node, PT_TEXT));
  const char *variable = strchr(node->text, '$');
  if (variable)
    return PT_REFUSE_AT(node, "the manifest does not define %.*s; add it",
                        (int)strcspn(variable, "/"), variable);
  PT_PASS(folder_of(arena, node->path, &folder));
  return pt_join_path(arena, folder, node->text, path);
}

pt_status pt_config_need_path(pt_arena *arena, const pt_tree *object, const char *name,
                              const char **path) {
  pt_tree *member;
  PT_PASS(pt_tree_need(object, name, PT_TEXT, &member));
  return pt_config_path(arena, member, path);
}

pt_status pt_config_is_enabled(const pt_tree *entry, bool *is_enabled) {
  pt_tree *enabled;
  PT_PASS(pt_tree_check(entry, PT_OBJECT));
  PT_PASS(pt_tree_optional(entry, "enabled", PT_BOOLEAN, &enabled));
  *is_enabled = !enabled || enabled->number != 0;
  return PT_OK;
}

/* Gives NULL for a variable that is not defined. */
static pt_status look_up(pt_arena *arena, const pt_tree *manifest, const char *config,
                         const char *name, const char **value) {
  char found[PATH_MAX];
  const char *folder = ".";
  *value = NULL;
  PT_EACH_CHILD(entry, manifest) {
    if (strcmp(entry->name + (*entry->name == '$'), name) != 0) continue;
    if (entry->kind == PT_NUMBER) return PT_PRINT(arena, *value, "%.17g", entry->number);
    *value = entry->text;
    return pt_tree_check(entry, PT_TEXT);
  }
  if (strcmp(name, "configdir") == 0) PT_PASS(folder_of(arena, config, &folder));
  else if (strcmp(name, "workingdir") != 0) return PT_OK;
  return realpath(*folder ? folder : "/", found) ? PT_PRINT(arena, *value, "%s", found) : PT_OK;
}

/* Replaces $NAME and ${NAME}. One that is not defined stays, for whoever uses the text to refuse.
 */
static pt_status substitute_text(pt_arena *arena, const pt_tree *manifest, pt_tree *node) {
  for (int count = 0; count < MOST_SUBSTITUTIONS; count++) {
    const char *dollar = strchr(node->text, '$'), *name, *value;
    if (!dollar) return PT_OK;
    const int braces = dollar[1] == '{', length = (int)strspn(dollar + 1 + braces, NAME_CHARACTERS);
    const char *rest = dollar + 1 + braces + length;
    PT_PASS(PT_PRINT(arena, name, "%.*s", length, dollar + 1 + braces));
    PT_PASS(look_up(arena, manifest, node->path, name, &value));
    if (!value || (braces && *rest != '}')) return PT_OK;
    PT_PASS(PT_PRINT(arena, node->text, "%.*s%s%s", (int)(dollar - node->text), node->text, value,
                     rest + braces));
  }
  return PT_REFUSE_AT(node,
                      "the manifest's variables here are defined by each other; break the circle");
}

/* NOLINTBEGIN(misc-no-recursion): JSON's reader limits the first, and MOST_NESTING the second. */

static pt_status substitute(pt_arena *arena, const pt_tree *manifest, pt_tree *node) {
  if (node->kind == PT_TEXT) return substitute_text(arena, manifest, node);
  PT_EACH_CHILD(child, node)
    if (child != manifest) PT_PASS(substitute(arena, manifest, child));
  return PT_OK;
}

/* As in BMTK, a config's members give way, whole, to those of the ones that it points to. */
static pt_status read_nested(pt_arena *arena, const char *path, int depth, pt_tree **root) {
  static const char *const POINTERS[] = {"network", "simulation"};
  pt_tree *manifest, *pointers[2];
  PT_PASS(pt_read_json(arena, path, root));
  PT_PASS(pt_tree_optional(*root, "manifest", PT_OBJECT, &manifest));
  PT_PASS(substitute(arena, manifest, *root));
  for (int k = 0; k < 2; k++) pointers[k] = pt_tree_find(*root, POINTERS[k]);
  for (int k = 0; k < 2; k++) {
    pt_tree *nested, **end;
    if (!pointers[k]) continue;
    if (depth == MOST_NESTING)
      return PT_REFUSE_AT(pointers[k], "the configs point to each other in a circle; break it");
    PT_PASS(pt_config_path(arena, pointers[k], &path));
    PT_PASS(read_nested(arena, path, depth + 1, &nested));
    for (end = &nested->first; *end;) end = &(*end)->next;
    *end = (*root)->first;
    (*root)->first = nested->first;
  }
  return PT_OK;
}

/* NOLINTEND(misc-no-recursion) */

pt_status pt_read_config(pt_arena *arena, const char *path, pt_tree **root) {
  return read_nested(arena, path, 0, root);
}
