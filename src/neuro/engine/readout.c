#include "neuro/engine/readout.h"

#include "comm/collective.h"
#include "numeric/bits.h"

enum { VOLTAGE_FIELD, POINT_FIELD };

/* A copy on the host, for the caller to free. */
static pt_status fetch(const pt_place *place, const void *from, int64_t count, double **values) {
  PT_PASS(PT_NEW(*values, count));
  pt_download(place, *values, from, (size_t)count * sizeof **values);
  return PT_OK;
}

pt_status pt_read_voltages(const pt_network *network, pt_arena *arena, int64_t **first_node,
                           double **voltages) {
  const pt_model *model = network->model;
  PT_PASS(PT_TAKE(arena, *first_node, model->cells.count + 1));
  int64_t *first = *first_node;
  for (int64_t k = 0; k < model->cells.count; k++)
    first[k + 1] = first[k] + pt_cell_of(model, k)->kind->cable.node_count;
  PT_PASS(PT_TAKE(arena, *voltages, first[model->cells.count]));
  for (const pt_part *part = network->part; part < network->part + network->parts; part++)
    for (int64_t b = 0; b < part->blocks.count; b++) {
      const pt_block *block = pt_block_of(part, b);
      double *v = NULL;
      PT_PASS(fetch(&block->place, block->pool.data, block->node_count, &v));
      for (int32_t c = 0; c < block->cell_count; c++)
        for (int32_t k = block->first_node[c]; k < block->first_node[c + 1]; k++)
          (*voltages)[first[block->cells[c]] + k - block->first_node[c]] = v[block->position[k]];
      pt_free(v);
    }
  return pt_traffic_status(&model->ctx->traffic);
}

static pt_status digest_group(const pt_place *place, const pt_group *group, pt_digest *digest) {
  uint64_t field = 0;
  for (const char *c = group->mechanism->name; *c; c++) field = pt_mix(field + (unsigned char)*c);
  for (int column = PT_OWN_COLUMNS; column < group->mechanism->columns; column++) {
    if (!group->mechanism->variables[column].is_state) continue;
    double *values = NULL;
    PT_PASS(fetch(place, pt_entry(group->instances, column, 0), group->instances.count, &values));
    for (int64_t i = 0; i < group->instances.count; i++)
      pt_digest_add(digest, field + (uint64_t)column, group->ids[i], &values[i], 1);
    pt_free(values);
  }
  return PT_OK;
}

static pt_status digest_part(const pt_model *model, const pt_part *part, pt_digest *digest) {
  for (int64_t b = 0; b < part->blocks.count; b++)
    for (int64_t k = 0; k < pt_block_of(part, b)->groups.count; k++)
      PT_PASS(digest_group(&part->place, pt_group_of(pt_block_of(part, b), k), digest));
  const int64_t each = sizeof(pt_point_cell) / sizeof(double);
  double *values = NULL;
  PT_PASS(fetch(&part->place, part->points.states.data, each * part->points.count, &values));
  for (int32_t k = 0; k < part->points.count; k++)
    pt_digest_add(digest, POINT_FIELD, each * pt_cell_of(model, part->points.cells[k])->index,
                  values + each * k, each);
  pt_free(values);
  return PT_OK;
}

pt_status pt_digest_network(const pt_network *network, pt_digest *digest) {
  pt_status status = PT_OK;
  const pt_model *model = network->model;
  pt_arena scratch = {0};
  int64_t *first;
  double *voltages;
  *digest = network->spike_digest;
  PT_TRY(pt_read_voltages(network, &scratch, &first, &voltages));
  for (int64_t k = 0; k < model->cells.count; k++)
    pt_digest_add(digest, VOLTAGE_FIELD, pt_cell_of(model, k)->index << 25, voltages + first[k],
                  first[k + 1] - first[k]);
  for (int p = 0; p < network->parts; p++) PT_TRY(digest_part(model, &network->part[p], digest));
done:
  pt_arena_free(&scratch);
  return status;
}

pt_status pt_measure_ordering(const pt_network *network, pt_ordering ordering,
                              pt_ordering_figures *figures) {
  pt_context *ctx = network->model->ctx;
  pt_status status = PT_OK;
  int64_t longest = 0;
  for (const pt_part *part = network->part;
       part < network->part + network->parts && status == PT_OK; part++) {
    pt_shape *shapes = NULL;
    pt_schedule schedule = {0};
    status = pt_shapes_of(network->model, part->cells, part->cable_cells, &shapes);
    if (status == PT_OK)
      status = pt_schedule_create(shapes, part->cable_cells, ordering, &schedule);
    if (status == PT_OK) pt_schedule_measure(&schedule, figures, &longest);
    pt_schedule_destroy(&schedule);
    pt_free(shapes);
  }
  PT_PASS(pt_agree(ctx, status));
  int64_t *counts[] = {&figures->nodes,           &figures->warps,
                       &figures->cycles,          &figures->idle_lanes,
                       &figures->scattered_reads, &figures->sibling_collisions};
  for (size_t k = 0; k < PT_COUNT_OF(counts); k++) pt_totals(ctx, counts[k], 1);
  pt_maxima(ctx, &longest, 1);
  figures->balance = longest ? (double)figures->cycles / (double)(figures->warps * longest) : 1;
  return PT_OK;
}
