/* Harwell-Boeing and Rutherford-Boeing files. Rank 0 reads the column pointers, the row indices and
 * the values side by side, so that it never holds any of them whole. */
#include <string.h>

#include "base/log.h"
#include "base/number.h"
#include "cg/formats/assemble.h"
#include "cg/formats/fortran.h"
#include "comm/collective.h"

typedef struct {
  pt_cg_shape shape;
  bool is_symmetric, is_pattern;
} header;

typedef struct {
  header head;
  pt_fortran_run pointers, indices, values;
  int64_t column, column_end; /* the current one, and the entries up to its end */
} parser;

static bool is_one_of(char letter, const char *letters) {
  return letter && strchr(letters, letter);
}

/* The format has no mark of its own, but line 3 starts with a type such as RSA. */
bool pt_cg_is_harwell_boeing(pt_span first_bytes) {
  pt_take_line(&first_bytes);
  pt_take_line(&first_bytes);
  pt_span line = pt_take_line(&first_bytes);
  const pt_span type = pt_take_word(&line);
  return pt_span_length(type) == 3 && is_one_of(type.begin[0], "RCPIQrcpiq") &&
         is_one_of(type.begin[1], "SUHZRsuhzr") && is_one_of(type.begin[2], "AEae");
}

/* Of the line counts only the last matters, since the others follow from the formats. */
static pt_status read_line_counts(pt_reader *reader, bool *has_right_hand_sides) {
  int64_t counts[5] = {0};
  size_t found = 0;
  pt_span line;
  PT_PASS(pt_reader_line(reader, &line)); /* the title */
  PT_PASS(pt_reader_line(reader, &line));
  while (found < PT_COUNT_OF(counts) && pt_take_integer(&line, &counts[found])) found++;
  *has_right_hand_sides = counts[4] > 0;
  if (found >= 4) return PT_OK;
  return PT_REFUSE_LINE(reader, "cannot read the line counts; give four or five integers");
}

static const char *unsupported_kind(pt_span type) {
  if (is_one_of(type.begin[0], "Cc")) return "complex";
  if (is_one_of(type.begin[0], "Qq")) return "with its values in another file";
  if (is_one_of(type.begin[1], "Zz")) return "skew-symmetric";
  if (is_one_of(type.begin[1], "Hh")) return "Hermitian";
  return is_one_of(type.begin[2], "Ee") ? "elemental" : NULL;
}

static pt_status read_type_and_sizes(pt_reader *reader, header *head) {
  const int64_t largest = INT64_MAX / 4;
  pt_cg_shape *shape = &head->shape;
  pt_span line;
  PT_PASS(pt_reader_line(reader, &line));
  const pt_span type = pt_take_word(&line);
  if (unsupported_kind(type))
    return PT_REFUSE_LINE(reader, "the type " PT_QUOTE " (%s) is not supported; give RSA or RUA",
                          PT_QUOTED(type), unsupported_kind(type));
  head->is_pattern = is_one_of(type.begin[0], "Pp");
  head->is_symmetric = is_one_of(type.begin[1], "Ss");
  shape->line = reader->line;
  int64_t *const sizes[] = {&shape->rows, &shape->columns, &shape->entries};
  for (size_t k = 0; k < PT_COUNT_OF(sizes); k++)
    if (!pt_take_integer(&line, sizes[k]) || *sizes[k] < 0 || *sizes[k] > largest)
      return PT_REFUSE_LINE(reader, "cannot read the sizes; write 'type rows columns entries'");
  return PT_OK;
}

/* From the next opening parenthesis to the one that closes it. */
static pt_span take_format(pt_span *line) {
  pt_skip_blanks(line);
  const char *begin = line->begin;
  for (int depth = 0; line->begin < line->end;) {
    const char c = *line->begin++;
    depth += (c == '(') - (c == ')');
    if (c == ')' && depth <= 0) break;
  }
  return (pt_span){begin, line->begin};
}

