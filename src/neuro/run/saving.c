/* The state is one list of numbers, cell after cell. A cell has its detector's level, two numbers
 * for each node, and then the columns of its instances, by mechanism and id. An event on its way
 * names its target by the place of that target's first number. */
#include "neuro/run/saving.h"

#include "comm/collective.h"
#include "neuro/engine/detection.h"

enum { NODE_WORDS = 2, POINT_WORDS = 3 };

typedef struct {
  int64_t target;
  double time, weight;
  int64_t edge;
} event;
enum { EVENT_WORDS = sizeof(event) / sizeof(int64_t) };

/* Goes either way. */
typedef struct {
  pt_network *network;
  bool restores;
  int64_t first, count; /* this rank's numbers among all */
  int64_t *next;        /* for each cell, its first number that is not yet done */
  double *numbers;
  pt_list events; /* to be restored, they are in the order of their targets */
} passage;

typedef struct {
  int64_t id, instance;
} ranked;

static int64_t cell_of_instance(const pt_model *model, const pt_group *group, int64_t instance) {
  return pt_cells_before(model, group->ids[instance] >> PT_ID_CELL_SHIFT);
}

static pt_status lay_out(passage *p) {
  const pt_network *network = p->network;
  const pt_model *model = network->model;
  PT_PASS(PT_NEW(p->next, model->cells.count + 1));
  for (const pt_part *part = network->part; part < network->part + network->parts; part++)
    for (int64_t b = 0; b < part->blocks.count; b++)
      for (int64_t k = 0; k < pt_block_of(part, b)->groups.count; k++) {
        const pt_group *group = pt_group_of(pt_block_of(part, b), k);
        for (int64_t i = 0; i < group->instances.count; i++)
          p->next[cell_of_instance(model, group, i) + 1] += group->mechanism->columns;
      }
  for (int64_t k = 0; k < model->cells.count; k++) {
    const pt_cell_kind *kind = pt_cell_of(model, k)->kind;
    p->next[k + 1] +=
        p->next[k] + (kind->is_point ? POINT_WORDS : 1 + NODE_WORDS * kind->cable.node_count);
  }
  p->count = p->next[model->cells.count];
  return PT_OK;
}

static void pass(passage *p, int64_t cell, double *value) {
  double *number = &p->numbers[p->next[cell]++];
  if (p->restores) *value = *number;
  else *number = *value;
}

/* `places` has, for each of a group's instances, where its numbers begin. */
static pt_status pass_events(passage *p, pt_queue *queue, int64_t group, const int64_t *places,
                             int64_t instances) {
  const event *events = p->events.items;
  for (int64_t i = 0; i < instances && p->restores; i++) {
    const int64_t target = p->first + places[i];
    for (int64_t k = pt_count_records_below(events, sizeof *events, p->events.count, target);
         k < p->events.count && events[k].target == target; k++) {
      const pt_arrival arrival = {events[k].time, events[k].weight, events[k].edge, (int32_t)i,
                                  (int16_t)group};
      PT_PASS(PT_APPEND(&queue->waiting, arrival));
    }
  }
  for (int64_t k = 0; k < queue->waiting.count && !p->restores; k++) {
    const pt_arrival *a = (const pt_arrival *)queue->waiting.items + k;
    if (a->group != group) continue;
    const event waiting = {p->first + places[a->instance], a->time, a->weight, a->edge};
    PT_PASS(PT_APPEND(&p->events, waiting));
  }
  return PT_OK;
}

static pt_status pass_group(passage *p, pt_block *block, int64_t number, double *pool,
                            pt_arena *scratch) {
  const pt_group *group = pt_group_of(block, number);
  const pt_instances instances = {pool + group->offset, group->instances.count,
                                  group->instances.stride};
  ranked *order = NULL;
  int64_t *places = NULL;
  PT_PASS(PT_TAKE(scratch, order, instances.count));
  PT_PASS(PT_TAKE(scratch, places, instances.count));
  for (int64_t i = 0; i < instances.count; i++) order[i] = (ranked){group->ids[i], i};
  pt_list_sort(&(pt_list){order, instances.count}, sizeof *order, pt_compare_int64);
  for (const ranked *each = order; each < order + instances.count; each++) {
    const int64_t cell = cell_of_instance(p->network->model, group, each->instance);
    places[each->instance] = p->next[cell];
    for (int column = 0; column < group->mechanism->columns; column++)
      pass(p, cell, pt_entry(instances, column, each->instance));
  }
  return group->kernels.receive ? pass_events(p, &block->queue, number, places, instances.count)
                                : PT_OK;
}

static pt_status fetch(const pt_place *place, const pt_buffer *buffer, pt_arena *scratch,
                       void **copy) {
  *copy = pt_arena_alloc(scratch, (int64_t)buffer->bytes, 1);
  if (!*copy) return PT_ERR_MEMORY;
  pt_download(place, *copy, buffer->data, buffer->bytes);
  return PT_OK;
}

static pt_status pass_block(passage *p, pt_block *block, pt_arena *scratch) {
  void *pool = block->pool.data, *copy = NULL;
  if (pt_is_device(&block->place)) PT_PASS(fetch(&block->place, &block->pool, scratch, &pool));
  PT_PASS(fetch(&block->place, &block->detectors, scratch, &copy));
  pt_detector *detectors = copy;
  for (int32_t c = 0; c < block->cell_count; c++) {
    double level = detectors[c].level;
    pass(p, block->cells[c], &level);
    detectors[c].level = (int32_t)level;
    for (int32_t k = block->first_node[c]; k < block->first_node[c + 1]; k++) {
      pass(p, block->cells[c], (double *)pool + PT_V * block->stride + block->position[k]);
      pass(p, block->cells[c], (double *)pool + PT_SOURCE * block->stride + block->position[k]);
    }
  }
  for (int64_t k = 0; k < block->groups.count; k++) PT_PASS(pass_group(p, block, k, pool, scratch));
  if (!p->restores) return PT_OK;
  if (pool != block->pool.data) pt_upload(&block->place, block->pool.data, pool, block->pool.bytes);
  pt_upload(&block->place, block->detectors.data, detectors, block->detectors.bytes);
  return PT_OK;
}

