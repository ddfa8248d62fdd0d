#include "cg/model/csr.h"

#include <stdlib.h>

#include "base/integers.h"
#include <partita/exact.h>

void pt_cg_csr_adopt(pt_cg_csr *csr, int64_t rows, int64_t *row_start, int64_t *columns,
                     double *values) {
  csr->view = PT_CSR(.rows = rows, .row_start = row_start, .columns = columns, .values = values);
  csr->row_start = row_start;
  csr->columns = columns;
  csr->values = values;
}

pt_status pt_cg_csr_allocate(pt_cg_csr *csr, int64_t rows, int64_t nonzeros) {
  pt_cg_csr_adopt(csr, rows, pt_alloc(rows + 1, sizeof(int64_t)),
                  pt_alloc(nonzeros, sizeof(int64_t)), pt_alloc(nonzeros, sizeof(double)));
  return csr->row_start && csr->columns && csr->values ? PT_OK : PT_ERR_MEMORY;
}

void pt_cg_csr_free(pt_cg_csr *csr) {
  pt_free(csr->row_start);
  pt_free(csr->columns);
  pt_free(csr->values);
  *csr = (pt_cg_csr){0};
}

static int64_t column_of(int64_t key) { return key >> 1; }

pt_status pt_cg_entries_reserve(pt_cg_entries *entries, int64_t count) {
  if (entries->count == INT32_MAX)
    return PT_FAIL(PT_ERR_INPUT, "a rank would hold over %d entries; use more ranks", INT32_MAX);
  count = pt_min(count, INT32_MAX);
  PT_PASS(pt_list_reserve(&entries->rows, count, sizeof(int32_t)));
  PT_PASS(pt_list_reserve(&entries->keys, count, sizeof(int64_t)));
  return pt_list_reserve(&entries->values, count, sizeof(double));
}

void pt_cg_entries_free(pt_cg_entries *entries) {
  pt_list_free(&entries->rows);
  pt_list_free(&entries->keys);
  pt_list_free(&entries->values);
  entries->count = 0;
}

typedef struct {
  int64_t key;
  double value;
} keyed_value;

static void sort_short_row(int64_t *keys, double *values, int64_t length) {
  for (int64_t k = 1; k < length; k++) {
    if (keys[k - 1] <= keys[k]) continue;
    const keyed_value moving = {keys[k], values[k]};
    int64_t at = k;
    for (; at > 0 && keys[at - 1] > moving.key; at--) {
      keys[at] = keys[at - 1];
      values[at] = values[at - 1];
    }
    keys[at] = moving.key;
    values[at] = moving.value;
  }
}

static pt_status sort_row(int64_t *keys, double *values, int64_t length) {
  enum { SHORT_ROW = 128 };
  if (length <= SHORT_ROW) {
    sort_short_row(keys, values, length);
    return PT_OK;
  }
  keyed_value *pairs = NULL;
  PT_PASS(PT_NEW(pairs, length));
  for (int64_t k = 0; k < length; k++) pairs[k] = (keyed_value){keys[k], values[k]};
  qsort(pairs, (size_t)length, sizeof *pairs, pt_compare_int64);
  for (int64_t k = 0; k < length; k++) {
    keys[k] = pairs[k].key;
    values[k] = pairs[k].value;
  }
  pt_free(pairs);
  return PT_OK;
}

static double add_repeats(const double *values, int64_t count) {
  if (count == 2) return values[0] + values[1];
  pt_exact sum = {0};
  for (int64_t k = 0; k < count; k++) pt_exact_add(&sum, values[k]);
  return pt_exact_round(sum);
}

/* Sorts and merges rows whose `columns` still hold keys. */
static pt_status tidy_rows(pt_cg_csr *csr, pt_cg_clash *clash) {
  int64_t *keys = csr->columns, kept = 0, at = 0;
  double *values = csr->values;
  for (int64_t row = 0; row < csr->view.rows; row++) {
    const int64_t end = csr->row_start[row + 1];
    PT_PASS(sort_row(keys + at, values + at, end - at));
    while (at < end) {
      const int64_t first = at, column = column_of(keys[first]);
      while (at < end && column_of(keys[at]) == column) at++;
      if (keys[at - 1] != keys[first] && !clash->found) *clash = (pt_cg_clash){true, row, column};
      values[kept] = at - first == 1 ? values[first] : add_repeats(values + first, at - first);
      keys[kept++] = column;
    }
    csr->row_start[row + 1] = kept;
  }
  return PT_OK;
}

/* The values go where the keys were, which saves memory and the time to fault it in. */
static pt_status move_to_places(pt_cg_csr *csr, pt_cg_entries *entries, const int32_t *places) {
  const int64_t count = entries->count, *keys = entries->keys.items;
  const double *values = entries->values.items;
  PT_PASS(PT_NEW(csr->columns, count));
  for (int64_t k = 0; k < count; k++) csr->columns[places[k]] = keys[k];
  csr->values = entries->keys.items;
  entries->keys = (pt_list){0};
  for (int64_t k = 0; k < count; k++) csr->values[places[k]] = values[k];
  return PT_OK;
}

pt_status pt_cg_csr_from_entries(pt_cg_csr *csr, int64_t rows, pt_cg_entries *entries,
                                 pt_cg_clash *clash) {
  /* A counting sort, in which row_start[row + 1] runs from the row's start to its end. */
  int32_t *row_then_place = entries->rows.items;
  PT_PASS(PT_NEW(csr->row_start, rows + 2));
  for (int64_t k = 0; k < entries->count; k++) csr->row_start[row_then_place[k] + 2L]++;
  for (int64_t row = 1; row < rows; row++) csr->row_start[row + 1] += csr->row_start[row];
  for (int64_t k = 0; k < entries->count; k++)
    row_then_place[k] = (int32_t)csr->row_start[row_then_place[k] + 1L]++;

  PT_PASS(move_to_places(csr, entries, row_then_place));
  pt_cg_entries_free(entries);
  pt_cg_csr_adopt(csr, rows, csr->row_start, csr->columns, csr->values);
  return tidy_rows(csr, clash);
}

pt_status pt_cg_csr_sorted_copy(pt_cg_csr *csr, const pt_csr *given) {
  const int64_t nonzeros = given->row_start[given->rows];
  PT_PASS(pt_cg_csr_allocate(csr, given->rows, nonzeros));
  for (int64_t row = 0; row <= given->rows; row++) csr->row_start[row] = given->row_start[row];
  for (int64_t k = 0; k < nonzeros; k++) {
    csr->columns[k] = pt_cg_key_of(given->columns[k], false);
    csr->values[k] = given->values[k];
  }
  return tidy_rows(csr, &(pt_cg_clash){0});
}
