#include "md/script/source.h"

#include <string.h>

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

static pt_status read_lines(pt_shared_file *file, pt_source *source) {
  for (;;) {
    pt_span line;
    PT_PASS(pt_shared_line(file, &line));
    if (!line.begin) return PT_OK;
    if (memchr(line.begin, 0, (size_t)pt_span_length(line)))
      return PT_REFUSE(source->name, file->line, "this is not text; give a LAMMPS input script");
    PT_PASS(pt_agree(file->ctx, append(&source->text, line, '\n')));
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
  if (status == PT_OK) status = append(&source->text, pt_span_of(text), '\n');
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
