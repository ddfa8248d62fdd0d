#include "neuro/engine/part.h"

#include <stdlib.h>

#include "base/log.h"

/* A host block is whole pieces' worth of cells, with at least this many nodes. */
enum { BLOCK_NODES = 2048, TRIED_BLOCKS = 4 };

/* Cells of one kind come together, so that their lanes have their parents side by side. */
static int compare_cells(const void *a, const void *b, void *model) {
  const pt_cell *p = pt_cell_of(model, *(const int32_t *)a),
                *q = pt_cell_of(model, *(const int32_t *)b);
  if (p->kind == q->kind) return PT_COMPARE(p->index, q->index);
  const int larger = q->kind->cable.node_count - p->kind->cable.node_count;
  return larger ? larger : PT_COMPARE(p->kind->serial, q->kind->serial);
}

pt_status pt_part_plan(pt_part *part, const pt_model *model, int number) {
  const int64_t *start = model->layout.start + model->layout.first_local + number;
  const int32_t first = (int32_t)pt_cells_before(model, start[0]),
                count = (int32_t)pt_cells_before(model, start[1]) - first;
  part->place = pt_place_of(model->ctx, number);
  PT_PASS(PT_NEW(part->cells, count));
  for (int32_t k = 0; k < count; k++) {
    part->cells[k] = first + k;
    part->cable_cells += !pt_cell_of(model, first + k)->kind->is_point;
  }
  qsort_r(part->cells, (size_t)count, sizeof *part->cells, compare_cells, (void *)model);
  part->points =
      (pt_point_cells){part->place, part->cells + part->cable_cells, count - part->cable_cells};

  int64_t nodes = 0;
  for (int32_t begin = 0, end = 1; end <= part->cable_cells; end++) {
    nodes += pt_cell_of(model, part->cells[end - 1])->kind->cable.node_count;
    const bool is_full =
        !pt_is_device(&part->place) && nodes >= BLOCK_NODES && end % PT_PIECE_WIDTH == 0;
    if (!is_full && end < part->cable_cells) continue;
    const pt_block block = {part->place, part->cells + begin, end - begin};
    PT_PASS(PT_APPEND(&part->blocks, block));
    begin = end, nodes = 0;
  }
  return PT_OK;
}

pt_status pt_part_try_orderings(const pt_part *part, const pt_model *model,
                                double seconds[PT_ORDERING_WARP + 1]) {
  pt_status status = PT_OK;
  const int64_t tried = pt_min(TRIED_BLOCKS, part->blocks.count);
  for (int64_t k = 0; k < tried && status == PT_OK; k++) {
    const pt_block *block =
        pt_block_of(part, pt_share_start(part->blocks.count, 2 * k + 1, 2 * tried));
    pt_shape *shapes = NULL;
    status = pt_shapes_of(model, block->cells, block->cell_count, &shapes);
    if (status == PT_OK)
      status = pt_hines_try_orderings(shapes, block->cell_count, &part->place, model->ctx->unit,
                                      seconds);
    pt_free(shapes);
  }
  return status;
}

pt_status pt_part_build(pt_part *part, const pt_blueprint *blueprint, FILE *log) {
  pt_progress progress = pt_progress_begin(log, pt_now());
  pt_status status = PT_OK;
  for (int64_t k = 0; k < part->blocks.count && status == PT_OK; k++) {
    pt_progress_tick(&progress, k, part->blocks.count, "building", "the cells");
    status = pt_block_build(pt_block_of(part, k), blueprint, &part->connections);
  }
  pt_progress_end(&progress);
  PT_PASS(status);
  PT_PASS(pt_point_cells_build(&part->points, blueprint, &part->connections));
  pt_list_sort(&part->connections, sizeof(pt_connection), pt_compare_int64);
  return PT_OK;
}

void pt_part_destroy(pt_part *part) {
  for (int64_t k = 0; k < part->blocks.count; k++) pt_block_destroy(pt_block_of(part, k));
  pt_point_cells_destroy(&part->points);
  pt_list_free(&part->blocks);
  pt_list_free(&part->connections);
  pt_list_free(&part->spikes);
  pt_buffer_destroy(&part->ports);
  pt_free(part->cells);
}

pt_status pt_part_hear(const pt_part *part, const pt_stimulus *stimuli, int64_t count) {
  const pt_connection *connections = part->connections.items;
  for (int64_t s = 0; s < count; s++) {
    int64_t k = pt_count_records_below(connections, sizeof *connections, part->connections.count,
                                       stimuli[s].source);
    for (; k < part->connections.count && connections[k].source == stimuli[s].source; k++) {
      const pt_connection *c = &connections[k];
      const pt_arrival arrival = {stimuli[s].time + c->delay, stimuli[s].size * c->weight, c->edge,
                                  c->instance, c->group};
      PT_PASS(PT_APPEND(&c->queue->waiting, arrival));
    }
  }
  return PT_OK;
}
