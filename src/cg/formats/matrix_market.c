/* Matrix Market files. Rank 0 reads the header; then each rank parses a slice of the lines. */
#include <string.h>

#include "base/number.h"
#include "cg/formats/assemble.h"
#include "comm/collective.h"
#include "comm/task.h"
#include "io/slices.h"

typedef struct {
  pt_cg_shape shape;
  bool is_array, is_pattern, is_symmetric;
} header;

/* Some writers put a single percent sign. */
bool pt_cg_is_matrix_market(pt_span first_bytes) {
  pt_span line = pt_take_line(&first_bytes);
  const pt_span word = pt_take_word(&line);
  return pt_span_is(word, "%%MatrixMarket") || pt_span_is(word, "%MatrixMarket");
}

static pt_status refuse_word(const pt_reader *reader, const char *what, pt_span word,
                             const char *supported) {
  if (word.begin == word.end)
    return PT_REFUSE_LINE(reader, "the header names no %s; give %s", what, supported);
  return PT_REFUSE_LINE(reader, "the %s " PT_QUOTE " is not supported; give %s", what,
                        PT_QUOTED(word), supported);
}

static pt_status expect_end(const pt_reader *reader, pt_span rest, const char *form) {
  pt_skip_blanks(&rest);
  if (rest.begin == rest.end || *rest.begin == '%') return PT_OK;
  const pt_span word = pt_take_word(&rest);
  return PT_REFUSE_LINE(reader, "unexpected " PT_QUOTE " at the end of the line; write '%s'",
                        PT_QUOTED(word), form);
}

static pt_status read_banner(pt_reader *reader, header *head) {
  pt_span line;
  PT_PASS(pt_reader_line(reader, &line));
  pt_take_word(&line);
  const pt_span object = pt_take_word(&line), layout = pt_take_word(&line);
  const pt_span field = pt_take_word(&line), symmetry = pt_take_word(&line);
  head->is_array = pt_span_is(layout, "array");
  head->is_pattern = pt_span_is(field, "pattern") && !head->is_array;
  head->is_symmetric = pt_span_is(symmetry, "symmetric");

  if (!pt_span_is(object, "matrix")) return refuse_word(reader, "object", object, "matrix");
  if (!head->is_array && !pt_span_is(layout, "coordinate"))
    return refuse_word(reader, "layout", layout, "coordinate or array");
  if (!head->is_pattern && !pt_span_is(field, "real") && !pt_span_is(field, "double") &&
      !pt_span_is(field, "integer") && !pt_span_is(field, "unsigned-integer"))
    return refuse_word(reader, "field", field,
                       head->is_array ? "real or integer" : "real, integer or pattern");
  if (!head->is_symmetric && !pt_span_is(symmetry, "general"))
    return refuse_word(reader, "symmetry", symmetry, "general or symmetric");
  return expect_end(reader, line, "%%MatrixMarket matrix LAYOUT FIELD SYMMETRY");
}

static bool holds_data(pt_span line) {
  pt_skip_blanks(&line);
  return line.begin < line.end && *line.begin != '%';
}

static pt_status next_data_line(pt_reader *reader, pt_span *line) {
  do PT_PASS(pt_reader_line(reader, line));
  while (line->begin && !holds_data(*line));
  return PT_OK;
}

static pt_status read_sizes(pt_reader *reader, header *head) {
  const char *form = head->is_array ? "rows columns" : "rows columns entries";
  pt_cg_shape *shape = &head->shape;
  pt_span line;
  PT_PASS(next_data_line(reader, &line));
  if (!line.begin)
    return PT_REFUSE_LINE(reader, "the file ends before its sizes; write '%s'", form);
  const pt_span whole = line;
  shape->line = reader->line;
  if (!pt_take_integer(&line, &shape->rows) || !pt_take_integer(&line, &shape->columns) ||
      (!head->is_array && !pt_take_integer(&line, &shape->entries)) || shape->rows < 0 ||
      shape->columns < 0 || shape->entries < 0)
    return PT_REFUSE_LINE(reader, "cannot read the sizes from " PT_QUOTE "; write '%s'",
                          PT_QUOTED(whole), form);
  if (head->is_array) {
    if (__builtin_mul_overflow(shape->rows, shape->columns, &shape->entries))
      return PT_REFUSE_LINE(reader, "no file can hold an array of this size; check the sizes");
    if (head->is_symmetric) shape->entries -= (shape->entries - shape->rows) / 2;
  }
  return expect_end(reader, line, form);
}

