/* Every neighbour of every own atom, laid out for a GPU. It can be built and used on any place.
 *
 * An atom's row has own neighbours at its front and ghosts at its back, so that the first can be
 * used while the others travel. Rows are interleaved: PT_LANES threads share an atom, and the
 * threads of PT_ROWS_TOGETHER atoms read neighbouring words. A row is in no fixed order. */
#pragma once

#include "md/lists/cells.h"

enum { PT_LANES = 4, PT_ROWS_TOGETHER = 8, PT_MARK_SHIFT = 30 };

typedef enum { PT_INTERIOR, PT_BOUNDARY } pt_side;

/* For kernels. An entry is a site's number, with its special mark in the top two bits. */
typedef struct {
  uint32_t *entries;
  int32_t *counts; /* for each atom, of either side */
  int32_t capacity;
} pt_rows;

static inline uint32_t *pt_entry(const pt_rows *rows, int64_t atom, int side, int32_t k) {
  const int64_t slot = side == PT_INTERIOR ? k : rows->capacity - 1 - k;
  const int64_t block = atom / PT_ROWS_TOGETHER * rows->capacity + slot / PT_LANES * PT_LANES;
  return rows->entries + block * PT_ROWS_TOGETHER + atom % PT_ROWS_TOGETHER * PT_LANES +
         slot % PT_LANES;
}

static inline int32_t pt_entry_site(uint32_t entry) {
  return (int32_t)(entry & ((1U << PT_MARK_SHIFT) - 1));
}

static inline int pt_entry_mark(uint32_t entry) { return (int)(entry >> PT_MARK_SHIFT); }

/* Starts as {0}. */
typedef struct {
  pt_rows rows;
  pt_cells cells[2];
  pt_buffer entries, counts, longest, transposed;
} pt_full_list;

/* Local. */
pt_status pt_full_list_build(pt_full_list *list, const pt_place *place, const pt_sites *sites,
                             const pt_list_rules *rules);
/* Local. Moves all of each row to its front, in an order that no layout changes: by id, and then by
 * image. Marks are taken off, and entries whose mark has its bit set in `dropped` are left out. */
void pt_full_list_order(pt_full_list *list, const pt_place *place, const pt_sites *sites,
                        unsigned dropped);

void pt_full_list_destroy(pt_full_list *list);
