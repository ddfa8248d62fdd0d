#include <jansson.h>
#include <string.h>

#include "io/reader.h"
#include "io/tree.h"

/* Jansson keeps no lines, but it keeps the order of members. So a cursor follows the walk through
 * the text, which is known to be well formed. */
typedef struct {
  pt_arena *arena;
  const char *path, *at;
  int64_t line;
} cursor;

static int64_t pass_token(cursor *c) {
  for (; *c->at && strchr(" \t\r\n,:]}", *c->at); c->at++) c->line += *c->at == '\n';
  if (*c->at == '"') {
    for (c->at++; *c->at != '"'; c->at++) c->at += *c->at == '\\';
    c->at++;
  } else if (*c->at == '{' || *c->at == '[') {
    c->at++;
  } else {
    c->at += strcspn(c->at, " \t\r\n,]}");
  }
  return c->line;
}

/* NOLINTNEXTLINE(misc-no-recursion): Jansson limits the depth. */
static pt_status convert(cursor *c, json_t *value, const char *name, pt_tree **out) {
  pt_tree *node = NULL;
  PT_PASS(PT_TAKE(c->arena, node, 1));
  *node = (pt_tree){.name = name, .path = c->path, .line = pass_token(c)};
  *out = node;
  pt_tree **link = &node->first;
  if (json_is_object(value)) {
    node->kind = PT_OBJECT;
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at)) {
      const char *key = NULL;
      pass_token(c);
      PT_PASS(PT_PRINT(c->arena, key, "%s", json_object_iter_key(at)));
      PT_PASS(convert(c, json_object_iter_value(at), key, link));
      link = &(*link)->next;
    }
  } else if (json_is_array(value)) {
    node->kind = PT_ARRAY;
    for (size_t k = 0; k < json_array_size(value); k++, link = &(*link)->next)
      PT_PASS(convert(c, json_array_get(value, k), name, link));
  } else if (json_is_string(value)) {
    node->kind = PT_TEXT;
    return PT_PRINT(c->arena, node->text, "%s", json_string_value(value));
  } else if (!json_is_null(value)) {
    node->kind = json_is_number(value) ? PT_NUMBER : PT_BOOLEAN;
    node->number = json_is_true(value) ? 1 : json_number_value(value);
  }
  return PT_OK;
}

pt_status pt_read_json(pt_arena *arena, const char *path, pt_tree **root) {
  pt_span text;
  PT_PASS(pt_read_whole(arena, path, &text));
  json_error_t error;
  json_t *value = json_loadb(text.begin, (size_t)pt_span_length(text),
                             JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
  if (!value) {
    pt_set_message(path, error.line, "%s; mend the JSON", error.text);
    pt_span line = {0};
    for (int k = 0; k < error.line; k++) line = pt_take_line(&text);
    pt_hint_at_decimal_comma(line.begin, line.end);
    return PT_ERR_INPUT;
  }
  pt_status status;
  if (json_is_object(value))
    status = convert(&(cursor){arena, path, text.begin, 1}, value, "", root);
  else status = PT_REFUSE(path, 1, "the file holds a list; give a JSON object");
  json_decref(value);
  return status;
}
