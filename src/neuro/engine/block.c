/* Builds a block: its cable system first, and then what draft.h lists. */
#include "neuro/engine/detection.h"
#include "neuro/engine/draft.h"

pt_status pt_shapes_of(const pt_model *model, const int32_t *cells, int64_t count,
                       pt_shape **shapes) {
  PT_PASS(PT_NEW(*shapes, count));
  for (int64_t k = 0; k < count; k++) {
    const pt_cable *cable = &pt_cell_of(model, cells[k])->kind->cable;
    (*shapes)[k] = (pt_shape){cable->node_count, cable->parents};
  }
  return PT_OK;
}

static pt_status order_nodes(const pt_draft *draft) {
  pt_status status = PT_OK;
  pt_block *block = draft->block;
  pt_shape *shapes = NULL;
  pt_schedule schedule = {0};
  PT_TRY(pt_shapes_of(draft->model, block->cells, block->cell_count, &shapes));
  PT_TRY(pt_schedule_create(shapes, block->cell_count, draft->blueprint->ordering, &schedule));
  PT_TRY(pt_hines_create(&schedule, &block->place, draft->model->ctx->unit, &block->hines));
  PT_TRY(PT_TAKE(&block->arena, block->first_node, block->cell_count + 1));
  PT_TRY(PT_TAKE(&block->arena, block->position, schedule.nodes));
  for (int32_t k = 0; k < block->cell_count; k++)
    block->first_node[k + 1] = block->first_node[k] + shapes[k].size;
  for (int32_t k = 0; k < schedule.nodes; k++) block->position[k] = schedule.position[k];
  block->node_count = schedule.nodes;
  block->stride = pt_stride_for(schedule.nodes);
done:
  pt_schedule_destroy(&schedule);
  pt_free(shapes);
  return status;
}

/* In uS and nA. */
static void fill_node(const pt_model *model, const pt_node *node, const pt_membrane *membrane,
                      double *at, int64_t stride) {
  const double inertia = 1e-5 * membrane->capacitance * node->area / model->conditions.dt;
  const double leak = membrane->has_leak ? 1e-2 * membrane->leak * node->area : 0;
  at[PT_V * stride] = model->v_init;
  at[PT_DOWN * stride] = 1 / (membrane->resistivity * node->resistance);
  at[PT_INERTIA * stride] = inertia;
  at[PT_LOAD * stride] = at[PT_REST_LOAD * stride] = inertia + leak;
  at[PT_REST_SOURCE * stride] = leak * membrane->leak_reversal;
  at[PT_SOURCE * stride] = fma(inertia, model->v_init, at[PT_REST_SOURCE * stride]);
}

static void fill_cable_system(const pt_draft *draft) {
  const pt_block *block = draft->block;
  for (int32_t c = 0; c < block->cell_count; c++) {
    const pt_cell_kind *kind = pt_cell_of(draft->model, block->cells[c])->kind;
    for (int32_t k = 0; k < kind->cable.node_count; k++) {
      const pt_node *node = &kind->cable.nodes[k];
      fill_node(draft->model, node, &kind->membranes[node->region],
                draft->pool + block->position[block->first_node[c] + k], block->stride);
    }
  }
}

pt_status pt_block_build(pt_block *block, const pt_blueprint *blueprint, pt_list *connections) {
  pt_status status = PT_OK;
  pt_draft draft = {blueprint, blueprint->model, block};
  PT_TRY(order_nodes(&draft));
  draft.pool_size = PT_CABLE_ARRAYS * block->stride;
  PT_TRY(pt_place_mechanisms(&draft));
  PT_TRY(pt_place_ions(&draft));
  PT_TRY(pt_form_groups(&draft, connections));
  PT_TRY(pt_buffer_begin_fill(&block->pool, &block->place, draft.pool_size, sizeof(double)));
  draft.pool = block->pool.host;
  fill_cable_system(&draft);
  PT_TRY(pt_initialise_groups(&draft));
  PT_TRY(pt_link_ions(&draft));
  PT_TRY(pt_link_probes(&draft));
  pt_buffer_end_fill(&block->pool);
  PT_TRY(pt_detectors_create(block, draft.model));
  pt_block_prime(block);
done:
  pt_list_free(&draft.placements);
  pt_list_free(&draft.ions);
  pt_arena_free(&draft.scratch);
  return status;
}

void pt_block_destroy(pt_block *block) {
  for (int64_t k = 0; k < block->groups.count; k++) {
    pt_group *group = pt_group_of(block, k);
    pt_buffer *buffers[] = {&group->nodes, &group->constants, &group->pulls.items,
                            &group->pushes.items};
    for (size_t b = 0; b < PT_COUNT_OF(buffers); b++) pt_buffer_destroy(buffers[b]);
  }
  pt_buffer *buffers[] = {&block->pool,           &block->ion_currents.items, &block->detectors,
                          &block->findings,       &block->probes.items,       &block->frames,
                          &block->to_ports.items, &block->from_ports.items};
  for (size_t b = 0; b < PT_COUNT_OF(buffers); b++) pt_buffer_destroy(buffers[b]);
  pt_hines_destroy(&block->hines);
  pt_queue_destroy(&block->queue);
  pt_list_free(&block->groups);
  pt_list_free(&block->probe_numbers);
  pt_list_free(&block->gap_ends);
  pt_arena_free(&block->arena);
}
