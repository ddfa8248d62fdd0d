#include "io/tree.h"

#include <math.h>
#include <string.h>

#include "base/number.h"

pt_tree *pt_tree_find(const pt_tree *object, const char *name) {
  if (!object || object->kind != PT_OBJECT) return NULL;
  PT_EACH_CHILD(member, object)
    if (strcmp(member->name, name) == 0) return member->kind == PT_NULL ? NULL : member;
  return NULL;
}

pt_status pt_tree_check(const pt_tree *node, pt_tree_kind kind) {
  static const char *const KINDS[] = {"null", "true or false", "a number",
                                      "text", "a list",        "an object"};
  if (!node || node->kind == kind) return PT_OK;
  return PT_REFUSE_AT(node, "'%s' is %s; give %s", node->name, KINDS[node->kind], KINDS[kind]);
}

pt_status pt_tree_optional(const pt_tree *object, const char *name, pt_tree_kind kind,
                           pt_tree **member) {
  *member = pt_tree_find(object, name);
  return pt_tree_check(*member, kind);
}

static pt_status refuse_absence(const pt_tree *object, const char *name) {
  return PT_REFUSE_AT(object, "%s%s%s has no '%s'; add it", *object->name ? "'" : "the file",
                      object->name, *object->name ? "'" : "", name);
}

pt_status pt_tree_need(const pt_tree *object, const char *name, pt_tree_kind kind,
                       pt_tree **member) {
  PT_PASS(pt_tree_check(object, PT_OBJECT));
  PT_PASS(pt_tree_optional(object, name, kind, member));
  return *member ? PT_OK : refuse_absence(object, name);
}

pt_status pt_tree_real(const pt_tree *node, double *value) {
  if (node->kind == PT_TEXT) {
    if (pt_parse_finite(node->text, value)) return PT_OK;
    return PT_REFUSE_AT(node, "'%s' is '%.40s'; give a finite number", node->name, node->text);
  }
  *value = node->number;
  return pt_tree_check(node, PT_NUMBER);
}

pt_status pt_tree_get_real(const pt_tree *object, const char *name, double *value) {
  const pt_tree *member = pt_tree_find(object, name);
  if (member) return pt_tree_real(member, value);
  return object && isnan(*value) ? refuse_absence(object, name) : PT_OK;
}

pt_status pt_tree_allow(const pt_tree *object, const char *known) {
  PT_PASS(pt_tree_check(object, PT_OBJECT));
  PT_EACH_CHILD(member, object)
    if (!pt_is_one_of(member->name, known))
      return PT_REFUSE_AT(member, "'%s' is not supported here; use only: %s", member->name, known);
  return PT_OK;
}
