/* Rows in CSR form that the library owns, and their making from entries in any order. All calls
 * are local. */
#pragma once

#include <partita/cg.h>
#include <stdbool.h>

#include "base/memory.h"

/* Starts as {0}. `view` comes first, so that pt_csr_destroy can find the rest. */
typedef struct {
  pt_csr view;
  int64_t *row_start, *columns;
  double *values;
} pt_cg_csr;

pt_status pt_cg_csr_allocate(pt_cg_csr *csr, int64_t rows, int64_t nonzeros);

/* Takes over three arrays from pt_alloc. */
void pt_cg_csr_adopt(pt_cg_csr *csr, int64_t rows, int64_t *row_start, int64_t *columns,
                     double *values);

void pt_cg_csr_free(pt_cg_csr *csr);

/* Entries of this rank's rows, in any order. Starts as {0}. */
typedef struct {
  int64_t count;
  pt_list rows, keys, values; /* room for int32_t, int64_t and double */
} pt_cg_entries;

/* A key sorts like its column. `mirrored` marks an entry that stands for the (column, row) of a
 * symmetric file. */
static inline int64_t pt_cg_key_of(int64_t column, bool mirrored) { return 2 * column + mirrored; }

pt_status pt_cg_entries_reserve(pt_cg_entries *entries, int64_t count);

static inline pt_status pt_cg_entries_add(pt_cg_entries *entries, int64_t local_row, int64_t key,
                                          double value) {
  const int64_t at = entries->count;
  if (at == entries->values.capacity) PT_PASS(pt_cg_entries_reserve(entries, at + at / 2 + 1024));
  ((int32_t *)entries->rows.items)[at] = (int32_t)local_row;
  ((int64_t *)entries->keys.items)[at] = key;
  ((double *)entries->values.items)[at] = value;
  entries->count = at + 1;
  return PT_OK;
}

void pt_cg_entries_free(pt_cg_entries *entries);

/* The first position that was given both plainly and mirrored. */
typedef struct {
  bool found;
  int64_t local_row, column;
} pt_cg_clash;

/* Uses up the entries. Columns rise within a row, and repeats are added exactly, so that their
 * order does not matter. */
pt_status pt_cg_csr_from_entries(pt_cg_csr *csr, int64_t rows, pt_cg_entries *entries,
                                 pt_cg_clash *clash);

/* The same from a caller's rows. */
pt_status pt_cg_csr_sorted_copy(pt_cg_csr *csr, const pt_csr *given);