static pt_status read_header(pt_reader *reader, const pt_cg_input *input, header *head) {
  PT_PASS(read_banner(reader, head));
  PT_PASS(read_sizes(reader, head));
  if (input->is_vector && head->is_symmetric && head->shape.rows != head->shape.columns)
    return PT_REFUSE(input->path, 1, "a vector cannot be symmetric; declare it general");
  return PT_OK;
}

typedef struct {
  pt_reader *reader;
  header head;
  bool is_last;        /* of the slices */
  int64_t entries;     /* before the next, in the whole file */
  int64_t row, column; /* of an array's next value */
} parser;

static int64_t first_row_of(const parser *p, int64_t column) {
  return p->head.is_symmetric ? column : 0;
}

static void find_place_in_array(parser *p) {
  int64_t rest = pt_min(p->entries, p->head.shape.entries - 1);
  for (; rest >= p->head.shape.rows - first_row_of(p, p->column); p->column++)
    rest -= p->head.shape.rows - first_row_of(p, p->column);
  p->row = first_row_of(p, p->column) + rest;
}

static const char *form_of(const parser *p) {
  if (p->head.is_array) return "value";
  return p->head.is_pattern ? "row column" : "row column value";
}

static pt_status refuse_number(const parser *p, pt_span rest, const char *what) {
  const pt_span word = pt_take_word(&rest);
  if (word.begin == word.end)
    return PT_REFUSE_LINE(p->reader, "entry %" PRId64 " of %" PRId64 " has no %s; write '%s'",
                          p->entries, p->head.shape.entries, what, form_of(p));
  const bool has_comma = memchr(word.begin, ',', (size_t)pt_span_length(word));
  return PT_REFUSE_LINE(p->reader, "cannot read the %s from " PT_QUOTE "; write '%s'%s", what,
                        PT_QUOTED(word), form_of(p),
                        has_comma ? " with a decimal point and blanks, and no commas" : "");
}

static inline pt_status take_index(const parser *p, pt_span *line, const char *what, int64_t size,
                                   int64_t *index) {
  if (!pt_take_integer(line, index)) return refuse_number(p, *line, what);
  if (*index < 1 || *index > size)
    return PT_REFUSE_LINE(
        p->reader, "the %s %" PRId64 " is out of range; indices start at 1 and end at %" PRId64,
        what, *index, size);
  --*index;
  return PT_OK;
}

static pt_status parse_entry(parser *p, pt_span line, pt_cg_entry *entry) {
  const pt_cg_shape *shape = &p->head.shape;
  *entry = (pt_cg_entry){p->row, p->column, 1};
  if (!p->head.is_array) {
    PT_PASS(take_index(p, &line, "row index", shape->rows, &entry->row));
    PT_PASS(take_index(p, &line, "column index", shape->columns, &entry->column));
  } else if (++p->row == shape->rows) {
    p->row = first_row_of(p, ++p->column);
  }
  if (p->head.is_pattern) return expect_end(p->reader, line, form_of(p));

  pt_span value = line;
  if (!pt_take_real(&line, &entry->value)) return refuse_number(p, line, "value");
  if (!isfinite(entry->value)) {
    value = pt_take_word(&value);
    return PT_REFUSE_LINE(p->reader, "the value " PT_QUOTE " is not finite; check how it was made",
                          PT_QUOTED(value));
  }
  return expect_end(p->reader, line, form_of(p));
}

static pt_status read_entry(parser *p, pt_cg_entry *entry, bool *finished) {
  const int64_t declared = p->head.shape.entries;
  do {
    pt_span line;
    PT_PASS(next_data_line(p->reader, &line));
    *finished = !line.begin;
    if (*finished && p->is_last && p->entries < declared)
      return PT_REFUSE_LINE(p->reader,
                            "the file ends after %" PRId64 " of %" PRId64
                            " entries; it was cut short, or its sizes are wrong",
                            p->entries, declared);
    if (*finished) return PT_OK;
    if (++p->entries > declared)
      return PT_REFUSE_LINE(p->reader,
                            "the file has more than the %" PRId64
                            " entries that it declares; correct its sizes",
                            declared);
    PT_PASS(parse_entry(p, line, entry));
  } while (p->head.is_array && entry->value == 0);
  return PT_OK;
}

/* Coordinate lines do not depend on each other, so threads parse a batch of them ahead. A batch
 * with a fault is dropped, and read again line by line to find the first. */
