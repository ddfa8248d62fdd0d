/* From one edge to its synapses, or to an end of its gap junction. */
#include <string.h>

#include "neuro/formats/edges.h"

enum { MOST_PER_EDGE = 1 << 20 };

static pt_status find_weight(const pt_edges *e, double *weight) {
  const char *function = "wmax";
  PT_PASS(pt_edge_real(e, PT_EDGE_WEIGHT, weight));
  if (pt_is_given(pt_edge_value(e, PT_EDGE_FUNCTION)))
    PT_PASS(pt_edge_text(e, PT_EDGE_FUNCTION, &function));
  if (pt_is_one_of(function, "wmax default_weight_fnc set_syn_weight")) return PT_OK;
  if (strcmp(function, "gaussianLL") != 0)
    return PT_REFUSE_EDGE(e, PT_EDGE_FUNCTION,
                          "the weight_function '%s' is not supported; give wmax or gaussianLL",
                          function);

  double source, target, sigma;
  PT_PASS(pt_need_real(&e->source_rows, e->k, e->source_angles, "tuning_angle", &source));
  PT_PASS(pt_need_real(&e->target_rows, e->k, e->target_angles, "tuning_angle", &target));
  PT_PASS(pt_edge_real(e, PT_EDGE_SIGMA, &sigma));
  if (sigma == 0)
    return PT_REFUSE_EDGE(e, PT_EDGE_SIGMA, "weight_sigma is 0; give a width in degrees");
  const double apart = remainder(target - source, 180) / sigma;
  *weight *= pt_real_exp(-apart * apart);
  return PT_OK;
}

static pt_status find_count(const pt_edges *e, int64_t *count) {
  double number;
  PT_PASS(pt_edge_real(e, PT_EDGE_COUNT, &number));
  if (number < 0 || number > (double)MOST_PER_EDGE || number != floor(number))
    return PT_REFUSE_EDGE(e, PT_EDGE_COUNT, "nsyns is %g; give a whole number from 0 to %d", number,
                          MOST_PER_EDGE);
  *count = (int64_t)number;
  return PT_OK;
}

static pt_status find_site(pt_edges *e, int32_t cell, bool is_drawn, pt_site *site) {
  return is_drawn ? pt_draw_site(e, cell, site) : pt_find_given_site(e, cell, site);
}

/* BMTK makes one junction whatever nsyns is, at the middle of the section. */
static pt_status add_gap_end(pt_edges *e, pt_synapse end, bool is_drawn, bool is_source_end) {
  pt_model *model = e->s->model;
  pt_site site;
  if (pt_cell_of(model, end.cell)->kind->is_point || e->sources[e->k] == e->targets[e->k])
    return PT_REFUSE_EDGE(e, PT_EDGE_IS_GAP,
                          "a gap junction does not join two biophysical cells; make it do so");
  PT_PASS(find_site(e, end.cell, is_drawn, &site));
  if (!site.section)
    return PT_REFUSE_EDGE(
        e, PT_EDGE_SECTIONS,
        "a gap junction has no compartment to sit on; check target_sections and distance_range");
  end.node = pt_node_at(site.section, 0.5);
  end.kind = model->gap;
  end.source = 2 * end.edge + is_source_end;
  return PT_APPEND(&model->synapses, end);
}

static pt_status add_chemical(pt_edges *e, pt_synapse synapse, bool is_drawn, int64_t count) {
  pt_model *model = e->s->model;
  PT_PASS(pt_edge_real(e, PT_EDGE_DELAY, &synapse.delay));
  /* A delay of one step may have been stored in single precision. Replayed spikes need none. */
  if (synapse.delay < model->conditions.dt * (1 - 1e-7) &&
      !(synapse.delay == 0 && e->is_from_virtual))
    return PT_REFUSE_EDGE(
        e, PT_EDGE_DELAY,
        "the delay of %g ms is below the time step of %g ms; raise it, or lower dt", synapse.delay,
        model->conditions.dt);
  if (pt_cell_of(model, synapse.cell)->kind->is_point) {
    double sign = 1;
    if (is_drawn) PT_PASS(pt_find_sign(e, &sign));
    synapse.weight *= sign * (double)count;
    return PT_APPEND(&model->synapses, synapse);
  }
  PT_PASS(pt_find_synapse_kind(e, &synapse.kind));
  for (int64_t k = 0; k < count; k++) {
    pt_site site;
    PT_PASS(find_site(e, synapse.cell, is_drawn, &site));
    if (!site.section) {
      const pt_type_table *table = &e->rows.store->table;
      pt_warnings_add(&model->warnings,
                      "%s:%" PRId64 ": some targets have no compartment in target_sections and "
                      "distance_range, and get no synapse, as in BMTK",
                      table->path, table->types[e->rows.types[e->k]].line);
      break;
    }
    synapse.node = site.node;
    PT_PASS(PT_APPEND(&model->synapses, synapse));
  }
  return PT_OK;
}

pt_status pt_add_synapses(pt_edges *e, bool is_source_end) {
  const pt_model *model = e->s->model;
  const int64_t index = is_source_end ? e->sources[e->k] : e->targets[e->k],
                cell = pt_cells_before(model, index);
  if (cell == model->cells.count || pt_cell_of(model, cell)->index != index)
    return PT_REFUSE_RECORD(&e->rows, e->k,
                            "it ends at a virtual cell; lead it to a simulated one");
  pt_synapse synapse = {(int32_t)cell, .source = e->sources[e->k],
                        .edge = e->facts->first_id + e->rows.rows[e->k]};
  PT_PASS(find_weight(e, &synapse.weight));

  const bool is_drawn = pt_is_given(pt_edge_value(e, PT_EDGE_COUNT)) &&
                        !pt_is_given(pt_edge_value(e, PT_EDGE_SEC_ID)) &&
                        !pt_is_given(pt_edge_value(e, PT_EDGE_SECTION_ID));
  int64_t count = 1;
  if (is_drawn) PT_PASS(find_count(e, &count));
  if (!pt_means_gap(pt_edge_value(e, PT_EDGE_IS_GAP)))
    return add_chemical(e, synapse, is_drawn, count);
  return count ? add_gap_end(e, synapse, is_drawn, is_source_end) : PT_OK;
}
