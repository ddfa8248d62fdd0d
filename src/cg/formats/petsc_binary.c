/* PETSc's binary files, which are big-endian. Each rank reads its own rows. Arrays grow with what
 * is read, so a header cannot claim more memory than its file fills. */
#include <string.h>

#include "cg/formats/assemble.h"
#include "comm/collective.h"

enum { MATRIX_CLASS = 1211216, VECTOR_CLASS = 1211214, DOUBLE_BYTES = 8 };

typedef struct {
  pt_cg_shape shape;
  int64_t integer_bytes;
  int64_t data_at; /* the offset that follows the header */
} header;

static uint64_t decode_bits(const char *bytes, int64_t count) {
  uint64_t bits = 0;
  for (int64_t k = 0; k < count; k++) bits = bits << 8 | (unsigned char)bytes[k];
  return bits;
}

static int64_t decode_integer(const char *bytes, int64_t count) {
  const uint64_t bits = decode_bits(bytes, count);
  return count == 4 ? (int32_t)bits : (int64_t)bits;
}

/* 4 or 8, or 0 if the file is not PETSc's. */
static int64_t integer_bytes_of(pt_span first_bytes) {
  for (int64_t count = 4; count <= 8 && count <= pt_span_length(first_bytes); count += 4) {
    const int64_t class = decode_integer(first_bytes.begin, count);
    if (class == MATRIX_CLASS || class == VECTOR_CLASS) return count;
  }
  return 0;
}

bool pt_cg_is_petsc_binary(pt_span first_bytes) { return integer_bytes_of(first_bytes) > 0; }

/* An array in the file, of which this rank wants some items. */
typedef struct {
  const char *name;
  int64_t at, item_bytes, declared;
} section;

static pt_status refuse_short(pt_reader *reader, const section *from) {
  PT_PASS(pt_reader_seek(reader, INT64_MAX));
  const int64_t found = pt_max(0, pt_reader_position(reader) - from->at) / from->item_bytes;
  return PT_REFUSE(reader->stream.path, 0,
                   "the file ends after %" PRId64 " of %" PRId64
                   " %s; it was cut short, or not written in real double precision",
                   found, from->declared, from->name);
}

/* Appends items, as int64_t or as double. */
static pt_status read_section(pt_reader *reader, const section *from, int64_t first, int64_t count,
                              pt_list *into) {
  enum { ITEMS_AT_ONCE = 1 << 14 };
  PT_PASS(pt_reader_seek(reader, from->at + first * from->item_bytes));
  for (int64_t now = 0; count > 0; count -= now) {
    now = pt_min(count, ITEMS_AT_ONCE);
    pt_span bytes;
    PT_PASS(pt_reader_take(reader, now * from->item_bytes, &bytes));
    if (pt_span_length(bytes) < now * from->item_bytes) return refuse_short(reader, from);
    char *items = pt_list_extend(into, now, sizeof(int64_t));
    if (!items) return PT_ERR_MEMORY;
    for (int64_t k = 0; k < now; k++) {
      const int64_t item = decode_integer(bytes.begin + k * from->item_bytes, from->item_bytes);
      memcpy(items + k * (int64_t)sizeof item, &item, sizeof item);
    }
  }
  return PT_OK;
}

static pt_status take_integer(pt_reader *reader, const header *head, int64_t *value) {
  pt_span bytes;
  PT_PASS(pt_reader_take(reader, head->integer_bytes, &bytes));
  if (pt_span_length(bytes) < head->integer_bytes)
    return PT_REFUSE(reader->stream.path, 0, "the file ends within a header; it was cut short");
  *value = decode_integer(bytes.begin, head->integer_bytes);
  return PT_OK;
}

static pt_status read_object_header(pt_reader *reader, header *head, int64_t *class) {
  const int64_t largest = INT64_MAX / 64;
  pt_cg_shape *shape = &head->shape;
  PT_PASS(take_integer(reader, head, class));
  PT_PASS(take_integer(reader, head, &shape->rows));
  shape->columns = 1;
  shape->entries = shape->rows;
  if (*class == MATRIX_CLASS) {
    PT_PASS(take_integer(reader, head, &shape->columns));
    PT_PASS(take_integer(reader, head, &shape->entries));
  }
  head->data_at = pt_reader_position(reader);
  if (*class == MATRIX_CLASS && shape->entries == -1)
    return PT_REFUSE(reader->stream.path, 0,
                     "PETSc's dense format is not supported; write it as aij");
  if (pt_min(shape->rows, pt_min(shape->columns, shape->entries)) >= 0 &&
      pt_max(shape->rows, shape->entries) <= largest)
    return PT_OK;
  return PT_REFUSE(reader->stream.path, 0,
                   "the sizes in the header are impossible; copy the file again");
}

/* Finds the first object of the kind wanted: a matrix and a vector often share a file. */
static pt_status read_header(pt_reader *reader, const pt_cg_input *input, header *head) {
  for (;;) {
    pt_span next;
    int64_t class = 0;
    PT_PASS(pt_reader_peek(reader, sizeof(int64_t), &next));
    head->integer_bytes = integer_bytes_of(next);
    if (head->integer_bytes == 0)
      return PT_REFUSE(input->path, 0, "this PETSc file holds no %s; give one that does",
                       input->is_vector ? "vector" : "matrix");
    PT_PASS(read_object_header(reader, head, &class));
    if (input->is_vector == (class == VECTOR_CLASS)) return PT_OK;
    const int64_t integers = class == MATRIX_CLASS ? head->shape.rows + head->shape.entries : 0;
    PT_PASS(pt_reader_seek(reader, head->data_at + integers * head->integer_bytes +
                                       head->shape.entries * DOUBLE_BYTES));
  }
}

