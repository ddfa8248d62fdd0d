#include "cg/model/check.h"

#include "comm/collective.h"
#include "comm/route.h"
#include "numeric/bits.h"

/* How far a(i,j) and a(j,i) may differ, relative to sqrt(a(i,i) a(j,j)). */
static const double SYMMETRY_TOLERANCE = 1e-12;

static pt_status check_row_starts(const pt_layout *layout, const pt_csr *matrix) {
  if (!matrix->row_start || matrix->row_start[0] != 0)
    return PT_FAIL(PT_ERR_INPUT,
                   "row_start does not begin with 0; count each rank's entries from 0");
  for (int64_t row = 0; row < matrix->rows; row++)
    if (matrix->row_start[row + 1] < matrix->row_start[row])
      return PT_FAIL(PT_ERR_INPUT, "row %" PRId64 " ends before it starts; check row_start",
                     layout->begin + row + 1);
  if (matrix->row_start[matrix->rows] > 0 && (!matrix->columns || !matrix->values))
    return PT_FAIL(PT_ERR_INPUT, "the matrix has entries, but no array of columns or of values");
  return PT_OK;
}

static pt_status check_entries(const pt_layout *layout, const pt_csr *matrix, bool *sorted) {
  PT_PASS(check_row_starts(layout, matrix));
  bool rising = true;
  for (int64_t row = 0; row < matrix->rows; row++) {
    int64_t previous = -1;
    for (int64_t k = matrix->row_start[row]; k < matrix->row_start[row + 1]; k++) {
      const int64_t column = matrix->columns[k];
      if (column < 0 || column >= layout->total)
        return PT_FAIL(PT_ERR_INPUT,
                       "row %" PRId64 " has the column index %" PRId64 "; give 0 to %" PRId64,
                       layout->begin + row + 1, column, layout->total - 1);
      if (!isfinite(matrix->values[k]))
        return PT_FAIL(PT_ERR_INPUT,
                       "entry (%" PRId64 ",%" PRId64 ") is not finite; check how it was made",
                       layout->begin + row + 1, column + 1);
      rising &= column > previous;
      previous = column;
    }
  }
  *sorted = rising;
  return PT_OK;
}

pt_status pt_cg_check_entries(pt_context *ctx, const pt_layout *layout, const pt_csr *matrix,
                              bool *sorted) {
  return pt_agree(ctx, check_entries(layout, matrix, sorted));
}

static const double *find_entry(const pt_csr *matrix, int64_t local_row, int64_t column) {
  const int64_t begin = matrix->row_start[local_row], end = matrix->row_start[local_row + 1];
  if (begin == end) return NULL;
  const int64_t at = begin + pt_count_below(matrix->columns + begin, end - begin, column);
  return at < end && matrix->columns[at] == column ? &matrix->values[at] : NULL;
}

static double value_at(const pt_csr *matrix, int64_t local_row, int64_t column) {
  const double *entry = find_entry(matrix, local_row, column);
  return entry ? *entry : 0;
}

/* What a(row, column) should be, going by a(column, row). */
typedef struct {
  int64_t row, column;
  double mirror, mirror_diagonal;
} expectation;

typedef struct {
  const pt_layout *layout;
  const pt_csr *matrix;
  bool failed;
  expectation first;
} symmetry_check;

static void compare(symmetry_check *check, const expectation *expected) {
  const int64_t local_row = expected->row - check->layout->begin;
  const double value = value_at(check->matrix, local_row, expected->column);
  if (value == expected->mirror) return;

  /* The entries' own size matters only where the diagonal is at fault, which is reported next. */
  const double diagonal = value_at(check->matrix, local_row, expected->row);
  const double scale = fmax(sqrt(fabs(diagonal)) * sqrt(fabs(expected->mirror_diagonal)),
                            fmax(fabs(value), fabs(expected->mirror)));
  if (fabs(value - expected->mirror) <= SYMMETRY_TOLERANCE * scale) return;
  if (!check->failed || expected->row < check->first.row ||
      (expected->row == check->first.row && expected->column < check->first.column))
    check->first = *expected;
  check->failed = true;
}

static void compare_row(const pt_context *ctx, symmetry_check *check, int64_t local_row,
                        pt_route *route) {
  const pt_csr *matrix = check->matrix;
  const int64_t row = check->layout->begin + local_row;
  const double diagonal = value_at(matrix, local_row, row);
  for (int64_t k = matrix->row_start[local_row]; k < matrix->row_start[local_row + 1]; k++) {
    const expectation expected = {matrix->columns[k], row, matrix->values[k], diagonal};
    if (expected.row == row) continue;
    if (pt_layout_owns(check->layout, expected.row)) compare(check, &expected);
    else pt_route_add(route, pt_layout_rank_of(ctx, check->layout, expected.row), &expected);
  }
}

/* The fewest digits that tell two values apart, and at least six. */
static int digits_to_differ(double a, double b) {
  return (int)fmin(17, fmax(6, 2 + log10(fmax(fabs(a), fabs(b)) / fabs(a - b))));
}