static pt_status open_runs(pt_reader *reader, bool has_right_hand_sides, parser *p) {
  const pt_cg_shape *shape = &p->head.shape;
  p->pointers = (pt_fortran_run){.name = "column pointers", .count = shape->columns + 1};
  p->indices = (pt_fortran_run){.name = "row indices", .count = shape->entries};
  p->values = (pt_fortran_run){.name = "values", .count = shape->entries};
  pt_fortran_run *const runs[] = {&p->pointers, &p->indices, &p->values};

  pt_span line;
  PT_PASS(pt_reader_line(reader, &line));
  int64_t lines_before = 4 + has_right_hand_sides;
  for (int k = 0; k < (p->head.is_pattern ? 2 : 3); k++) {
    const pt_span format = line.begin ? take_format(&line) : pt_span_of("");
    if (!pt_fortran_format_parse(format, &runs[k]->format))
      return PT_REFUSE(reader->stream.path, 4,
                       "the format " PT_QUOTE " of the %s is not supported; give one like (16I5) "
                       "or (1P,4E20.13)",
                       PT_QUOTED(format), runs[k]->name);
    PT_PASS(pt_fortran_run_open(runs[k], reader->stream.path, lines_before));
    lines_before += pt_fortran_run_lines(runs[k]);
  }
  return PT_OK;
}

static pt_status read_header(const pt_context *ctx, pt_reader *reader, parser *p) {
  bool has_right_hand_sides = false;
  PT_PASS(pt_cg_need_regular_file(reader, "a Harwell-Boeing matrix"));
  PT_PASS(read_line_counts(reader, &has_right_hand_sides));
  PT_PASS(read_type_and_sizes(reader, &p->head));
  PT_PASS(open_runs(reader, has_right_hand_sides, p));
  if (has_right_hand_sides)
    pt_warn(ctx->log, "%s:5: the right-hand sides in this file are not used; give one as a vector",
            reader->stream.path);
  return PT_OK;
}

static pt_status next_pointer(parser *p) {
  const int64_t end = p->head.shape.entries + 1;
  const bool first = p->pointers.taken == 0, last = p->pointers.taken == p->head.shape.columns;
  const int64_t least = last ? end : p->column_end + 1, most = first ? 1 : end;
  int64_t pointer = 0;
  PT_PASS(pt_fortran_integer(&p->pointers, &pointer));
  if (pointer < least || pointer > most)
    return PT_REFUSE_LINE(&p->pointers.reader,
                          "column pointer %" PRId64 " is %" PRId64 "; for %" PRId64
                          " entries, pointers must rise from 1 to %" PRId64,
                          p->pointers.taken, pointer, end - 1, end);
  p->column = p->pointers.taken - 2;
  p->column_end = pointer - 1;
  return PT_OK;
}

static pt_status next_entry(void *state, pt_cg_entry *entry, bool *finished) {
  parser *p = state;
  while (p->indices.taken == p->column_end && p->pointers.taken < p->pointers.count)
    PT_PASS(next_pointer(p));
  *finished = p->indices.taken == p->indices.count;
  if (*finished) {
    pt_reader *furthest = p->head.is_pattern ? &p->indices.reader : &p->values.reader;
    return p->indices.count ? pt_reader_seek(furthest, INT64_MAX) : PT_OK;
  }

  *entry = (pt_cg_entry){.column = p->column, .value = 1};
  PT_PASS(pt_fortran_integer(&p->indices, &entry->row));
  if (entry->row < 1 || entry->row > p->head.shape.rows)
    return PT_REFUSE_LINE(&p->indices.reader,
                          "the row index %" PRId64
                          " is out of range; indices start at 1 and end at %" PRId64,
                          entry->row, p->head.shape.rows);
  entry->row--;
  return p->head.is_pattern ? PT_OK : pt_fortran_real(&p->values, &entry->value);
}

pt_status pt_cg_read_harwell_boeing(pt_context *ctx, pt_reader *reader, pt_cg_input *input) {
  pt_status status;
  parser p = {0}; /* on the other ranks it stays so, and has no entries */
  PT_TRY(pt_agree(ctx, ctx->rank == 0 ? read_header(ctx, reader, &p) : PT_OK));
  pt_broadcast(ctx, &p.head, sizeof p.head);
  PT_TRY(pt_cg_accept_shape(ctx, &p.head.shape, input));
  const int64_t symmetric_at = p.head.is_symmetric ? p.head.shape.line : 0;
  PT_TRY(pt_cg_assemble(ctx, &(pt_cg_entry_source){next_entry, &p, symmetric_at}, input));
done:
  pt_reader_close(&p.pointers.reader);
  pt_reader_close(&p.indices.reader);
  pt_reader_close(&p.values.reader);
  return status;
}
