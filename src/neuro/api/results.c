/* What a caller can read of a simulation. */
#include <string.h>

#include "base/options.h"
#include "comm/collective.h"
#include "neuro/api/simulation.h"
#include "neuro/engine/readout.h"

/* Lengths and areas are added as whole multiples of this, so that their totals are the same on any
 * number of ranks. */
static const double GRAIN = 0x1p-20;

static int64_t in_grains(double size) { return llround(fmin(size / GRAIN, 0x1p50)); }

void pt_neuro_take_stock(pt_neuro *neuro) {
  const pt_model *model = &neuro->model;
  enum { SECTIONS, COMPARTMENTS, SYNAPSES, GAP_ENDS, LENGTH, AREA, TOTALS };
  int64_t totals[TOTALS] = {0};
  for (int64_t k = 0; k < model->cells.count; k++) {
    const pt_cable *cable = &pt_cell_of(model, k)->kind->cable;
    totals[SECTIONS] += cable->section_count;
    totals[COMPARTMENTS] += cable->compartments;
    totals[LENGTH] += in_grains(cable->length);
    totals[AREA] += in_grains(cable->area);
  }
  for (int64_t k = 0; k < model->synapses.count; k++) {
    const pt_insertion *kind = ((const pt_synapse *)model->synapses.items)[k].kind;
    if (kind != model->clamp) totals[kind == model->gap ? GAP_ENDS : SYNAPSES]++;
  }
  pt_totals(model->ctx, totals, TOTALS);
  neuro->state = (pt_neuro_info){.cells = pt_total(model->ctx, model->cells.count),
                                 .sections = totals[SECTIONS],
                                 .compartments = totals[COMPARTMENTS],
                                 .synapses = totals[SYNAPSES],
                                 .gap_junctions = totals[GAP_ENDS] / 2,
                                 .dt = model->conditions.dt,
                                 .tstop = model->tstop,
                                 .length = GRAIN * (double)totals[LENGTH],
                                 .output_dir = neuro->options.no_files ? NULL : model->output_dir,
                                 .import3d_digits = model->digits,
                                 .area = GRAIN * (double)totals[AREA]};
}

static double first_soma_voltage(const pt_neuro *neuro) {
  const pt_model *model = &neuro->model;
  int64_t cell = 0, *first;
  while (cell < model->cells.count && pt_cell_of(model, cell)->kind->is_point) cell++;
  const bool has_one = cell < model->cells.count,
             is_first = pt_total_before(model->ctx, has_one) == 0 && has_one;
  pt_arena scratch = {0};
  double *voltages, found = -INFINITY;
  if (is_first && pt_read_voltages(&neuro->network, &scratch, &first, &voltages) == PT_OK)
    found = voltages[first[cell] + pt_cell_of(model, cell)->kind->cable.soma_node];
  pt_arena_free(&scratch);
  found = pt_largest(model->ctx, isfinite(found) ? found : -(double)INFINITY);
  return isfinite(found) ? found : (double)NAN;
}

const pt_neuro_info *pt_neuro_describe(pt_neuro *neuro) {
  pt_context *ctx = neuro->model.ctx;
  pt_neuro_info *state = &neuro->state;
  pt_digest digest = {0};
  state->steps = neuro->network.step;
  state->time = (double)state->steps * state->dt;
  state->spikes = pt_total(ctx, neuro->network.spike_count);
  state->ordering = neuro->network.ordering;
  state->first_soma_voltage = first_soma_voltage(neuro);
  state->digest =
      pt_any(ctx, pt_digest_network(&neuro->network, &digest) != PT_OK) ? NULL : neuro->digest;
  pt_digest_finish(ctx, digest, neuro->digest);
  return state;
}

static void name_cell(const pt_model *model, int64_t index, const char **population_name,
                      int64_t *node_id) {
  const pt_population *population = pt_population_of(model, index);
  *population_name = population->name;
  *node_id = pt_node_id(population, index);
}

pt_status pt_neuro_read_spikes(pt_neuro *neuro, const pt_neuro_spikes **out) {
  const pt_list *kept = &neuro->kept_spikes;
  pt_arena *arena = &neuro->spike_arena;
  const char **populations;
  int64_t *node_ids;
  double *times;
  *out = NULL;
  if (neuro->options.forget_spikes)
    return PT_FAIL(PT_ERR_INPUT, "the spikes were not kept; leave forget_spikes 0");
  pt_arena_free(arena);
  PT_PASS(PT_TAKE(arena, populations, kept->count));
  PT_PASS(PT_TAKE(arena, node_ids, kept->count));
  PT_PASS(PT_TAKE(arena, times, kept->count));
  pt_list_sort(kept, sizeof(pt_spike), pt_compare_spikes);
  for (int64_t k = 0; k < kept->count; k++) {
    const pt_spike spike = ((const pt_spike *)kept->items)[k];
    name_cell(&neuro->model, spike.index, &populations[k], &node_ids[k]);
    times[k] = spike.time;
  }
  neuro->spikes = (pt_neuro_spikes){kept->count, populations, node_ids, times};
  *out = &neuro->spikes;
  return PT_OK;
}

pt_status pt_neuro_read_voltages(pt_neuro *neuro, const pt_neuro_voltages **out) {
  const pt_model *model = &neuro->model;
  const int64_t count = model->cells.count;
  pt_arena *arena = &neuro->voltage_arena;
  const char **populations;
  int64_t *node_ids, *starts, *first_node;
  double *of_nodes, *voltages;
  int32_t *section_ids;
  *out = NULL;
  pt_arena_free(arena);
  PT_PASS(pt_read_voltages(&neuro->network, arena, &first_node, &of_nodes));
  PT_PASS(PT_TAKE(arena, populations, count));
  PT_PASS(PT_TAKE(arena, node_ids, count));
  PT_PASS(PT_TAKE(arena, starts, count + 1));
  PT_PASS(PT_TAKE(arena, voltages, first_node[count]));
  PT_PASS(PT_TAKE(arena, section_ids, first_node[count]));
  for (int64_t k = 0; k < count; k++) {
    const pt_cable *cable = &pt_cell_of(model, k)->kind->cable;
    name_cell(model, pt_cell_of(model, k)->index, &populations[k], &node_ids[k]);
    starts[k + 1] = starts[k];
    for (int32_t id = 0; id < cable->section_count; id++)
      for (int32_t c = 0; c < cable->sections[id].compartments; c++) {
        section_ids[starts[k + 1]] = id;
        voltages[starts[k + 1]++] = of_nodes[first_node[k] + cable->sections[id].first_node + c];
      }
  }
  neuro->voltages =
      (pt_neuro_voltages){count, populations, node_ids, starts, voltages, section_ids};
  *out = &neuro->voltages;
  return PT_OK;
}

pt_status pt_neuro_measure_ordering(pt_neuro *neuro, pt_ordering ordering,
                                    pt_ordering_figures *figures) {
  pt_ordering_figures found;
  pt_status status = pt_options_read(&found, sizeof found, figures, "pt_ordering_figures");
  if (status == PT_OK) status = pt_check_ordering(ordering);
  PT_PASS(pt_agree(neuro->model.ctx, status));
  found = (pt_ordering_figures){figures->size};
  PT_PASS(pt_measure_ordering(
      &neuro->network, ordering == PT_ORDERING_AUTO ? neuro->network.ordering : ordering, &found));
  memcpy(figures, &found, figures->size < sizeof found ? figures->size : sizeof found);
  return PT_OK;
}
