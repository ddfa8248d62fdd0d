#include "cg/formats/assemble.h"

#include "base/log.h"
#include "comm/collective.h"
#include "comm/route.h"

static pt_status check_vector_shape(const pt_cg_shape *shape, pt_cg_input *input) {
  if (input->columns > 1 && (shape->columns < 1 || shape->columns > input->columns))
    return PT_REFUSE(input->path, shape->line,
                     "the file has %" PRId64 " columns; give 1 to %" PRId64, shape->columns,
                     input->columns);
  if (input->columns == 1 && shape->columns != 1)
    return PT_REFUSE(input->path, shape->line,
                     "the vector has %" PRId64 " columns; give one column", shape->columns);
  if (shape->rows != input->layout.total)
    return PT_REFUSE(input->path, shape->line,
                     "the vector has %" PRId64 " rows, but the matrix has %" PRId64
                     "; give one of the same length",
                     shape->rows, input->layout.total);
  input->columns = shape->columns;
  return PT_OK;
}

pt_status pt_cg_accept_shape(pt_context *ctx, const pt_cg_shape *shape, pt_cg_input *input) {
  /* Below this, rows are cheap enough to go on and name the first without a diagonal. */
  enum { MANY_ROWS = 1 << 24 };
  input->entries = shape->entries;
  if (input->is_vector) return check_vector_shape(shape, input);
  if (shape->rows != shape->columns)
    return PT_REFUSE(input->path, shape->line,
                     "the matrix is not square: it has %" PRId64 " rows and %" PRId64
                     " columns; CG needs a square one",
                     shape->rows, shape->columns);
  if (shape->rows == 0)
    return PT_REFUSE(input->path, shape->line, "the matrix has no rows; give at least one");
  if (shape->rows > MANY_ROWS && shape->entries < shape->rows)
    return PT_REFUSE(input->path, shape->line,
                     "%" PRId64 " entries cannot fill the diagonal of %" PRId64
                     " rows; check the sizes",
                     shape->entries, shape->rows);
  const pt_status status = pt_layout_even(ctx, shape->rows, 1, 1, &input->layout);
  if (status == PT_ERR_INPUT) return PT_REFUSE(input->path, shape->line, "%s", pt_error_message());
  return status;
}

pt_status pt_cg_need_regular_file(const pt_reader *reader, const char *format) {
  if (reader->stream.regular) return PT_OK;
  return PT_REFUSE(reader->stream.path, 0, "%s cannot be read from a pipe; save it to a file first",
                   format);
}

typedef struct {
  const pt_context *ctx;
  const pt_layout *layout;
  bool symmetric;
  pt_cg_entries kept;
  pt_route route;
  int64_t entries; /* that this rank has read */
} assembly;

/* Keeps the entry, its mirror or both, as far as their rows are this rank's. */
static inline pt_status keep(assembly *a, const pt_cg_entry *entry) {
  const int64_t first = a->layout->begin;
  if (pt_layout_owns(a->layout, entry->row))
    PT_PASS(pt_cg_entries_add(&a->kept, entry->row - first, pt_cg_key_of(entry->column, false),
                              entry->value));
  if (a->symmetric && entry->row != entry->column && pt_layout_owns(a->layout, entry->column))
    PT_PASS(pt_cg_entries_add(&a->kept, entry->column - first, pt_cg_key_of(entry->row, true),
                              entry->value));
  return PT_OK;
}

static int owner_of(const assembly *a, int64_t row) {
  return pt_layout_owns(a->layout, row) ? a->ctx->rank : pt_layout_rank_of(a->ctx, a->layout, row);
}

static pt_status read_round(assembly *a, const pt_cg_entry_source *source, bool *finished) {
  enum { ENTRIES_PER_ROUND = 1 << 17 };
  for (int k = 0; k < ENTRIES_PER_ROUND; k++) {
    pt_cg_entry entry;
    PT_PASS(source->next(source->state, &entry, finished));
    if (*finished) break;
    a->entries++;
    const int me = a->ctx->rank, owner = owner_of(a, entry.row);
    const int mirror_owner = a->symmetric ? owner_of(a, entry.column) : owner;
    if (owner != me) pt_route_add(&a->route, owner, &entry);
    if (mirror_owner != me && mirror_owner != owner) pt_route_add(&a->route, mirror_owner, &entry);
    PT_PASS(keep(a, &entry));
  }
  return PT_OK;
}

static pt_status make_rows(assembly *a, const pt_cg_entry_source *source, pt_cg_input *input) {
  pt_cg_clash clash = {0};
  PT_PASS(pt_cg_csr_from_entries(&input->rows, pt_layout_count(a->layout), &a->kept, &clash));
  if (!clash.found) return PT_OK;
  const int64_t row = a->layout->begin + clash.local_row + 1, column = clash.column + 1;
  return PT_REFUSE(input->path, source->symmetric_at,
                   "the matrix is declared symmetric, but the file holds both (%" PRId64 ",%" PRId64
                   ") and (%" PRId64 ",%" PRId64 "); keep one triangle, or declare it general",
                   column, row, row, column);
}

pt_status pt_cg_assemble(pt_context *ctx, const pt_cg_entry_source *source, pt_cg_input *input) {
  assembly a = {.ctx = ctx,
                .layout = &input->layout,
                .symmetric = source->symmetric_at > 0,
                .route = {.record_size = sizeof(pt_cg_entry)}};
  const int64_t share = source->expected * (a.symmetric ? 2 : 1) / ctx->ranks;
  pt_status status, mine = pt_cg_entries_reserve(&a.kept, share + share / 16);
  bool finished = false;
  pt_progress progress = pt_progress_begin(ctx->log, pt_now());
  /* A rank that meets a fault stays in the rounds, since a lower one may yet meet an earlier. */
  for (bool goes_on = true; goes_on;) {
    if (mine == PT_OK && !finished) mine = read_round(&a, source, &finished);
    PT_TRY(pt_route_exchange(ctx, &a.route, PT_OK));
    for (int64_t k = 0; mine == PT_OK && k < a.route.received.count; k++)
      mine = keep(&a, (const pt_cg_entry *)a.route.received.items + k);
    int64_t totals[] = {mine == PT_OK && !finished, a.entries};
    pt_totals(ctx, totals, PT_COUNT_OF(totals));
    goes_on = totals[0];
    pt_progress_tick(&progress, totals[1], input->entries, "reading", input->path);
  }
  PT_TRY(pt_agree(ctx, mine));
  status = pt_agree(ctx, make_rows(&a, source, input));
done:
  pt_progress_end(&progress);
  pt_route_clear(&a.route);
  pt_cg_entries_free(&a.kept);
  return status;
}
