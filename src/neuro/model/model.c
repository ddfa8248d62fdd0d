#include "neuro/model/model.h"

#include <stdlib.h>
#include <string.h>

#include "base/log.h"
#include "comm/collective.h"
#include "neuro/mechanisms/builtin.h"

enum { NODE_COST = 4, POINT_CELL_COST = 8, NODES_AT_ONCE = 1 << 16 };

pt_status pt_model_begin(pt_model *model, const char *mechanisms_dir, pt_status status) {
  const char *legacy = getenv("NRNUNIT_USE_LEGACY");
  model->conditions.legacy_units = pt_any(model->ctx, legacy && strcmp(legacy, "1") == 0);
  PT_PASS(pt_agree(model->ctx, status));
  const double steps = ceil(model->tstop / model->conditions.dt - 0.5);
  if (!(steps <= 1e15))
    return PT_FAIL(PT_ERR_INPUT, "%g ms in steps of %g ms would never end; check tstop and dt",
                   model->tstop, model->conditions.dt);
  model->steps = (int64_t)steps;
  PT_PASS(pt_catalog_create(model->ctx, mechanisms_dir, &model->conditions, &model->catalog));
  status =
      pt_insertion_create(&model->arena, model->catalog, PT_CLAMP, true, NULL, 0, &model->clamp);
  if (status == PT_OK)
    status = pt_insertion_create(&model->arena, model->catalog, PT_GAP, true, NULL, 0, &model->gap);
  return pt_agree(model->ctx, status);
}

void pt_model_destroy(pt_model *model) {
  pt_list *lists[] = {&model->populations, &model->cells,      &model->synapses,
                      &model->stimuli,     &model->recordings, &model->probes};
  for (size_t k = 0; k < PT_COUNT_OF(lists); k++) pt_list_free(lists[k]);
  pt_route_clear(&model->warnings.route);
  pt_layout_clear(&model->layout);
  pt_catalog_destroy(model->catalog);
  pt_arena_free(&model->arena);
}

pt_status pt_model_add_kind(pt_model *model, const pt_morphology *morphology, pt_cell_kind **kind) {
  PT_PASS(PT_TAKE(&model->arena, *kind, 1));
  **kind = (pt_cell_kind){.is_point = !morphology, .serial = model->kinds++};
  for (int region = 0; region < PT_REGIONS; region++) (*kind)->membranes[region] = PT_BARE_MEMBRANE;
  return morphology ? pt_cable_create(&model->arena, morphology, model->dl, &(*kind)->cable)
                    : PT_OK;
}

static int64_t cost_of(const pt_cell_kind *kind) {
  if (!kind) return 0;
  int64_t cost = kind->is_point ? POINT_CELL_COST : (int64_t)NODE_COST * kind->cable.node_count;
  for (const pt_section *s = kind->cable.sections;
       s && s < kind->cable.sections + kind->cable.section_count; s++)
    for (const pt_insertion *each = kind->membranes[s->region].insertions; each; each = each->next)
      cost += (int64_t)s->compartments * each->mechanism->cost;
  return cost;
}

/* Either lists the cells of a layout's own run, or with `cost_before` sums their costs. */
static pt_status visit_nodes(pt_model *model, const pt_layout *layout, pt_kind_source *source,
                             void *argument, int64_t *cost_before) {
  pt_status status = PT_OK;
  const pt_cell_kind **kinds = NULL;
  PT_PASS(PT_NEW(kinds, pt_min(NODES_AT_ONCE, pt_layout_count(layout))));
  pt_progress progress = pt_progress_begin(model->ctx->log, pt_now());
  for (int64_t first = layout->begin, count; first < layout->end; first += count) {
    pt_progress_tick(&progress, first - layout->begin, pt_layout_count(layout), "reading",
                     "the cells");
    const pt_population *population = pt_population_of(model, first);
    count =
        pt_min(NODES_AT_ONCE, pt_min(layout->end, population->first + population->size) - first);
    PT_TRY(source(argument, first, count, kinds));
    for (int64_t k = 0, at = first - layout->begin; k < count; k++, at++) {
      const pt_cell cell = {first + k, kinds[k]};
      if (cost_before) cost_before[at + 1] = cost_before[at] + cost_of(cell.kind);
      else if (cell.kind) PT_TRY(PT_APPEND(&model->cells, cell));
    }
  }
done:
  pt_progress_end(&progress);
  pt_free((void *)kinds);
  return status;
}

