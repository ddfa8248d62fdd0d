#include <string.h>

#include "io/tree.h"

enum { LONG_LINE = 80 };

typedef struct {
  pt_list *text;
  int64_t line_start;
  int depth;
  pt_status status; /* sticky */
} printer;

static void put(printer *p, const char *text) {
  for (; *text && p->status == PT_OK; text++) p->status = PT_APPEND(p->text, *text);
}

static void new_line(printer *p) {
  put(p, "\n");
  p->line_start = p->text->count;
  for (int k = 0; k < p->depth; k++) put(p, "  ");
}

static void put_escaped(printer *p, const char *text, bool wraps) {
  static const char SPECIAL[] = "<>&\"", *const ENTITIES[] = {"&lt;", "&gt;", "&amp;", "&quot;"};
  for (; *text; text++) {
    const char *special = strchr(SPECIAL, *text);
    if (special) put(p, ENTITIES[special - SPECIAL]);
    else if (wraps && *text == ' ' && p->text->count - p->line_start > LONG_LINE) new_line(p);
    else put(p, (char[]){*text, '\0'});
  }
}

/* Gives the first element inside. */
static const pt_tree *open_element(printer *p, const pt_tree *element) {
  new_line(p);
  put(p, "<"), put(p, element->name);
  const pt_tree *child = element->first;
  for (; child && child->kind == PT_TEXT; child = child->next) {
    put(p, " "), put(p, child->name), put(p, "=\"");
    put_escaped(p, child->text, false);
    put(p, "\"");
  }
  put(p, ">");
  p->depth++;
  put_escaped(p, element->text, true);
  return child;
}

pt_status pt_print_xml(const pt_tree *element, pt_list *text) {
  printer p = {text, text->count};
  const pt_tree *open[PT_DEEPEST_XML + 1] = {element}, *next = open_element(&p, element);
  for (bool is_leaf = true; p.depth > 0;) {
    if (next) {
      open[p.depth] = next;
      next = open_element(&p, next);
      is_leaf = true;
      continue;
    }
    const pt_tree *closed = open[--p.depth];
    if (!is_leaf) new_line(&p);
    put(&p, "</"), put(&p, closed->name), put(&p, ">");
    next = closed->next;
    is_leaf = false;
  }
  return p.status;
}
