/* The public calls for files. A format is told by its first bytes. */
#include "cg/formats/formats.h"
#include "comm/collective.h"
#include "io/writer.h"

static const struct {
  bool (*recognise)(pt_span first_bytes);
  pt_status (*read)(pt_context *ctx, pt_reader *reader, pt_cg_input *input);
  bool has_vectors;
} FORMATS[] = {
    {pt_cg_is_matrix_market, pt_cg_read_matrix_market, true},
    {pt_cg_is_petsc_binary, pt_cg_read_petsc_binary, true},
    {pt_cg_is_harwell_boeing, pt_cg_read_harwell_boeing, false},
};

static pt_status recognise(pt_reader *reader, const pt_cg_input *input, size_t *format) {
  enum { ENOUGH_TO_TELL = 4096 };
  pt_span first_bytes;
  PT_PASS(pt_reader_open(reader, input->path));
  PT_PASS(pt_reader_peek(reader, ENOUGH_TO_TELL, &first_bytes));
  for (*format = 0; *format < PT_COUNT_OF(FORMATS); ++*format)
    if ((FORMATS[*format].has_vectors || !input->is_vector) &&
        FORMATS[*format].recognise(first_bytes))
      return PT_OK;
  return PT_REFUSE(input->path, 1,
                   "%s; unpack any archive, and give a Matrix Market file, which starts with "
                   "%%%%MatrixMarket, %sor a PETSc binary file",
                   pt_span_length(first_bytes) ? "the format is not known" : "the file is empty",
                   input->is_vector ? "" : "a Harwell-Boeing file ");
}

static pt_status read_file(pt_context *ctx, pt_cg_input *input) {
  pt_reader reader = {0};
  size_t format = 0;
  pt_status status = pt_agree(ctx, ctx->rank == 0 ? recognise(&reader, input, &format) : PT_OK);
  pt_broadcast(ctx, &format, sizeof format);
  if (status == PT_OK) status = FORMATS[format].read(ctx, &reader, input);
  pt_reader_close(&reader);
  return status;
}

pt_status pt_csr_load(pt_context *ctx, const char *name, pt_csr **out) {
  const double started = pt_now();
  pt_status status;
  pt_cg_input input = {.path = name};
  pt_cg_csr *matrix = NULL;
  *out = NULL;
  PT_TRY(pt_cg_is_grid(name) ? pt_cg_build_grid(ctx, &input) : read_file(ctx, &input));
  PT_TRY(pt_agree(ctx, PT_NEW(matrix, 1)));
  *matrix = input.rows;
  *out = &matrix->view;
done:
  if (status != PT_OK) {
    pt_cg_csr_free(&input.rows);
    pt_free(matrix);
  }
  pt_layout_clear(&input.layout);
  pt_timer_stop(pt_timer_named(&ctx->timers, "read"), started);
  return status;
}

void pt_csr_destroy(pt_csr *matrix) {
  if (matrix) pt_cg_csr_free((pt_cg_csr *)matrix);
  pt_free(matrix);
}

static pt_status check_vector(pt_context *ctx, int64_t rows, const double *values) {
  if (!pt_any(ctx, rows < 0 || (rows > 0 && !values))) return PT_OK;
  return PT_FAIL(PT_ERR_INPUT, "a rank has rows of a vector but no array, or fewer than 0 rows");
}

pt_status pt_cg_read_vectors(pt_context *ctx, const char *path, int64_t rows, int64_t most,
                             double *values, int64_t *count) {
  const double started = pt_now();
  pt_status status;
  pt_cg_input input = {.path = path, .is_vector = true, .columns = most};
  if (!pt_all_same(ctx, (uint64_t)most) || most < 1)
    return PT_FAIL(PT_ERR_INPUT,
                   "there is room for no vector, or the ranks differ in it; give all the same");
  PT_TRY(check_vector(ctx, rows, values));
  PT_TRY(pt_layout_from_counts(ctx, rows, &input.layout));
  PT_TRY(read_file(ctx, &input));
  const pt_csr *read = &input.rows.view;
  *count = input.columns;
  for (int64_t k = 0; k < rows * *count; k++) values[k] = 0;
  for (int64_t row = 0; row < rows; row++)
    for (int64_t at = read->row_start[row]; at < read->row_start[row + 1]; at++)
      values[read->columns[at] * rows + row] = read->values[at];
done:
  pt_cg_csr_free(&input.rows);
  pt_layout_clear(&input.layout);
  pt_timer_stop(pt_timer_named(&ctx->timers, "read"), started);
  return status;
}

pt_status pt_cg_read_vector(pt_context *ctx, const char *path, int64_t rows, double *values) {
  return pt_cg_read_vectors(ctx, path, rows, 1, values, &(int64_t){0});
}

typedef struct {
  bool header_due;
  int64_t total, rows, printed;
  const double *values;
} printer;

static size_t print_piece(void *state, char *piece) {
  enum { LONGEST_LINE = 32 };
  printer *p = state;
  int used = 0;
  if (p->header_due)
    used = snprintf(piece, PT_PIECE_BYTES,
                    "%%%%MatrixMarket matrix array real general\n%" PRId64 " 1\n", p->total);
  p->header_due = false;
  while (p->printed < p->rows && used + LONGEST_LINE <= PT_PIECE_BYTES)
    used += snprintf(piece + used, LONGEST_LINE, "%.16e\n", p->values[p->printed++]);
  return (size_t)used;
}

pt_status pt_cg_write_vector(pt_context *ctx, const char *path, int64_t rows,
                             const double *values) {
  const double started = pt_now();
  PT_PASS(check_vector(ctx, rows, values));
  printer p = {
      .header_due = ctx->rank == 0, .total = pt_total(ctx, rows), .rows = rows, .values = values};
  const pt_status status = pt_write_file(ctx, path, print_piece, &p);
  pt_timer_stop(pt_timer_named(&ctx->timers, "write"), started);
  return status;
}
