#include <expat.h>
#include <string.h>

#include "io/reader.h"
#include "io/tree.h"

enum { DEEPEST = PT_DEEPEST_XML, NAMESPACE_END = '|' };

typedef struct {
  pt_arena *arena;
  const char *path;
  XML_Parser parser;
  pt_status status;
  int depth;
  pt_tree **links[DEEPEST + 1]; /* where the next node of each open level goes */
  pt_tree *open[DEEPEST + 1];
  pt_list text; /* of all open elements */
  int64_t text_starts[DEEPEST + 1];
} builder;

static pt_status add_node(builder *b, const char *name, const char *text, pt_tree **out) {
  const char *end = strrchr(name, NAMESPACE_END);
  pt_tree *node = NULL;
  PT_PASS(PT_TAKE(b->arena, node, 1));
  *node = (pt_tree){.kind = text ? PT_TEXT : PT_OBJECT,
                    .path = b->path,
                    .line = (int64_t)XML_GetCurrentLineNumber(b->parser)};
  *out = *b->links[b->depth] = node;
  b->links[b->depth] = &node->next;
  if (text) PT_PASS(PT_PRINT(b->arena, node->text, "%s", text));
  return PT_PRINT(b->arena, node->name, "%s", end ? end + 1 : name);
}

static pt_status add_element(builder *b, const char *name, const char **attributes) {
  pt_tree *node = NULL;
  PT_PASS(add_node(b, name, NULL, &node));
  if (b->depth == DEEPEST)
    return PT_REFUSE_AT(node, "elements nest over %d deep; flatten them", DEEPEST);
  b->links[++b->depth] = &node->first;
  b->open[b->depth] = node;
  b->text_starts[b->depth] = b->text.count;
  for (; *attributes; attributes += 2) PT_PASS(add_node(b, attributes[0], attributes[1], &node));
  return PT_OK;
}

static void begin_element(void *user, const char *name, const char **attributes) {
  builder *b = user;
  if (b->status == PT_OK) b->status = add_element(b, name, attributes);
}

static void add_text(void *user, const char *text, int length) {
  builder *b = user;
  for (int k = 0; k < length && b->status == PT_OK; k++) {
    const char c = (char)(text[k] == '\n' || pt_is_blank(text[k]) ? ' ' : text[k]);
    const bool follows_a_word = b->text.count > b->text_starts[b->depth] &&
                                ((char *)b->text.items)[b->text.count - 1] != ' ';
    if (c != ' ' || follows_a_word) b->status = PT_APPEND(&b->text, c);
  }
}

static void end_element(void *user, const char *name) {
  (void)name;
  builder *b = user;
  if (b->status != PT_OK) return;
  const char *all = b->text.items ? b->text.items : "";
  const int64_t start = b->text_starts[b->depth];
  const pt_span own =
      pt_span_field((pt_span){all, all + b->text.count}, start, b->text.count - start);
  b->text.count = start;
  b->open[b->depth]->text = pt_arena_text(b->arena, own);
  if (!b->open[b->depth--]->text) b->status = PT_ERR_MEMORY;
}

/* Expat would skip it in silence. It limits the growth of other entities itself. */
static int refuse_external_entity(XML_Parser parser, const char *context, const char *base,
                                  const char *name, const char *public_name) {
  (void)context, (void)base, (void)public_name;
  builder *b = XML_GetUserData(parser);
  b->status = PT_REFUSE(b->path, (int64_t)XML_GetCurrentLineNumber(parser),
                        "the entity from '%.200s' is not fetched; put its text in its place", name);
  return XML_STATUS_ERROR;
}

pt_status pt_read_xml(pt_arena *arena, const char *path, pt_tree **root) {
  pt_span text;
  PT_PASS(pt_read_whole(arena, path, &text));
  builder b = {arena, path, XML_ParserCreateNS(NULL, NAMESPACE_END), .links = {root}};
  if (!b.parser) return PT_FAIL(PT_ERR_MEMORY, "out of memory for an XML parser");
  XML_SetUserData(b.parser, &b);
  XML_SetElementHandler(b.parser, begin_element, end_element);
  XML_SetExternalEntityRefHandler(b.parser, refuse_external_entity);
  XML_SetCharacterDataHandler(b.parser, add_text);
  if (XML_Parse(b.parser, text.begin, (int)pt_span_length(text), 1) != XML_STATUS_OK &&
      b.status == PT_OK)
    b.status = PT_REFUSE(path, (int64_t)XML_GetCurrentLineNumber(b.parser), "%s; mend the XML",
                         XML_ErrorString(XML_GetErrorCode(b.parser)));
  XML_ParserFree(b.parser);
  pt_list_free(&b.text);
  return b.status;
}
