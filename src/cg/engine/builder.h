/* What storage.c, band.c and slices.c share while they build one part's matrix. */
#pragma once

#include "base/memory.h"
#include "cg/engine/storage.h"

typedef struct {
  const pt_cg_recipe *recipe;
  pt_cg_storage *storage;
  int64_t block_rows, block_count;
  pt_cg_block *blocks;
  int64_t *block_bytes;                  /* of matrix data that a product reads for each block */
  bool *in_band;                         /* for each row, up to the end of the last block */
  int64_t least_offset, greatest_offset; /* of the band */
} pt_cg_builder;

/* Takes the rows that fit a band, if there is one worth having. */
pt_status pt_cg_build_band(pt_cg_builder *builder);

/* Takes all other rows. */
pt_status pt_cg_build_slices(pt_cg_builder *builder);

/* One more buffer that the storage owns. */
static inline pt_buffer *pt_cg_next_buffer(pt_cg_builder *builder) {
  return &builder->storage->buffers[builder->storage->buffer_count++];
}

/* Copies `count` items to the part, and points `target` at them. */
#define PT_CG_KEEP(builder, target, items, count)                                                  \
  do {                                                                                             \
    pt_buffer *pt_kept_ = pt_cg_next_buffer(builder);                                              \
    PT_PASS(pt_buffer_create_from(pt_kept_, &(builder)->recipe->place, items, count,               \
                                  sizeof *(target)));                                              \
    (target) = pt_kept_->data;                                                                     \
  } while (0)

/* Makes room on the part for `count` items, and points `target` at them. The host writes them
 * through `writable`, and storage.c sends them at the end. */
#define PT_CG_RESERVE(builder, target, writable, count)                                            \
  do {                                                                                             \
    pt_buffer *pt_kept_ = pt_cg_next_buffer(builder);                                              \
    PT_PASS(pt_buffer_begin_fill(pt_kept_, &(builder)->recipe->place, count, sizeof *(target)));   \
    (target) = pt_kept_->data;                                                                     \
    (writable) = pt_kept_->host;                                                                   \
  } while (0)
