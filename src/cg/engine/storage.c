#include "cg/engine/storage.h"

#include "cg/engine/builder.h"

/* Sets a block's reach, and says whether it reads a ghost. The band's padding counts: a ghost that
 * is arriving must not be read, even to be multiplied by zero. */
static bool survey_block(const pt_cg_builder *builder, int64_t block, int64_t *nonzeros) {
  const pt_cg_recipe *recipe = builder->recipe;
  const int64_t begin = block * builder->block_rows, last = begin + builder->block_rows - 1;
  const pt_cg_numbering *columns = recipe->columns;
  int64_t lowest = 0, highest = recipe->is_square ? begin : 0;
  for (int64_t i = begin; i <= last; i++) {
    const pt_cg_row row = pt_cg_row_at(recipe->rows, i);
    if (row.length == 0) continue;
    lowest = pt_min(lowest, row.columns[0]);
    highest = pt_max(highest, row.columns[row.length - 1]);
    *nonzeros += row.length;
  }
  builder->blocks[block].reach =
      (int32_t)(pt_min(highest, columns->owned - 1) / builder->block_rows);
  if (builder->blocks[block].banded) {
    lowest = pt_min(lowest, begin + builder->least_offset);
    highest = pt_max(highest, last + builder->greatest_offset);
  }
  return (columns->lower > 0 && lowest < 0) ||
         (columns->ghosts.count > columns->lower && highest >= columns->owned);
}

static pt_status order_blocks(pt_cg_builder *builder) {
  pt_cg_storage *storage = builder->storage;
  int32_t *order = NULL, interior = 0, boundary = 0;
  PT_CG_RESERVE(builder, storage->matrix.order, order, builder->block_count);
  for (int32_t block = 0; block < builder->block_count; block++) {
    int64_t nonzeros = 0;
    const bool reads_ghosts = survey_block(builder, block, &nonzeros);
    order[reads_ghosts ? builder->block_count - ++boundary : interior++] = block;
    pt_work *work = reads_ghosts ? &storage->boundary : &storage->interior;
    work->bytes += (double)builder->block_bytes[block];
    work->flops += 2 * (double)nonzeros;
  }
  storage->matrix.interior_count = interior;

  for (int64_t k = 0; k < builder->recipe->sent_count; k++) {
    pt_cg_block *block = &builder->blocks[builder->recipe->sent[k] / builder->block_rows];
    storage->sent_blocks += !block->sent;
    block->sent = true;
  }
  return PT_OK;
}

static pt_status build(pt_cg_builder *builder) {
  pt_cg_storage *storage = builder->storage;
  storage->matrix.block_rows = (int32_t)builder->block_rows;
  storage->matrix.block_count = (int32_t)builder->block_count;
  PT_PASS(PT_NEW(builder->in_band, builder->block_count * builder->block_rows));
  PT_PASS(PT_NEW(builder->block_bytes, builder->block_count));
  PT_CG_RESERVE(builder, storage->matrix.blocks, builder->blocks, builder->block_count);

  if (builder->recipe->options->format == PT_CG_FORMAT_AUTO && builder->recipe->is_square)
    PT_PASS(pt_cg_build_band(builder));
  PT_PASS(pt_cg_build_slices(builder));
  PT_PASS(order_blocks(builder));
  PT_CG_KEEP(builder, storage->there, &storage->matrix, 1);
  for (int k = 0; k < storage->buffer_count; k++)
    if (storage->buffers[k].host) pt_buffer_end_fill(&storage->buffers[k]);
  return PT_OK;
}

pt_status pt_cg_storage_create(const pt_cg_recipe *recipe, pt_cg_storage *storage) {
  const int64_t block_rows = recipe->options->block_rows;
  pt_cg_builder builder = {.recipe = recipe,
                           .storage = storage,
                           .block_rows = block_rows,
                           .block_count = pt_divide_up(recipe->rows->count, block_rows)};
  const pt_status status = build(&builder);
  pt_free(builder.in_band);
  pt_free(builder.block_bytes);
  return status;
}

void pt_cg_storage_destroy(pt_cg_storage *storage) {
  for (int k = 0; k < storage->buffer_count; k++) pt_buffer_destroy(&storage->buffers[k]);
  *storage = (pt_cg_storage){0};
}