static pt_status report_asymmetry(const symmetry_check *check) {
  if (!check->failed) return PT_OK;
  const expectation *first = &check->first;
  const double value = value_at(check->matrix, first->row - check->layout->begin, first->column);
  const char *advice = value != 0 ? "CG needs a symmetric matrix"
                                  : "if it is one triangle of a symmetric matrix, declare that in "
                                    "the file, or convert PETSc's sbaij to aij";
  const int digits = digits_to_differ(value, first->mirror);
  return PT_FAIL(PT_ERR_INPUT,
                 "the matrix is not symmetric: (%" PRId64 ",%" PRId64 ") is %.*g, but (%" PRId64
                 ",%" PRId64 ") is %.*g; %s",
                 first->row + 1, first->column + 1, digits, value, first->column + 1,
                 first->row + 1, digits, first->mirror, advice);
}

/* A hash in which each entry cancels its mirror, if they have the same bits. That is the usual
 * case, and needs no search and no message. It misses a difference with a chance of about 2^-64. */
static bool is_exactly_symmetric(pt_context *ctx, const pt_layout *layout, const pt_csr *matrix) {
  uint64_t balance = 0;
#pragma omp parallel for num_threads(ctx->threads) reduction(+ : balance)
  for (int64_t row = layout->begin; row < layout->end; row++) {
    const int64_t *start = matrix->row_start + (row - layout->begin);
    for (int64_t k = start[0]; k < start[1]; k++) {
      const int64_t column = matrix->columns[k];
      const uint64_t place = pt_mix((uint64_t)pt_max(row, column)) + (uint64_t)pt_min(row, column);
      const uint64_t hash = pt_mix(pt_mix(place) ^ pt_bits_of(matrix->values[k]));
      balance += (uint64_t)((column < row) - (column > row)) * hash;
    }
  }
  return pt_total(ctx, (int64_t)balance) == 0;
}

static pt_status check_symmetry(pt_context *ctx, const pt_layout *layout, const pt_csr *matrix) {
  enum { RECORDS_PER_ROUND = 1 << 17 };
  pt_status status;
  symmetry_check check = {.layout = layout, .matrix = matrix};
  pt_route route = {.record_size = sizeof(expectation)};
  int64_t row = 0;
  do {
    for (; row < matrix->rows && route.records.count < RECORDS_PER_ROUND; row++)
      compare_row(ctx, &check, row, &route);
    PT_TRY(pt_route_exchange(ctx, &route, PT_OK));
    for (int64_t k = 0; k < route.received.count; k++)
      compare(&check, (const expectation *)route.received.items + k);
  } while (pt_any(ctx, row < matrix->rows));
  status = pt_agree(ctx, report_asymmetry(&check));
done:
  pt_route_clear(&route);
  return status;
}

static pt_status check_diagonal(const pt_layout *layout, const pt_csr *matrix, double *least,
                                double *greatest) {
  for (int64_t row = layout->begin; row < layout->end; row++) {
    const double *entry = find_entry(matrix, row - layout->begin, row);
    if (!entry)
      return PT_FAIL(PT_ERR_INPUT,
                     "row %" PRId64 " has no diagonal entry; CG needs a positive diagonal",
                     row + 1);
    if (*entry <= 0)
      return PT_FAIL(PT_ERR_INPUT,
                     "row %" PRId64 " has the diagonal entry %g; CG needs a positive diagonal",
                     row + 1, *entry);
    if (*entry < *least) *least = *entry;
    if (*entry > *greatest) *greatest = *entry;
  }
  return PT_OK;
}

static pt_cg_diagonal_range range_of(pt_context *ctx, double least, double greatest) {
  enum { FURTHEST = 1022 };
  least = -pt_largest(ctx, -least), greatest = pt_largest(ctx, greatest);
  if (greatest == 0) return (pt_cg_diagonal_range){0};
  const int low = ilogb(least), spread = ilogb(greatest) - low;
  return (pt_cg_diagonal_range){(int)pt_max(-FURTHEST, pt_min(low + spread / 2, FURTHEST)), spread};
}

pt_cg_diagonal_range pt_cg_survey_diagonal(pt_context *ctx, const pt_layout *layout,
                                           const pt_csr *matrix) {
  double least = INFINITY, greatest = 0;
  for (int64_t row = layout->begin; row < layout->end; row++) {
    const double size = fabs(value_at(matrix, row - layout->begin, row));
    if (size > 0 && size < least) least = size;
    if (size > greatest) greatest = size;
  }
  return range_of(ctx, least, greatest);
}

pt_status pt_cg_check_symmetric_positive(pt_context *ctx, const pt_layout *layout,
                                         const pt_csr *matrix, pt_cg_diagonal_range *range) {
  double least = INFINITY, greatest = 0;
  if (!is_exactly_symmetric(ctx, layout, matrix)) PT_PASS(check_symmetry(ctx, layout, matrix));
  PT_PASS(pt_agree(ctx, check_diagonal(layout, matrix, &least, &greatest)));
  *range = range_of(ctx, least, greatest);
  return PT_OK;
}