enum { MOST_PIECES = 16, PIECE_BYTES = 1 << 18 };

typedef struct {
  pt_span text;
  int64_t lines;
  pt_list entries;
} piece;

typedef struct {
  pt_context *ctx;
  parser parser;
  int piece_count; /* 0 when reading line by line */
  piece pieces[MOST_PIECES];
  int current;
  int64_t given; /* of the current piece */
} batch;

static pt_status parse_piece(void *argument, int k) {
  batch *b = argument;
  parser p = b->parser;
  piece mine = b->pieces[k]; /* apart from its neighbours' cache lines */
  pt_status status = PT_OK;
  for (mine.lines = 0; mine.text.begin < mine.text.end; mine.lines++) {
    const pt_span line = pt_take_line(&mine.text);
    if (!holds_data(line)) continue;
    pt_cg_entry *entry = pt_list_extend(&mine.entries, 1, sizeof *entry);
    PT_TRY(entry ? parse_entry(&p, line, entry) : PT_ERR_MEMORY);
  }
done:
  b->pieces[k] = mine;
  return status;
}

static pt_status parse_batch(batch *b) {
  parser *p = &b->parser;
  pt_span lines;
  PT_PASS(pt_reader_peek_lines(p->reader, (int64_t)b->piece_count * PIECE_BYTES, &lines));
  if (lines.begin == lines.end) return PT_OK;
  pt_span rest = lines;
  for (int k = 0; k < b->piece_count; k++) {
    const char *begin = rest.begin;
    rest.begin += pt_span_length(rest) / (b->piece_count - k);
    pt_take_line(&rest);
    b->pieces[k].text = (pt_span){begin, rest.begin};
    b->pieces[k].entries.count = 0;
  }
  const pt_status status =
      pt_run_parts(b->ctx, b->piece_count, &(pt_task){.run = parse_piece, .argument = b});
  if (status == PT_ERR_MEMORY) return status;

  int64_t line_count = 0, entries = p->entries;
  for (int k = 0; k < b->piece_count; k++) {
    line_count += b->pieces[k].lines;
    entries += b->pieces[k].entries.count;
  }
  if (status != PT_OK || entries > p->head.shape.entries) {
    b->piece_count = 0;
    return PT_OK;
  }
  pt_reader_skip_lines(p->reader, lines, line_count);
  p->entries = entries;
  b->current = 0;
  return PT_OK;
}

static bool take_parsed(batch *b, pt_cg_entry *entry) {
  for (; b->current < b->piece_count; b->current++, b->given = 0) {
    const pt_list *entries = &b->pieces[b->current].entries;
    if (b->given == entries->count) continue;
    *entry = ((const pt_cg_entry *)entries->items)[b->given++];
    return true;
  }
  return false;
}

static pt_status next_entry(void *state, pt_cg_entry *entry, bool *finished) {
  batch *b = state;
  if (take_parsed(b, entry)) return PT_OK;
  if (b->piece_count) PT_PASS(parse_batch(b));
  return take_parsed(b, entry) ? PT_OK : read_entry(&b->parser, entry, finished);
}

pt_status pt_cg_read_matrix_market(pt_context *ctx, pt_reader *reader, pt_cg_input *input) {
  batch b = {.ctx = ctx, .parser = {.reader = reader}};
  parser *p = &b.parser;
  PT_PASS(pt_agree(ctx, ctx->rank == 0 ? read_header(reader, input, &p->head) : PT_OK));
  pt_broadcast(ctx, &p->head, sizeof p->head);
  PT_PASS(pt_cg_accept_shape(ctx, &p->head.shape, input));

  pt_slice slice;
  PT_PASS(pt_reader_take_slice(ctx, reader, input->path, holds_data, &slice));
  p->is_last = slice.is_last;
  p->entries = slice.records_before;
  if (p->head.is_array) find_place_in_array(p);
  else b.piece_count = (int)pt_min(ctx->threads, MOST_PIECES);

  const bool plausible = !p->head.is_array && p->head.shape.entries <= reader->stream.bytes / 4;
  const pt_cg_entry_source source = {next_entry, &b, .symmetric_at = p->head.is_symmetric,
                                     .expected = plausible ? p->head.shape.entries : 0};
  const pt_status status = pt_cg_assemble(ctx, &source, input);
  for (int k = 0; k < MOST_PIECES; k++) pt_list_free(&b.pieces[k].entries);
  return status;
}