pt_status pt_model_distribute(pt_model *model, pt_kind_source *source, void *argument) {
  pt_context *ctx = model->ctx;
  pt_population *populations = model->populations.items;
  pt_status status = PT_OK;
  pt_layout even = {0};
  int64_t total = 0, *cost_before = NULL;
  for (int64_t k = 0; k < model->populations.count; k++) total += populations[k].size;
  PT_TRY(pt_layout_even(ctx, total, 1, 1, &even));
  status = PT_NEW(cost_before, pt_layout_count(&even) + 1);
  if (status == PT_OK) status = visit_nodes(model, &even, source, argument, cost_before);
  PT_TRY(pt_agree(ctx, status));
  PT_TRY(pt_layout_weighted(ctx, &even, cost_before, pt_part_count(ctx), 1, &model->layout));
  PT_TRY(pt_agree(ctx, visit_nodes(model, &model->layout, source, argument, NULL)));
  for (pt_population *p = populations; p < populations + model->populations.count; p++)
    p->cells = pt_total(ctx, pt_cells_before(model, p->first + p->size) -
                                 pt_cells_before(model, p->first));
done:
  pt_free(cost_before);
  pt_layout_clear(&even);
  return status;
}

int64_t pt_cells_before(const pt_model *model, int64_t index) {
  return pt_count_records_below(model->cells.items, sizeof(pt_cell), model->cells.count, index);
}

const pt_population *pt_population_of(const pt_model *model, int64_t index) {
  const pt_population *population = model->populations.items;
  while (index >= population->first + population->size) population++;
  return population;
}

const pt_population *pt_population_named(const pt_model *model, const char *name) {
  const pt_population *populations = model->populations.items;
  for (int64_t k = 0; k < model->populations.count; k++)
    if (strcmp(populations[k].name, name) == 0) return &populations[k];
  return NULL;
}

int64_t pt_node_id(const pt_population *population, int64_t index) {
  return population->ids ? population->ids[index - population->first] : index - population->first;
}

int64_t pt_index_of(const pt_population *population, int64_t node_id) {
  const int64_t k =
      population->ids ? pt_count_below(population->ids, population->size, node_id) : node_id;
  return k >= 0 && k < population->size && pt_node_id(population, population->first + k) == node_id
             ? population->first + k
             : -1;
}

static int compare_pulses(const void *a, const void *b) {
  const pt_pulse *p = a, *q = b;
  if (p->begin != q->begin) return PT_COMPARE(p->begin, q->begin);
  return p->end != q->end ? PT_COMPARE(p->end, q->end) : PT_COMPARE(p->amplitude, q->amplitude);
}

/* Takes pulses that do not overlap into a new source, and moves the others to the front. */
static pt_status add_source(pt_model *model, pt_pulse *pulses, int64_t *count) {
  const int64_t source = -++model->clamp_sources;
  double free_from = -INFINITY;
  int64_t left = 0;
  for (int64_t k = 0; k < *count; k++) {
    const pt_pulse pulse = pulses[k];
    if (pulse.end <= pulse.begin) continue;
    if (pulse.begin < free_from) {
      pulses[left++] = pulse;
      continue;
    }
    if (pulse.begin == free_from) model->stimuli.count--; /* it stays on */
    const pt_stimulus on = {pulse.begin, pulse.amplitude, source}, off = {pulse.end, 0, source};
    PT_PASS(PT_APPEND(&model->stimuli, on));
    PT_PASS(PT_APPEND(&model->stimuli, off));
    free_from = pulse.end;
  }
  *count = left;
  return PT_OK;
}

pt_status pt_model_add_pulses(pt_model *model, pt_pulse *pulses, int64_t count, int64_t *first) {
  *first = -model->clamp_sources - 1;
  if (count > 1) qsort(pulses, (size_t)count, sizeof *pulses, compare_pulses);
  while (count > 0) PT_PASS(add_source(model, pulses, &count));
  return PT_OK;
}

pt_status pt_model_add_clamp(pt_model *model, int64_t first, int32_t cell, int32_t node) {
  for (int64_t source = first; source >= -model->clamp_sources; source--) {
    const pt_synapse clamp = {cell, node, model->clamp, source, source, 1, 0};
    PT_PASS(PT_APPEND(&model->synapses, clamp));
  }
  return PT_OK;
}
