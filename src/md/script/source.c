#include "md/script/source.h"

#include <string.h>

#include "base/integers.h"
#include "comm/collective.h"
#include "io/shared.h"

static pt_status append(pt_list *text, pt_span span, char ending) {
  const int64_t length = pt_span_length(span);
  char *room = pt_list_extend(text, length + 1, 1);
  if (!room) return PT_ERR_MEMORY;
  memcpy(room, span.begin, (size_t)length);
  room[length] = ending;
  return PT_OK;
}

/* Text copied from a manual or a web page has typeset blanks, signs and quotes. As in lmp, they
 * stand for the plain ones. Gives the length of the first character, if it is one of those. */
static size_t read_typeset(const char *text, char *plain) {
  static const char *const KINDS[] = {
      (" \u00a0\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u202f"
       "\u2060\u2063\ufeff"),
      "+\u02d6\u2064", "-\u02d7\u2212", "'\u2018\u2019", "\"\u201c\u201d"};
  const unsigned char lead = (unsigned char)*text;
  if (lead < 0xc0 || (unsigned char)text[1] < 0x80) return 0;
  char character[4] = {text[0], text[1]};
  if (lead >= 0xe0) character[2] = text[2];
  for (size_t k = 0; k < PT_COUNT_OF(KINDS); k++)
    if (strlen(character) == (lead < 0xe0 ? 2 : 3) && strstr(KINDS[k], character))
      return *plain = *KINDS[k], strlen(character);
  return 0;
}

static pt_status append_plain(pt_list *text, pt_span line) {
  int64_t length = text->count;
  PT_PASS(append(text, line, '\n'));
  char *chars = text->items;
  for (int64_t k = length; k < text->count; length++) {
    char plain = chars[k];
    k += pt_max((int64_t)read_typeset(chars + k, &plain), 1);
    chars[length] = plain;
  }
  text->count = length;
  return PT_OK;
}

static pt_status read_lines(pt_shared_file *file, pt_source *source) {
  for (;;) {
    pt_span line;
    PT_PASS(pt_shared_line(file, &line));
    if (!line.begin) return PT_OK;
    if (memchr(line.begin, 0, (size_t)pt_span_length(line)))
      return PT_REFUSE(source->name, file->line, "this is not text; give a LAMMPS input script");
    PT_PASS(pt_agree(file->ctx, append_plain(&source->text, line)));
  }
}

pt_status pt_source_load(pt_context *ctx, pt_source *source, const char *path) {
  pt_shared_file file = {0};
  PT_PASS(pt_agree(ctx, pt_copy_text(&source->name, path ? path : "stdin")));
  pt_status status = pt_shared_open(ctx, &file, path ? path : "/dev/stdin");
  if (status == PT_OK) status = read_lines(&file, source);
  pt_shared_close(&file);
  return status;
}

pt_status pt_source_from_text(pt_context *ctx, pt_source *source, const char *text,
                              const char *name) {
  pt_status status = name ? pt_copy_text(&source->name, name) : PT_OK;
  if (status == PT_OK) status = append_plain(&source->text, pt_span_of(text));
  return pt_agree(ctx, status);
}

pt_status pt_source_copy(pt_source *copy, const pt_source *source) {
  const char *text = source->text.items;
  if (source->name) PT_PASS(pt_copy_text(&copy->name, source->name));
  if (!text) return PT_OK;
  return append(&copy->text, (pt_span){text, text + source->text.count - 1}, '\n');
}

static int triple_quotes_in(pt_span line) {
  int count = 0;
  for (const char *c = line.begin; line.end - c >= 3; c++)
    if (memcmp(c, "\"\"\"", 3) == 0) count++, c += 2;
  return count;
}

pt_status pt_source_next(pt_source *source, pt_list *command) {
  const char *text = source->text.items;
  command->count = 0;
  source->line = source->lines_read + 1;
  for (int quotes = 0; pt_source_has_more(source);) {
    pt_span line = {text + source->offset, NULL};
    line.end = memchr(line.begin, '\n', (size_t)(source->text.count - source->offset));
    source->offset = line.end + 1 - text;
    source->lines_read++;
    while (line.end > line.begin && (pt_is_blank(line.end[-1]) || line.end[-1] == '\r')) line.end--;
    quotes += triple_quotes_in(line);
    const bool joined = line.end > line.begin && line.end[-1] == '&';
    PT_PASS(append(command, line, '\n'));
    if (joined) command->count -= 2;
    else if (quotes % 2 == 0) break;
  }
  char *chars = command->items;
  if (command->count > 0 && chars[command->count - 1] == '\n') command->count--;
  return append(command, pt_span_of(""), '\0');
}

void pt_source_destroy(pt_source *source) {
  pt_free(source->name);
  pt_list_free(&source->text);
  *source = (pt_source){0};
}
