/* Reads a file as lines or as bytes, gzipped or not, through one buffer. All calls are local. */
#pragma once

#include "base/arena.h"
#include "io/stream.h"

/* Starts as {0}, which reads as an empty file. */
typedef struct {
  pt_stream stream;
  int64_t line; /* the number of the last line given out */
  int64_t stop; /* a line that starts at this offset or later is not given out */
  pt_list buffer;
  int64_t taken;  /* bytes of the buffer that were given out */
  int64_t offset; /* of the buffer in the unpacked file */
  bool at_end;
  bool unterminated; /* the last line given out had no newline */
} pt_reader;

/* Refuses the input at the reader's last line. */
#define PT_REFUSE_LINE(reader, ...) PT_REFUSE((reader)->stream.path, (reader)->line, __VA_ARGS__)

/* Skips a UTF-8 byte-order mark. `path` must outlive the reader. */
pt_status pt_reader_open(pt_reader *reader, const char *path);
void pt_reader_close(pt_reader *reader);

/* A span that a reader gives is valid until the next call on it. */

/* Gives the next line without its LF or CRLF. Past the last one, line->begin is NULL. */
pt_status pt_reader_line(pt_reader *reader, pt_span *line);

/* Each gives `count` bytes, or what is left. Peeking does not use them up. */
pt_status pt_reader_peek(pt_reader *reader, int64_t count, pt_span *bytes);
pt_status pt_reader_take(pt_reader *reader, int64_t count, pt_span *bytes);

/* For parsing on several threads: the whole lines, with their newlines, in the next `count` bytes.
 * There may be none. Skipping uses them up, once the caller has counted them. */
pt_status pt_reader_peek_lines(pt_reader *reader, int64_t count, pt_span *lines);
void pt_reader_skip_lines(pt_reader *reader, pt_span lines, int64_t count);

static inline int64_t pt_reader_position(const pt_reader *reader) {
  return reader->offset + reader->taken;
}

/* Goes to an offset in the unpacked file, or to its end. Only a plain file can go back. A gzipped
 * file's checksum is verified on reaching its end. */
pt_status pt_reader_seek(pt_reader *reader, int64_t offset);

/* All of a small file, with a NUL after it. */
pt_status pt_read_whole(pt_arena *arena, const char *path, pt_span *text);
