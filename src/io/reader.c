#include "io/reader.h"

#include <string.h>

#include "base/integers.h"

enum { BYTE_ORDER_MARK = 3, CHUNK = 1 << 17, LONGEST_LINE = 1 << 28 };

static pt_span unread(const pt_reader *reader) {
  const char *text = reader->buffer.items;
  return (pt_span){text + reader->taken, text + reader->buffer.count};
}

/* Drops what was given out, and reads `more` bytes, but at least a chunk. */
static pt_status refill(pt_reader *reader, int64_t more) {
  pt_list *buffer = &reader->buffer;
  const int64_t kept = buffer->count - reader->taken, wanted = pt_max(CHUNK, more);
  if (kept) memmove(buffer->items, unread(reader).begin, (size_t)kept);
  reader->offset += reader->taken;
  reader->taken = 0;
  buffer->count = kept;
  PT_PASS(pt_list_reserve(buffer, kept + wanted, 1));
  size_t got = 0;
  PT_PASS(pt_stream_read(&reader->stream, (char *)buffer->items + kept, (size_t)wanted, &got));
  buffer->count += (int64_t)got;
  reader->at_end = (int64_t)got < wanted;
  return PT_OK;
}

static bool starts_with(pt_span text, const char *prefix) {
  const size_t length = strlen(prefix);
  return (size_t)pt_span_length(text) >= length && memcmp(text.begin, prefix, length) == 0;
}

/* Without a mark, it has a null byte beside each plain character. */
static bool is_utf16(pt_span text) {
  if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff")) return true;
  const char *c = text.begin;
  return pt_span_length(text) >= 4 && !c[0] != !c[1] && !c[0] == !c[2] && !c[1] == !c[3];
}

pt_status pt_reader_open(pt_reader *reader, const char *path) {
  *reader = (pt_reader){.stop = INT64_MAX};
  PT_PASS(pt_stream_open(&reader->stream, path));
  PT_PASS(refill(reader, 0));
  if (is_utf16(unread(reader))) return PT_REFUSE(path, 1, "the text is UTF-16; save it as UTF-8");
  if (starts_with(unread(reader), "\xef\xbb\xbf")) reader->taken = BYTE_ORDER_MARK;
  return PT_OK;
}

void pt_reader_close(pt_reader *reader) {
  pt_stream_close(&reader->stream);
  pt_list_free(&reader->buffer);
  *reader = (pt_reader){0};
}

static pt_status check_line_ends(const pt_reader *reader, pt_span first_line) {
  while (first_line.begin < first_line.end && pt_is_blank(first_line.end[-1])) first_line.end--;
  if (!memchr(first_line.begin, '\r', (size_t)pt_span_length(first_line))) return PT_OK;
  return PT_REFUSE_LINE(reader, "lines end with CR alone; save the file with LF or CRLF");
}

pt_status pt_reader_line(pt_reader *reader, pt_span *line) {
  const bool is_first = reader->line == 0 && pt_reader_position(reader) <= BYTE_ORDER_MARK;
  *line = (pt_span){0};
  if (pt_reader_position(reader) >= reader->stop) return PT_OK;
  for (;;) {
    const pt_span rest = unread(reader);
    const char *newline = memchr(rest.begin, '\n', (size_t)pt_span_length(rest));
    if (newline || (reader->at_end && rest.begin < rest.end)) {
      *line = (pt_span){rest.begin, newline ? newline : rest.end};
      reader->taken += pt_span_length(*line) + (newline != NULL);
      reader->unterminated = !newline;
      reader->line++;
      if (line->begin < line->end && line->end[-1] == '\r') line->end--;
      return is_first ? check_line_ends(reader, *line) : PT_OK;
    }
    if (reader->at_end) return PT_OK;
    if (pt_span_length(rest) >= LONGEST_LINE)
      return PT_REFUSE(reader->stream.path, reader->line + 1,
                       "the line is longer than %d MiB; check that this is a text file",
                       LONGEST_LINE >> 20);
    PT_PASS(refill(reader, pt_span_length(rest)));
  }
}

pt_status pt_reader_peek(pt_reader *reader, int64_t count, pt_span *bytes) {
  const int64_t missing = count - pt_span_length(unread(reader));
  if (missing > 0 && !reader->at_end) PT_PASS(refill(reader, missing));
  *bytes = unread(reader);
  bytes->end = bytes->begin + pt_min(count, pt_span_length(*bytes));
  return PT_OK;
}

pt_status pt_reader_peek_lines(pt_reader *reader, int64_t count, pt_span *lines) {
  *lines = (pt_span){0};
  count = pt_min(count, reader->stop - pt_reader_position(reader));
  if (count <= 0) return PT_OK;
  PT_PASS(pt_reader_peek(reader, count, lines));
  const char *newline = memrchr(lines->begin, '\n', (size_t)pt_span_length(*lines));
  lines->end = newline ? newline + 1 : lines->begin;
  return PT_OK;
}

void pt_reader_skip_lines(pt_reader *reader, pt_span lines, int64_t count) {
  reader->taken += pt_span_length(lines);
  reader->line += count;
}

pt_status pt_reader_take(pt_reader *reader, int64_t count, pt_span *bytes) {
  PT_PASS(pt_reader_peek(reader, count, bytes));
  reader->taken += pt_span_length(*bytes);
  return PT_OK;
}

pt_status pt_reader_seek(pt_reader *reader, int64_t offset) {
  const bool in_buffer =
      offset >= reader->offset && offset - reader->offset <= reader->buffer.count;
  if (!in_buffer && reader->stream.bytes >= 0) {
    reader->offset = pt_min(offset, reader->stream.bytes);
    reader->taken = reader->buffer.count = 0;
    reader->at_end = false;
    return pt_stream_seek(&reader->stream, reader->offset);
  }
  while (offset - reader->offset > reader->buffer.count && !reader->at_end) {
    reader->taken = reader->buffer.count;
    PT_PASS(refill(reader, 0));
  }
  reader->taken = pt_min(offset - reader->offset, reader->buffer.count);
  return PT_OK;
}

pt_status pt_read_whole(pt_arena *arena, const char *path, pt_span *text) {
  enum { LARGEST = 1 << 28 };
  pt_reader reader = {0};
  pt_span bytes = {0};
  pt_status status = pt_reader_open(&reader, path);
  for (int64_t wanted = 1 << 16; status == PT_OK; wanted *= 2) {
    status = pt_reader_peek(&reader, wanted, &bytes);
    if (pt_span_length(bytes) < wanted) break;
    if (wanted == LARGEST)
      status = PT_REFUSE(path, 0, "the file has 256 MiB or more; check that it is the right one");
  }
  const char *copy = status == PT_OK ? pt_arena_text(arena, bytes) : NULL;
  if (copy) *text = (pt_span){copy, copy + pt_span_length(bytes)};
  pt_reader_close(&reader);
  return status == PT_OK && !copy ? PT_ERR_MEMORY : status;
}
