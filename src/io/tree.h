/* A small JSON or XML file as a tree whose nodes know their place, so that a fault in what the file
 * means can be given a line. All calls are local. */
#pragma once

#include "base/arena.h"

/* An XML element is an object: its attributes as text, and then its elements. Its own text is what
 * stands between those, with single blanks between the words. */
typedef enum { PT_NULL, PT_BOOLEAN, PT_NUMBER, PT_TEXT, PT_ARRAY, PT_OBJECT } pt_tree_kind;

enum { PT_DEEPEST_XML = 256 };

typedef struct pt_tree {
  pt_tree_kind kind;
  const char *name; /* in an array, the array's */
  const char *text;
  double number; /* 0 or 1 for a boolean */
  struct pt_tree *first, *next;
  const char *path;
  int64_t line;
} pt_tree;

#define PT_REFUSE_AT(node, ...) PT_REFUSE((node)->path, (node)->line, __VA_ARGS__)

/* `parent` may be NULL. */
#define PT_EACH_CHILD(child, parent)                                                               \
  for (pt_tree * (child) = (parent) ? (parent)->first : NULL; (child); (child) = (child)->next)

/* A list's items, or any other node alone. */
#define PT_EACH_ITEM(item, node)                                                                   \
  for (const pt_tree *(item) = (node)->kind == PT_ARRAY ? (node)->first : (node); (item);          \
       (item) = (node)->kind == PT_ARRAY ? (item)->next : NULL)

/* Gives the message of a refusal, which has no place yet, that of the node. */
static inline pt_status pt_placed_at(const pt_tree *node, pt_status status) {
  if (status == PT_ERR_INPUT) pt_place_message(node->path, node->line);
  return status;
}

/* `path` must live as long as the arena. A JSON file must hold an object. XML names lose their
 * namespace. */
pt_status pt_read_json(pt_arena *arena, const char *path, pt_tree **root);
pt_status pt_read_xml(pt_arena *arena, const char *path, pt_tree **root);

/* Appends an element to a list of characters, as indented XML. */
pt_status pt_print_xml(const pt_tree *element, pt_list *text);

/* NULL if there is none, if it is null, or if `object` is NULL. */
pt_tree *pt_tree_find(const pt_tree *object, const char *name);

/* Refuses a node of another kind. Accepts NULL. */
pt_status pt_tree_check(const pt_tree *node, pt_tree_kind kind);

/* A member of one kind. `optional` gives NULL for an absent one, which `need` refuses. */
pt_status pt_tree_optional(const pt_tree *object, const char *name, pt_tree_kind kind,
                           pt_tree **member);
pt_status pt_tree_need(const pt_tree *object, const char *name, pt_tree_kind kind,
                       pt_tree **member);

/* A finite number, which may be written as text. */
pt_status pt_tree_real(const pt_tree *node, double *value);

/* The same for a member. If it is absent, `*value` stays, unless that is NaN: then it is needed. */
pt_status pt_tree_get_real(const pt_tree *object, const char *name, double *value);

/* Refuses a member whose name is not among the words of `known`. Accepts NULL. */
pt_status pt_tree_allow(const pt_tree *object, const char *known);
