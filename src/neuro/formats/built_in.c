/* The two models that need no config: a lone cell from an SWC file, and a ring. */
#include <string.h>

#include "base/number.h"
#include "comm/collective.h"
#include "neuro/formats/cell_files.h"
#include "neuro/formats/config.h"
#include "neuro/formats/sources.h"

enum { SHAPES = 4, MOST_SAMPLES = 256, CELLS_PER_WAVE = 8, WEAK_INPUTS = 4, MOST_CELLS = 1 << 30 };

static pt_status begin(pt_model *model, const char *name, int64_t cells,
                       const pt_neuro_options *options, pt_status status) {
  const pt_population population = {name, 0, cells};
  model->conditions = (pt_conditions){.dt = 0.025, .celsius = 6.3};
  model->v_init = -65, model->threshold = -15, model->dl = 20;
  model->tstop = options->tstop > 0 ? options->tstop : 100;
  model->output_dir = options->output_dir ? options->output_dir : "output";
  if (status == PT_OK)
    status = pt_join_path(&model->arena, model->output_dir, "spikes.h5", &model->spikes_file);
  if (status == PT_OK) status = PT_APPEND(&model->populations, population);
  return pt_model_begin(model, NULL, status);
}

static pt_status add_excitable_kind(pt_model *model, const pt_morphology *morphology,
                                    const pt_cell_kind **out) {
  pt_cell_kind *kind;
  PT_PASS(pt_model_add_kind(model, morphology, &kind));
  for (pt_membrane *membrane = kind->membranes; membrane < kind->membranes + PT_REGIONS;
       membrane++) {
    membrane->resistivity = 100;
    PT_PASS(pt_membrane_insert(&model->arena, model->catalog, membrane, "hh", NULL, 0));
  }
  *out = kind;
  return PT_OK;
}

static pt_status deal_kinds(void *argument, int64_t first, int64_t count,
                            const pt_cell_kind **kinds) {
  for (int64_t k = 0; k < count; k++)
    kinds[k] = ((const pt_cell_kind **)argument)[(first + k) % SHAPES];
  return PT_OK;
}

/* Clamps the soma of every cell that starts a wave. */
static pt_status add_clamps(pt_model *model, pt_neuro_pulse given) {
  int64_t source;
  PT_PASS(pt_model_add_pulses(
      model, &(pt_pulse){given.delay, given.delay + given.duration, given.amplitude}, 1, &source));
  for (int32_t k = 0; k < model->cells.count; k++)
    if (pt_cell_of(model, k)->index % CELLS_PER_WAVE == 0)
      PT_PASS(pt_model_add_clamp(model, source, k, pt_cell_of(model, k)->kind->cable.soma_node));
  return PT_OK;
}

pt_status pt_read_lone_cell(pt_model *model, const char *path, const pt_neuro_options *options) {
  const pt_cell_kind *kinds[SHAPES] = {0};
  pt_morphology morphology = {path, model->digits = pt_import3d_digits(options, PT_ALL_DIGITS)};
  PT_PASS(begin(model, "cell", 1, options, PT_OK));
  pt_status status = pt_read_swc(&model->arena, &model->warnings, &morphology);
  if (status == PT_OK) status = add_excitable_kind(model, &morphology, kinds);
  PT_PASS(pt_agree(model->ctx, status));
  PT_PASS(pt_model_distribute(model, deal_kinds, (void *)kinds));
  return pt_agree(model->ctx, add_clamps(model, options->clamp ? *options->clamp
                                                               : (pt_neuro_pulse){0.5, 10, 80}));
}

/* A soma with a dendrite that forks `depth` times, getting thinner each time. */
static pt_status add_tree_kind(pt_model *model, int depth, const pt_cell_kind **kind) {
  pt_sample samples[MOST_SAMPLES] = {{{0, 0, 0, 16}, PT_SWC_SOMA, -1}};
  const int32_t count = 2 << depth;
  for (int32_t k = 1; k < count; k++) {
    const pt_point from = samples[k / 2].point;
    const pt_point to = {from.x + (float)(60 + 10 * (k % 7)), from.y + (k % 2 ? 30.0F : -30.0F), 0,
                         k == 1 ? 2 : 0.7F * from.diameter};
    samples[k] = (pt_sample){to, PT_SWC_DEND, k / 2};
  }
  pt_morphology morphology = {"ring", PT_ALL_DIGITS};
  PT_PASS(pt_cut_samples(&model->arena, samples, count, &morphology));
  return add_excitable_kind(model, &morphology, kind);
}

/* Each cell drives the next one's soma, and the dendrites of a few more weakly. */
static pt_status connect_ring(pt_model *model, int64_t cells) {
  pt_insertion *kind;
  PT_PASS(pt_insertion_create(&model->arena, model->catalog, "Exp2Syn", true, NULL, 0, &kind));
  kind->row[pt_column_named(kind->mechanism, "tau2", false)] = 1;
  for (int32_t k = 0; k < model->cells.count; k++) {
    const pt_cell *cell = pt_cell_of(model, k);
    for (int64_t input = 0; input <= WEAK_INPUTS; input++) {
      const int32_t node =
          input ? (int32_t)((7 * cell->index + 13 * input) % cell->kind->cable.node_count)
                : cell->kind->cable.soma_node;
      const pt_synapse synapse = {k,
                                  node,
                                  kind,
                                  (cell->index + (cells - 1) * (1 + 3 * input)) % cells,
                                  cell->index * (WEAK_INPUTS + 1) + input,
                                  input ? 1e-4 : 0.05,
                                  input ? 1 : 2};
      PT_PASS(PT_APPEND(&model->synapses, synapse));
    }
  }
  return add_clamps(model, (pt_neuro_pulse){2, 1, 1});
}

pt_status pt_make_ring(pt_model *model, const char *input, const pt_neuro_options *options) {
  enum { LEAST_CELL_BYTES = 4096 };
  const pt_cell_kind *kinds[SHAPES] = {0};
  pt_span text = pt_span_of(strchr(input, ':') + 1);
  int64_t cells = 0;
  pt_status status = PT_OK;
  if (!pt_take_integer(&text, &cells) || pt_span_length(text) || cells < 1 || cells > MOST_CELLS)
    status = PT_FAIL(PT_ERR_INPUT, "'%s' is no ring; give ring:N with N from 1 to %d", input,
                     MOST_CELLS);
  if (status == PT_OK &&
      pt_check_memory(model->ctx, (double)cells, LEAST_CELL_BYTES, "cells") != PT_OK)
    pt_place_message(input, 0), status = PT_ERR_INPUT;
  PT_PASS(begin(model, "ring", cells, options, status));
  for (int k = 0; k < SHAPES && status == PT_OK; k++)
    status = add_tree_kind(model, 2 + k, &kinds[k]);
  PT_PASS(pt_agree(model->ctx, status));
  PT_PASS(pt_model_distribute(model, deal_kinds, (void *)kinds));
  return pt_agree(model->ctx, connect_ring(model, cells));
}