typedef struct {
  pt_reader *reader;
  const pt_cg_input *input;
  header head;
  pt_list starts, columns, values;
  int64_t first_entry, entries; /* of this rank */
} loader;

static pt_status read_row_starts(loader *l) {
  const pt_layout *layout = &l->input->layout;
  const int64_t rows = pt_layout_count(layout);
  const section lengths = {"row lengths", l->head.data_at, l->head.integer_bytes, layout->total};
  PT_PASS(PT_APPEND(&l->starts, l->entries));
  PT_PASS(read_section(l->reader, &lengths, layout->begin, rows, &l->starts));
  int64_t *starts = l->starts.items;
  for (int64_t row = 0; row < rows; row++) {
    if (starts[row + 1] < 0 || starts[row + 1] > pt_min(layout->total, INT32_MAX))
      return PT_REFUSE(l->input->path, 0,
                       "row %" PRId64 " declares %" PRId64 " entries in %" PRId64
                       " columns; copy the file again",
                       layout->begin + row + 1, starts[row + 1], layout->total);
    starts[row + 1] += starts[row];
  }
  l->entries = starts[rows];
  return PT_OK;
}

/* A vector becomes a matrix with one entry in each row. */
static pt_status make_single_column(loader *l) {
  const int64_t column = 0;
  l->entries = pt_layout_count(&l->input->layout);
  for (int64_t row = 0; row <= l->entries; row++) {
    PT_PASS(PT_APPEND(&l->starts, row));
    PT_PASS(PT_APPEND(&l->columns, column));
  }
  return PT_OK;
}

static pt_status check_entries(const loader *l) {
  const int64_t *starts = l->starts.items, *columns = l->columns.items;
  const double *values = l->values.items;
  for (int64_t row = 0; row < l->starts.count - 1; row++)
    for (int64_t k = starts[row]; k < starts[row + 1]; k++) {
      const int64_t number = l->input->layout.begin + row + 1;
      if (columns[k] < 0 || columns[k] >= l->head.shape.columns)
        return PT_REFUSE(l->input->path, 0,
                         "row %" PRId64 " has the column index %" PRId64
                         ", which is out of range; indices here start at 0 and end at %" PRId64,
                         number, columns[k], l->head.shape.columns - 1);
      if (!isfinite(values[k]))
        return PT_REFUSE(l->input->path, 0,
                         "the value at (%" PRId64 ",%" PRId64
                         ") is not finite; check how it was made",
                         number, columns[k] + 1);
    }
  return PT_OK;
}

static pt_status read_entries(pt_context *ctx, loader *l) {
  const header *head = &l->head;
  const int64_t all = head->shape.entries;
  section values = {"values", head->data_at, DOUBLE_BYTES, all};
  if (!l->input->is_vector) {
    const section columns = {"column indices",
                             head->data_at + head->shape.rows * head->integer_bytes,
                             head->integer_bytes, all};
    values.at = columns.at + all * head->integer_bytes;
    PT_PASS(
        pt_agree(ctx, read_section(l->reader, &columns, l->first_entry, l->entries, &l->columns)));
  }
  pt_status status = read_section(l->reader, &values, l->first_entry, l->entries, &l->values);
  if (status == PT_OK && ctx->rank == ctx->ranks - 1) status = pt_reader_seek(l->reader, INT64_MAX);
  PT_PASS(pt_agree(ctx, status));
  return pt_agree(ctx, check_entries(l));
}

static pt_status load(pt_context *ctx, loader *l, pt_cg_input *input) {
  pt_status status = ctx->rank == 0 ? read_header(l->reader, input, &l->head) : PT_OK;
  if (status == PT_OK && ctx->rank == 0 && ctx->ranks > 1)
    status = pt_cg_need_regular_file(l->reader, "on several ranks, a PETSc binary file");
  PT_PASS(pt_agree(ctx, status));
  pt_broadcast(ctx, &l->head, sizeof l->head);
  PT_PASS(pt_cg_accept_shape(ctx, &l->head.shape, input));

  if (ctx->rank > 0) status = pt_reader_open(l->reader, input->path);
  if (status == PT_OK) status = input->is_vector ? make_single_column(l) : read_row_starts(l);
  PT_PASS(pt_agree(ctx, status));
  l->first_entry = pt_total_before(ctx, l->entries);
  const int64_t in_rows = pt_total(ctx, l->entries);
  if (in_rows != l->head.shape.entries)
    return PT_REFUSE(input->path, 0,
                     "the rows hold %" PRId64 " entries, but the header declares %" PRId64
                     "; copy the file again",
                     in_rows, l->head.shape.entries);
  return read_entries(ctx, l);
}

pt_status pt_cg_read_petsc_binary(pt_context *ctx, pt_reader *reader, pt_cg_input *input) {
  loader l = {.reader = reader, .input = input};
  const pt_status status = load(ctx, &l, input);
  pt_cg_csr_adopt(&input->rows, pt_layout_count(&input->layout), l.starts.items, l.columns.items,
                  l.values.items);
  return status;
}
