/* Builds a network. */
#include "neuro/engine/network.h"

#include "comm/collective.h"

typedef struct {
  pt_network *network;
  pt_blueprint blueprint;
  double (*trial_seconds)[PT_ORDERING_WARP + 1]; /* of each part */
  pt_arena scratch;
} builder;

/* The records start with their cell, as an int32_t. */
static pt_status index_by_cell(builder *b, const pt_list *records, size_t size, pt_by_cell *index) {
  const int64_t cells = b->network->model->cells.count, step = (int64_t)(size / sizeof(int32_t));
  const int32_t *cell_of = records->items;
  PT_PASS(PT_TAKE(&b->scratch, index->first, cells + 2));
  PT_PASS(PT_TAKE(&b->scratch, index->order, records->count));
  for (int64_t k = 0; k < records->count; k++) index->first[cell_of[k * step] + 2]++;
  for (int64_t cell = 0; cell < cells; cell++) index->first[cell + 2] += index->first[cell + 1];
  for (int64_t k = 0; k < records->count; k++)
    index->order[index->first[cell_of[k * step] + 1]++] = k;
  return PT_OK;
}

static pt_status plan_part(void *argument, int k) {
  const builder *b = argument;
  pt_part *part = &b->network->part[k];
  PT_PASS(pt_part_plan(part, b->network->model, k));
  return b->blueprint.ordering == PT_ORDERING_AUTO
             ? pt_part_try_orderings(part, b->network->model, b->trial_seconds[k])
             : PT_OK;
}

static pt_status plan_parts(builder *b) {
  pt_network *network = b->network;
  const pt_model *model = network->model;
  PT_PASS(PT_NEW(network->part, model->layout.local_parts));
  network->parts = model->layout.local_parts;
  PT_PASS(PT_TAKE(&b->scratch, b->trial_seconds, network->parts));
  PT_PASS(index_by_cell(b, &model->synapses, sizeof(pt_synapse), &b->blueprint.synapses));
  PT_PASS(index_by_cell(b, &model->probes, sizeof(pt_probe), &b->blueprint.probes));
  return pt_run_parts(model->ctx, network->parts, &(pt_task){plan_part, b});
}

static pt_ordering faster_ordering(const builder *b) {
  double lead = 0;
  for (int k = 0; k < b->network->parts; k++)
    lead += b->trial_seconds[k][PT_ORDERING_CELL] - b->trial_seconds[k][PT_ORDERING_WARP];
  return pt_total(b->network->model->ctx, (int64_t)(1e9 * lead)) > 0 ? PT_ORDERING_WARP
                                                                     : PT_ORDERING_CELL;
}

static pt_status build_part(void *argument, int k) {
  const builder *b = argument;
  return pt_part_build(&b->network->part[k], &b->blueprint, k ? NULL : b->network->model->ctx->log);
}

/* Asks the owner of each source that this rank hears. */
static pt_status ask_sources(const pt_network *network, pt_route *route, double *least_delay) {
  const pt_model *model = network->model;
  pt_status status = PT_OK;
  pt_list sources = {0};
  for (int p = 0; p < network->parts; p++) {
    const pt_connection *connections = network->part[p].connections.items;
    for (int64_t k = 0; k < network->part[p].connections.count; k++) {
      const int64_t source = connections[k].source;
      if (source < 0 || pt_population_of(model, source)->cells == 0) continue;
      *least_delay = fmin(*least_delay, connections[k].delay);
      if (k == 0 || connections[k - 1].source != source) PT_TRY(PT_APPEND(&sources, source));
    }
  }
  pt_list_sort(&sources, sizeof(int64_t), pt_compare_int64);
  const int64_t *sorted = sources.items;
  for (int64_t k = 0; k < sources.count; k++)
    if (k == 0 || sorted[k - 1] != sorted[k])
      pt_route_add(route, pt_layout_rank_of(model->ctx, &model->layout, sorted[k]),
                   &(pt_listener){sorted[k], model->ctx->rank});
done:
  pt_list_free(&sources);
  return status;
}

static pt_status find_listeners(pt_network *network) {
  pt_context *ctx = network->model->ctx;
  pt_route route = {sizeof(pt_listener)};
  double least_delay = INFINITY;
  const pt_status status =
      pt_route_exchange(ctx, &route, ask_sources(network, &route, &least_delay));
  network->listeners = route.received;
  route.received = (pt_list){0};
  pt_route_clear(&route);
  PT_PASS(status);
  pt_list_sort(&network->listeners, sizeof(pt_listener), pt_compare_int64);
  const double steps = -pt_largest(ctx, -least_delay) / network->model->conditions.dt + 1e-6;
  network->epoch_steps = (int)fmax(1, fmin(PT_MOST_EPOCH_STEPS, steps));
  return PT_OK;
}

static int compare_stimuli(const void *a, const void *b) {
  return PT_COMPARE(((const pt_stimulus *)a)->time, ((const pt_stimulus *)b)->time);
}

pt_status pt_network_build(pt_network *network, pt_ordering ordering) {
  pt_status status = PT_OK;
  pt_model *model = network->model;
  pt_context *ctx = model->ctx;
  builder b = {network, {model, .ordering = ordering}};
  network->route.record_size = sizeof(pt_stimulus);
  pt_list_sort(&model->stimuli, sizeof(pt_stimulus), compare_stimuli);
  PT_TRY(pt_agree(ctx, plan_parts(&b)));
  network->ordering = b.blueprint.ordering =
      ordering == PT_ORDERING_AUTO ? faster_ordering(&b) : ordering;
  PT_TRY(pt_agree(ctx, pt_run_parts(ctx, network->parts, &(pt_task){build_part, &b})));
  pt_list_free(&model->synapses);
  PT_TRY(find_listeners(network));
  PT_TRY(pt_gaps_connect(network));
  status = pt_agree(ctx, pt_traffic_status(&ctx->traffic));
done:
  pt_arena_free(&b.scratch);
  return status;
}

void pt_network_destroy(pt_network *network) {
  for (int k = 0; k < network->parts; k++) pt_part_destroy(&network->part[k]);
  pt_free(network->part);
  pt_free((void *)network->own_ports);
  pt_halo_destroy(network->halo);
  pt_list_free(&network->spikes);
  pt_list_free(&network->frames);
  pt_list_free(&network->listeners);
  pt_route_clear(&network->route);
}
