/* Sorts a block's mechanisms into groups, and gives their instances their first values. The order
 * of all that acts on one node depends only on that node's cell, and so on no number of parts. */
#include <string.h>

#include "neuro/engine/draft.h"
#include "neuro/mechanisms/builtin.h"

static int32_t stage_of(const pt_mechanism *mechanism) {
  for (const pt_variable *v = mechanism->variables; v < mechanism->variables + mechanism->columns;
       v++)
    if (v->holds == PT_HOLDS_ION && v->is_written &&
        (v->quantity == PT_ION_INSIDE || v->quantity == PT_ION_OUTSIDE))
      return PT_STAGE_WRITES_CONCENTRATION;
  return PT_STAGE_OTHER;
}

static pt_status place_in_section(pt_draft *draft, int32_t cell, const int32_t *position,
                                  const pt_section *section) {
  const pt_membrane *membrane = &pt_cell_of(draft->model, cell)->kind->membranes[section->region];
  for (const pt_insertion *each = membrane->insertions; each; each = each->next) {
    const int32_t stage = stage_of(each->mechanism);
    for (int32_t k = section->first_node; k < section->first_node + section->compartments; k++) {
      const pt_placement placement = {each, NULL, position[k], cell, k, stage};
      PT_PASS(PT_APPEND(&draft->placements, placement));
    }
  }
  return PT_OK;
}

pt_status pt_place_mechanisms(pt_draft *draft) {
  const pt_block *block = draft->block;
  const pt_by_cell *index = &draft->blueprint->synapses;
  for (int32_t c = 0; c < block->cell_count; c++) {
    const int32_t cell = block->cells[c], *position = block->position + block->first_node[c];
    const pt_cable *cable = &pt_cell_of(draft->model, cell)->kind->cable;
    for (int32_t s = 0; s < cable->section_count; s++)
      PT_PASS(place_in_section(draft, cell, position, &cable->sections[s]));
    for (int64_t k = index->first[cell]; k < index->first[cell + 1]; k++) {
      const pt_synapse *synapse =
          (const pt_synapse *)draft->model->synapses.items + index->order[k];
      const pt_placement placement = {synapse->kind,           synapse,
                                      position[synapse->node], cell,
                                      synapse->node,           stage_of(synapse->kind->mechanism)};
      PT_PASS(PT_APPEND(&draft->placements, placement));
    }
  }
  return PT_OK;
}

static size_t row_bytes(const pt_mechanism *mechanism) {
  return (size_t)mechanism->columns * sizeof(double);
}

/* Gives 0 for placements that an additive mechanism makes one. */
static int compare_sites(const pt_placement *p, const pt_placement *q) {
  const pt_mechanism *mechanism = p->insertion->mechanism;
  if (p->stage != q->stage) return p->stage - q->stage;
  if (mechanism != q->insertion->mechanism)
    return strcmp(mechanism->name, q->insertion->mechanism->name);
  if (p->node != q->node) return p->node - q->node;
  return p->insertion == q->insertion
             ? 0
             : memcmp(p->insertion->row, q->insertion->row, row_bytes(mechanism));
}

static int compare_placements(const void *a, const void *b) {
  const pt_placement *p = a, *q = b;
  const int order = compare_sites(p, q);
  return order || !p->synapse ? order : PT_COMPARE(p->synapse->edge, q->synapse->edge);
}

static pt_status connect(const pt_draft *draft, const pt_synapse *synapse, pt_list *connections) {
  pt_block *block = draft->block;
  const pt_group *group = pt_group_of(block, block->groups.count - 1);
  const pt_connection connection = {synapse->source,
                                    synapse->edge,
                                    synapse->weight,
                                    synapse->delay,
                                    &block->queue,
                                    (int32_t)(group->instances.count - 1),
                                    (int16_t)(block->groups.count - 1)};
  return PT_APPEND(connections, connection);
}

static pt_status lay_out_group(pt_draft *draft, pt_group *group, const pt_placement *placements) {
  const pt_place *place = &draft->block->place;
  const pt_mechanism *mechanism = group->mechanism;
  const int64_t count = group->instances.count, stride = pt_stride_for(count);
  group->kernels = pt_is_device(place) ? mechanism->device : mechanism->host;
  group->offset = draft->pool_size;
  draft->pool_size += mechanism->columns * stride;
  if (pt_is_device(place))
    PT_PASS(pt_buffer_create_from(&group->constants, place, mechanism->constants,
                                  mechanism->constant_count, sizeof(double)));
  group->instances = (pt_instances){
      NULL, count, stride, pt_is_device(place) ? group->constants.data : mechanism->constants};

  PT_PASS(PT_TAKE(&draft->block->arena, group->ids, count));
  PT_PASS(pt_buffer_begin_fill(&group->nodes, place, stride, sizeof(int32_t)));
  int32_t *nodes = group->nodes.host;
  for (int64_t i = 0; i < stride; i++) nodes[i] = placements[pt_min(i, count - 1)].node;
  for (int64_t i = 0; i < count; i++) {
    const uint64_t index = (uint64_t)pt_cell_of(draft->model, placements[i].cell)->index;
    const uint64_t first_at_node =
        (index << PT_ID_CELL_SHIFT) + ((uint64_t)placements[i].own_node << 12);
    group->ids[i] =
        i > 0 && nodes[i - 1] == nodes[i] ? group->ids[i - 1] + 1 : (int64_t)first_at_node;
  }
  pt_buffer_end_fill(&group->nodes);
  return PT_OK;
}