static pt_status pass_points(passage *p, pt_point_cells *points, pt_arena *scratch) {
  void *copy = NULL;
  int64_t *places = NULL;
  PT_PASS(fetch(&points->place, &points->states, scratch, &copy));
  PT_PASS(PT_TAKE(scratch, places, points->count));
  pt_point_cell *states = copy;
  for (int32_t c = 0; c < points->count; c++) {
    places[c] = p->next[points->cells[c]];
    pass(p, points->cells[c], &states[c].m);
    pass(p, points->cells[c], &states[c].since);
    pass(p, points->cells[c], &states[c].deaf_until);
  }
  if (p->restores) pt_upload(&points->place, points->states.data, states, points->states.bytes);
  return pass_events(p, &points->queue, 0, places, points->count);
}

static pt_status pass_parts(passage *p) {
  pt_status status = PT_OK;
  for (pt_part *part = p->network->part; part < p->network->part + p->network->parts; part++)
    for (int64_t b = 0; b <= part->blocks.count && status == PT_OK; b++) {
      pt_arena scratch = {0};
      status = b < part->blocks.count ? pass_block(p, pt_block_of(part, b), &scratch)
                                      : pass_points(p, &part->points, &scratch);
      pt_arena_free(&scratch);
    }
  return status;
}

/* Totals over the ranks, which afterwards are rank 0's. */
static void carry_progress(pt_network *network, pt_tape *tape) {
  pt_context *ctx = network->model->ctx;
  uint64_t *halves = network->spike_digest.halves;
  int64_t totals[] = {network->spike_count, (int64_t)halves[0], (int64_t)halves[1]};
  pt_totals(ctx, totals, PT_COUNT_OF(totals));
  PT_CARRY(tape, network->step);
  PT_CARRY(tape, network->time);
  PT_CARRY(tape, totals);
  const int64_t share = ctx->rank == 0;
  network->spike_count = share * totals[0];
  halves[0] = (uint64_t)(share * totals[1]), halves[1] = (uint64_t)(share * totals[2]);
}

/* The last epoch's spikes become events now, and not as the next begins. */
static pt_status hear_spikes(pt_network *network) {
  pt_list *spikes = &network->route.received;
  for (int k = 0; k < network->parts; k++)
    PT_PASS(pt_part_hear(&network->part[k], spikes->items, spikes->count));
  spikes->count = 0;
  return PT_OK;
}

pt_status pt_network_save(pt_network *network, pt_snapshot *shot) {
  passage p = {network};
  void *words = NULL;
  carry_progress(network, &shot->tape);
  pt_status status = lay_out(&p);
  p.first = pt_total_before(network->model->ctx, p.count);
  PT_TRY(status);
  PT_TRY(hear_spikes(network));
  PT_TRY(pt_snapshot_add(shot, "cells", true, p.count, 1, &words));
  p.numbers = words;
  PT_TRY(pass_parts(&p));
  status = pt_snapshot_add_copy(shot, "events", &p.events, sizeof(event));
done:
  pt_free(p.next);
  pt_list_free(&p.events);
  return status;
}

static pt_status collect_events(passage *p, pt_snapshot *shot) {
  pt_context *ctx = p->network->model->ctx;
  const pt_rows_saved *saved = NULL;
  pt_layout numbers = {0};
  pt_route route = {sizeof(event)};
  PT_PASS(pt_snapshot_need(shot, "events", EVENT_WORDS, &saved));
  pt_status status = pt_layout_from_counts(ctx, p->count, &numbers);
  const event *events = saved->words;
  for (int64_t k = 0; k < saved->count && status == PT_OK; k++)
    pt_route_add(&route, pt_layout_rank_of(ctx, &numbers, events[k].target), &events[k]);
  status = pt_route_exchange(ctx, &route, status);
  p->first = numbers.begin;
  p->events = route.received, route.received = (pt_list){0};
  pt_list_sort(&p->events, sizeof(event), pt_compare_int64);
  pt_route_clear(&route);
  pt_layout_clear(&numbers);
  return status;
}

pt_status pt_network_restore(pt_network *network, pt_snapshot *shot) {
  const pt_model *model = network->model;
  const pt_stimulus *stimuli = model->stimuli.items;
  passage p = {network, .restores = true};
  carry_progress(network, &shot->tape);
  network->reported_steps = network->step;
  while (network->stimuli_due < model->stimuli.count &&
         stimuli[network->stimuli_due].time <= network->time)
    network->stimuli_due++;
  pt_status status = lay_out(&p);
  PT_TRY(pt_agree(model->ctx, status == PT_OK ? PT_NEW(p.numbers, p.count) : status));
  PT_TRY(pt_snapshot_deal(model->ctx, shot, "cells", p.count, 1, p.numbers));
  PT_TRY(collect_events(&p, shot));
  status = pass_parts(&p);
done:
  pt_free(p.next);
  pt_free(p.numbers);
  pt_list_free(&p.events);
  return status;
}