pt_status pt_form_groups(pt_draft *draft, pt_list *connections) {
  pt_block *block = draft->block;
  pt_placement *placements = draft->placements.items;
  int64_t kept = 0;
  pt_list_sort(&draft->placements, sizeof *placements, compare_placements);
  for (int64_t k = 0; k < draft->placements.count; k++) {
    const pt_placement placement = placements[k];
    const pt_group added = {placement.insertion->mechanism, placement.stage == PT_STAGE_ION};
    if (kept == 0 || placements[kept - 1].insertion->mechanism != added.mechanism)
      PT_PASS(PT_APPEND(&block->groups, added));
    if (kept == 0 || !added.mechanism->is_additive ||
        compare_sites(&placements[kept - 1], &placement) != 0) {
      placements[kept++] = placement;
      pt_group_of(block, block->groups.count - 1)->instances.count++;
    }
    if (placement.synapse && placement.insertion != draft->model->gap)
      PT_PASS(connect(draft, placement.synapse, connections));
  }
  draft->placements.count = kept;
  for (int64_t k = 0; k < block->groups.count; k++) {
    PT_PASS(lay_out_group(draft, pt_group_of(block, k), placements));
    placements += pt_group_of(block, k)->instances.count;
  }
  return PT_OK;
}

static void fill_row(const pt_draft *draft, const pt_placement *placement, double *row) {
  const pt_mechanism *mechanism = placement->insertion->mechanism;
  const pt_node *node = pt_node_of(draft, placement);
  memcpy(row, placement->insertion->row, row_bytes(mechanism));
  row[PT_VOLTAGE] = draft->model->v_init;
  for (int c = PT_OWN_COLUMNS; c < mechanism->columns; c++) {
    if (mechanism->variables[c].holds == PT_HOLDS_DIAMETER) row[c] = node->diameter;
    /* NEURON gives an end's node this area, to make a point's current its density too. */
    if (mechanism->variables[c].holds == PT_HOLDS_AREA)
      row[c] = node->is_compartment ? node->area : 100;
  }
  if (placement->insertion == draft->model->gap)
    row[PT_GAP_CONDUCTANCE] = placement->synapse->weight;
  pt_load_ions(draft, placement, row);
}

/* Most instances start as the one before did, and need no INITIAL of their own. */
typedef struct {
  double *row, *last_row, *result;
  bool has_result;
} memo;

static pt_status initialise(const pt_draft *draft, const pt_placement *placement, memo *m) {
  const pt_mechanism *mechanism = placement->insertion->mechanism;
  fill_row(draft, placement, m->row);
  if (!m->has_result || memcmp(m->row, m->last_row, row_bytes(mechanism)) != 0) {
    memcpy(m->last_row, m->row, row_bytes(mechanism));
    memcpy(m->result, m->row, row_bytes(mechanism));
    const pt_status status =
        mechanism->initialise ? mechanism->initialise(mechanism, m->result) : PT_OK;
    if (status != PT_OK && placement->insertion->path)
      pt_place_message(placement->insertion->path, 0);
    PT_PASS(status);
    m->has_result = true;
  }
  m->result[PT_SCALE] = mechanism->is_point ? 1 : 1e-2 * pt_node_of(draft, placement)->area;
  pt_store_ions(draft, placement, m->result);
  return PT_OK;
}

static pt_status initialise_group(pt_draft *draft, pt_group *group,
                                  const pt_placement *placements) {
  const int columns = group->mechanism->columns;
  memo m = {0};
  PT_PASS(PT_TAKE(&draft->scratch, m.row, columns));
  PT_PASS(PT_TAKE(&draft->scratch, m.last_row, columns));
  PT_PASS(PT_TAKE(&draft->scratch, m.result, columns));
  group->instances.columns = (double *)draft->block->pool.data + group->offset;
  for (int64_t i = 0; i < group->instances.stride; i++) {
    if (i < group->instances.count) PT_PASS(initialise(draft, &placements[i], &m));
    for (int c = 0; c < columns; c++) draft->pool[pt_offset_of(group, c, i)] = m.result[c];
  }
  for (int64_t i = 0; placements->insertion == draft->model->gap && i < group->instances.count;
       i++) {
    const pt_gap_end end = {placements[i].synapse->source, placements[i].node,
                            pt_offset_of(group, PT_GAP_PARTNER, i)};
    PT_PASS(PT_APPEND(&draft->block->gap_ends, end));
  }
  return PT_OK;
}

pt_status pt_initialise_groups(pt_draft *draft) {
  const pt_placement *placements = draft->placements.items;
  for (int64_t k = 0; k < draft->block->groups.count; k++) {
    pt_group *group = pt_group_of(draft->block, k);
    PT_PASS(initialise_group(draft, group, placements));
    placements += group->instances.count;
  }
  return PT_OK;
}
